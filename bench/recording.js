// What does recording cost? Usage: node bench/recording.js
// Runs two programs under `node --cpu-prof` and under the preload of `cpuprof run`, by turns. Then it measures
// an idle program, the CPU time of functions on a crowded machine, and the memory of 15,000 captures inside a capture.

const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { availableParallelism, tmpdir } = require('node:os');
const { join } = require('node:path');
const { INBOX_VARIABLE, leaseOf } = require('../lib/record/inbox.js');
const { machine, median, peakBytes } = require('./workloads.js');

const ROUNDS = Number(process.env.ROUNDS ?? 9);
const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-recording-'));

// Without a lease the preload records nothing.
fs.writeFileSync(leaseOf(folder), String(process.pid));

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

const IDLE = `setTimeout(() => {
  const from = process.cpuUsage();
  setTimeout(() => console.log(Object.values(process.cpuUsage(from)).reduce((a, b) => a + b) / 5000), 5000);
}, 1000);`;

/** Each function runs in pieces of its own length, with waits between. The kernel's clock of the thread is the truth. */
const CROWDED = `const { measure } = require(${JSON.stringify(join(__dirname, '..'))});
  const { threadCpuTime } = require(${JSON.stringify(join(__dirname, '../lib/addon.js'))}).native((addon) => addon);
  const pieces = { brief: 1e5, medium: 1e6, long: 2e7 }, truth = { brief: 0, medium: 0, long: 0 };
  const work = Object.keys(pieces).map((name) => (0, eval)('(function ' + name + '(n) { let x = 0; for (let i = 0; i < n; i++) x += Math.sqrt(i); return x; })'));
  measure(async () => {
    for (let round = 0; round < 20; round++) for (const fn of work) for (let done = 0; done < 2e7; done += pieces[fn.name]) {
      const from = threadCpuTime();
      fn(pieces[fn.name]);
      truth[fn.name] += (threadCpuTime() - from) / 1000;
      await new Promise((resolve) => (Math.random() < 0.3 ? setTimeout : setImmediate)(resolve));
    }
  }).then(({ data }) => {
    const rows = require(${JSON.stringify(join(__dirname, '..'))}).analyze(data, { metric: 'cpu' }).functions();
    for (const name in truth) console.log(name, (rows.find((row) => row.name === name).total / truth[name]).toFixed(3), "of the kernel's CPU time");
  });`;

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
  const idle = [[], ['--cpu-prof'], ['--require', require.resolve('../lib/preload/supervised.js')]].map((flags) =>
    Number(run(flags, IDLE).stdout).toFixed(2),
  );
  console.log(`idle: ${idle[0]} ms of CPU a second alone, ${idle[1]} under --cpu-prof, ${idle[2]} under the preload`);
  const spin = 'for (const end = Date.now() + 120_000; Date.now() < end; );';
  const neighbours = Array.from({ length: 2 * availableParallelism() - 1 }, () =>
    spawn(process.execPath, ['-e', spin]),
  );
  try {
    console.log(run([], CROWDED).stdout.trimEnd());
  } finally {
    for (const neighbour of neighbours) neighbour.kill();
  }
  console.log(run(['--expose-gc'], NESTED).stdout.trimEnd());
} finally {
  fs.rmSync(folder, { recursive: true });
}
