// What does a reporter cost? Usage: node bench/reporters.js [runner...]
// Runs a suite of 50 files and 500 tests with and without it, by turns. A third run, in which V8 only
// samples, shows the part that no reporter could avoid.

const { inProject, runnersNamed } = require('./runners.js');
const { machine, median } = require('./workloads.js');

const [FILES, TESTS, ROUNDS] = [50, 10, Number(process.env.ROUNDS ?? 3)];

const ORDERS = `exports.report = (count) => {
  const orders = Array.from({ length: count }, (_, id) => ({ id, item: 'item-' + ((id * 7919) % 1009) }));
  return JSON.parse(JSON.stringify(orders)).sort((a, b) => (a.item < b.item ? -1 : 1)).map(({ id }) => id).join();
};`;

/** @param {number} file */
const testFile = (file) => `const { it } = globalThis.it ? globalThis : require('node:test');
const { report } = require('../orders.js');
for (let n = 1; n <= ${TESTS}; n++) it('file ${file} test ' + n, () => { require('node:assert').ok(report(n * 1500)); });`;

// The main process of `node --test` has no inspector.
const SAMPLE_ONLY = `if (!process.execArgv.includes('--test')) {
  const session = new (require('node:inspector').Session)();
  session.connect(); session.post('Profiler.enable'); session.post('Profiler.start');
}`;

const files = {
  'orders.js': ORDERS,
  'sample.js': SAMPLE_ONLY,
  ...Object.fromEntries(Array.from({ length: FILES }, (_, file) => [`test/${file}.test.js`, testFile(file)])),
};

console.log(machine());
for (const [name, { plain, added }] of runnersNamed(process.argv.slice(2))) {
  inProject(files, (run) => {
    // Fills the runner's caches.
    run([...plain, ...added]);
    const rounds = Array.from({ length: ROUNDS }, () => ({
      reported: run([...plain, ...added]),
      plain: run(plain),
      sampled: run(plain, { NODE_OPTIONS: '--require ./sample.js' }),
    }));
    for (const clock of /** @type {const} */ (['cpu', 'wall'])) {
      const without = median(rounds.map(({ plain }) => plain[clock]));
      if (Number.isNaN(without)) continue;
      /** @param {'reported' | 'sampled'} kind */
      const more = (kind) => {
        const shares = rounds.map((round) => (round[kind][clock] / round.plain[clock] - 1) * 100);
        return `${median(shares).toFixed(1)}% (${Math.min(...shares).toFixed(0)} to ${Math.max(...shares).toFixed(0)})`;
      };
      const costs = `${more('reported')} more with it; ${more('sampled')} more with sampling alone`;
      console.log(`${name}, ${clock}: ${without.toFixed(1)} s without it; ${costs}`);
    }
  });
}
