// Do our figures and another profiler's stay right when both sample one thread? It fails with status 1.
// Usage: node bench/beside-profilers.js [folder in which @datadog/pprof is installed]
// It needs Linux. Without a folder it tries only the inspector's profiler, which is the one behind --cpu-prof.

const { readFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const { createRequire } = require('node:module');
const { resolve } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { analyze, profile } = require('../index.js');

/** @typedef {{ time?: import('../index.js').Profile, cpu?: import('../index.js').Profile }} Figures */
/** @typedef {{ start(): void, stop(): Figures, restart?(): void }} Profiler */

const TOLERANCE = 0.1;
const SLACK_MS = 10;
const MOST_GROWTH_MB = 20;
const CYCLES = 300;

/** @param {number} ms */
function spin(ms) {
  for (const end = performance.now() + ms; performance.now() < end; );
}
const parse = () => spin(600);
const render = () => spin(200);

/** Milliseconds by the clock and by the kernel, for each function of the last workload. */
const truth = new Map();
const cpuTime = () => Number.parseInt(readFileSync('/proc/thread-self/schedstat', 'utf8'), 10) / 1e6;

/** The wait shows whether its time is given to the code beside it. */
async function workload() {
  for (const work of [parse, render]) {
    const [time, cpu] = [performance.now(), cpuTime()];
    work();
    truth.set(work.name, { time: performance.now() - time, cpu: cpuTime() - cpu });
    await sleep(work === parse ? 400 : 20);
  }
}

/** @returns {Profiler} */
function ours() {
  return {
    start: () => void profile('ours'),
    stop() {
      const { data } = profile('ours').profileEnd();
      return {
        get time() {
          return analyze(data);
        },
        get cpu() {
          return analyze(data, { metric: 'cpu' });
        },
      };
    },
  };
}

/** @returns {Profiler} */
function inspector() {
  const session = new Session();
  session.connect();
  session.post('Profiler.enable');
  return {
    start: () => session.post('Profiler.start'),
    stop() {
      /** @type {any} */
      let data;
      session.post('Profiler.stop', (_, result) => (data = result.profile));
      return { time: analyze(data) };
    },
  };
}

/**
 * Set up as dd-trace does it, which puts its own handler in front of V8's.
 * @param {string} folder
 * @returns {Profiler}
 */
function datadog(folder) {
  const { time } = createRequire(resolve(folder, 'package.json'))('@datadog/pprof');
  return {
    start: () => time.start({ intervalMicros: 2000, durationMillis: 60_000, withContexts: true, collectCpuTime: true }),
    stop: () => ({ cpu: analyze(time.stop().encode()) }),
    restart: () => time.stop(true),
  };
}

/**
 * @param {string} title
 * @param {Figures} figures
 */
function check(title, figures) {
  const cells = Object.entries(figures).flatMap(([metric, result]) =>
    [...truth].map(([name, { [metric]: right }]) => {
      const found = result.functions().find((row) => row.name === name)?.total ?? 0;
      const isRight = Math.abs(found - right) < right * TOLERANCE + SLACK_MS;
      if (!isRight) process.exitCode = 1;
      return `${name} ${metric} ${found.toFixed(0)}/${right.toFixed(0)}${isRight ? '' : ' WRONG'}`;
    }),
  );
  console.log(`  ${title.padEnd(32)} ${cells.join(', ')}`);
}

/**
 * @param {string} title
 * @param {() => void} cycle
 */
async function checkGrowth(title, cycle) {
  const megabytes = [];
  for (let count = 1; count <= CYCLES; count++) {
    cycle();
    await sleep(1);
    if (count % (CYCLES / 3) === 0) megabytes.push(process.memoryUsage.rss() >> 20);
  }
  const hasGrown = megabytes[2] - megabytes[0] > MOST_GROWTH_MB;
  if (hasGrown) process.exitCode = 1;
  console.log(`  ${CYCLES} ${title}: ${megabytes.join(', ')} MB${hasGrown ? ' GROWN' : ''}`);
}

/**
 * @param {string} name
 * @param {Profiler} other
 */
async function beside(name, other) {
  console.log(`Beside ${name}, on Node ${process.version}. Milliseconds, as found/true.`);
  const both = Object.entries({ ours: ours(), theirs: other });
  for (const [[outerName, outer], [innerName, inner]] of [both, both.toReversed()]) {
    outer.start();
    inner.start();
    await workload();
    check(`${innerName}, started last`, inner.stop());
    check(`${outerName}, started first`, outer.stop());

    outer.start();
    inner.start();
    outer.stop();
    await workload();
    check(`${innerName}, after ${outerName} has stopped`, inner.stop());
  }
  const [[, own]] = both;
  const restart = other.restart ?? (() => [other.stop(), other.start()]);
  other.start();
  own.start();
  restart();
  await workload();
  check('theirs, restarted', other.stop());
  check('ours, across that restart', own.stop());

  // Whenever a profiler is made, V8 lists all code again for those that exist, whoever they belong to. So a new one
  // in each cycle would measure V8.
  other.start();
  await checkGrowth('starts and stops of ours', () => [own.start(), spin(2), own.stop()]);
  own.start();
  if (other.restart) await checkGrowth('restarts of theirs', () => [spin(2), restart()]);
  own.stop();
  other.stop();
}

(async () => {
  if (process.argv[2]) await beside('@datadog/pprof', datadog(process.argv[2]));
  await beside('the inspector', inspector());
})();
