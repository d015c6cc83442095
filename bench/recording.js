// What does recording cost? Usage: node bench/recording.js
// Runs two programs under `node --cpu-prof` and under the preload of `cpuprof run`, by turns. Then it takes 15,000
// captures inside a capture, whose memory must stay flat.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { INBOX_VARIABLE, leaseOf } = require('../lib/record/inbox.js');
const { machine, median, peakBytes } = require('./workloads.js');

const ROUNDS = Number(process.env.ROUNDS ?? 9);
const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-recording-'));

const WORK = `function work(rounds) {
  for (let round = 0; round < rounds; round++) {
    const orders = Array.from({ length: 2e4 }, (_, id) => ({ id, item: 'item-' + ((id * 7919) % 1009) }));
    JSON.parse(JSON.stringify(orders)).sort((a, b) => (a.item < b.item ? -1 : 1));
  }
}`;
const PRINT_PEAK = `process.on('exit', () => require('node:fs').writeSync(1, String((${peakBytes})())));`;

const PROGRAMS = {
  'CPU-bound': `${WORK} ${PRINT_PEAK} work(150);`,
  'two workers': `${WORK}
    const { Worker, isMainThread, parentPort } = require('node:worker_threads');
    if (!isMainThread) parentPort.on('message', (more) => (more ? parentPort.postMessage(work(1)) : parentPort.close()));
    else {
      ${PRINT_PEAK}
      let left = 200;
      for (const worker of [new Worker(__filename), new Worker(__filename)]) {
        worker.on('message', () => worker.postMessage(left-- > 0)).postMessage(true);
      }
    }`,
};

const NESTED = `const { measure, profile } = require(${JSON.stringify(join(__dirname, '..'))});
  profile('outer', { interval: 100 });
  for (let round = 1; round <= 15_000; round++) {
    measure(() => {}, { interval: 100 });
    if (round % 5000 === 0) console.log(gc() ?? round, 'captures:', process.memoryUsage.rss() >> 20, 'MB');
  }`;

/**
 * @param {string[]} flags
 * @param {string} source
 */
function run(flags, source) {
  fs.writeFileSync(join(folder, 'main.js'), source);
  const env = { ...process.env, [INBOX_VARIABLE]: folder, NODE_EXTRA_CA_CERTS: undefined };
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, 'main.js'], { cwd: folder, env });
  if (status !== 0 || stderr.length > 0) throw new Error(String(stderr));
  return { time: performance.now() - start, stdout: String(stdout) };
}

try {
  // Without a lease the preload records nothing.
  fs.writeFileSync(leaseOf(folder), String(process.pid));
  console.log(machine());
  for (const [name, source] of Object.entries(PROGRAMS)) {
    const rounds = Array.from({ length: ROUNDS }, () => ({
      plain: run(['--cpu-prof'], source),
      ours: run(['--require', require.resolve('../lib/preload/supervised.js')], source),
    }));
    const ratio = median(rounds.map(({ plain, ours }) => ours.time / plain.time));
    const added = median(rounds.map(({ plain, ours }) => Number(ours.stdout) - Number(plain.stdout))) / 2 ** 20;
    console.log(`${name}: ${ratio.toFixed(3)} times the time of --cpu-prof, and ${added.toFixed(1)} MB more`);
  }
  console.log(run(['--expose-gc'], NESTED).stdout.trimEnd());
} finally {
  fs.rmSync(folder, { recursive: true });
}
