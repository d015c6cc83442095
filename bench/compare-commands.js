// How often is `cpuprof compare --base-command` right, beside a neighbour that takes a core at random?
// Usage: node bench/compare-commands.js [batches = 40] [same | slow]

const { spawnSync } = require('node:child_process');
const os = require('node:os');
const { join } = require('node:path');
const { Worker } = require('node:worker_threads');
const { shellQuote } = require('../lib/output/quoting.js');

const CLI = join(__dirname, '../lib/cli/cpuprof.js');
const batches = Number(process.argv[2] ?? 40);
const kinds = process.argv[3] ? [process.argv[3]] : ['same', 'slow'];

/** Spins and rests by turns, each for a random time with a mean of two seconds. */
function neighbour() {
  const spell = () => -2000 * Math.log(1 - Math.random());
  for (;;) {
    for (const end = Date.now() + spell(); Date.now() < end; );
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, spell());
  }
}

/** @param {string} kind */
const commandOf = (kind) => [process.execPath, join(__dirname, 'compare-workload.js'), kind].map(shellQuote).join(' ');

/** @param {string} kind */
function batch(kind) {
  const sides = ['--base-command', commandOf('same'), '--head-command', commandOf(kind)];
  const args = [CLI, 'compare', ...sides, '--threshold', '10%', '--json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  if (status !== 0 && status !== 1) throw new Error(stderr);
  /** @type {import('../index.js').Comparison} */
  const { verdict, total, functions } = JSON.parse(stdout);
  const share = (functions.find(({ name }) => name === 'checksum')?.base ?? 0) / total.base;
  return { verdict, first: functions[0], share, pairs: stderr.match(/^cpuprof: pair /gm)?.length ?? 0 };
}

const worker = new Worker(`(${neighbour})()`, { eval: true });
worker.once('online', () => {
  worker.unref();
  /** @type {Record<string, Record<string, number>>} */
  const table = {};
  for (const kind of kinds) {
    const row = {
      batches,
      regression: 0,
      improvement: 0,
      unchanged: 0,
      inconclusive: 0,
      'checksum first': 0,
      pairs: 0,
    };
    for (let number = 1; number <= batches; number++) {
      const started = performance.now();
      const { verdict, first, share, pairs } = batch(kind);
      row[verdict]++;
      row.pairs += pairs;
      if (first.name === 'checksum' && first.verdict === 'regression') row['checksum first']++;
      const seconds = ((performance.now() - started) / 1000).toFixed(0);
      const ranking = `first is ${first.name} (${first.verdict}); checksum was ${(100 * share).toFixed(1)}% of the base`;
      console.log(`${kind} ${number}: ${verdict} after ${pairs} pairs and ${seconds} s; ${ranking}`);
    }
    table[kind] = row;
  }
  console.table(table);
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores, load ${os.loadavg()[0]}`);
});
