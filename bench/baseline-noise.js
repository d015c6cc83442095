// How often does a baseline list a test that has not changed, and how often does it miss one that has?
// Usage: node bench/baseline-noise.js [runner...]
// Runs a suite of 200 tests 21 times, each against the run before. Then ten of its tests do their work several times.

const { MIXED_SUITE } = require('./mixed-suite.js');
const { inProject, runnersNamed } = require('./runners.js');
const { machine } = require('./workloads.js');

const RUNS = Number(process.env.RUNS ?? 20);
/** Ten tests of about 10 ms, of which each does another kind of work. */
const SLOWER = Array.from({ length: 10 }, (_, at) => 7 + 17 * at).join();

/** @param {string} output */
const rowsIn = (output) => Number(/since the baseline \((\d+)\)/.exec(output)?.[1] ?? 0);

console.log(machine());
for (const [name, { plain, added, withOptions }] of runnersNamed(process.argv.slice(2))) {
  inProject(MIXED_SUITE, (run) => {
    // Fills the runner's caches.
    run([...plain, ...added]);
    run([...plain, ...added]);
    /** @type {(outputDir: string, more?: object) => number} */
    const rows = (outputDir, more) => {
      const { args, env } = withOptions({ baseline: 'cpuprof', outputDir });
      return rowsIn(run([...plain, ...args], { ...env, ...more }).output);
    };
    const falseRows = Array.from({ length: RUNS }, () => rows('cpuprof')).reduce((sum, count) => sum + count);
    const found = [2, 3, 5, 31].map((FACTOR) => `${rows('slower', { SLOWER, FACTOR })} at ${FACTOR} times`);
    console.log(`${name}: ${falseRows} false rows in ${RUNS} runs; rows for 10 slower tests: ${found.join(', ')}`);
  });
}
