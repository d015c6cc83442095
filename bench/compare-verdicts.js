// How often is `compare` right on real recordings? Usage: node bench/compare-verdicts.js [folder]
// Records a pool of runs into the folder, unless it has one, and draws trials of five against five from it.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const { join } = require('node:path');
const { analyzeFile, compare } = require('..');

/** @typedef {import('../index.js').Profile[]} Runs */

const [BATCHES, RUNS, TRIALS] = [6, 5, 1000];
const CLI = join(__dirname, '../lib/cli/cpuprof.js');
const WORKLOAD = join(__dirname, 'compare-workload.js');
const pool = process.argv[2] ?? fs.mkdtempSync(join(os.tmpdir(), 'cpuprof-pool-'));

/**
 * The runs of one `cpuprof run --runs 5`.
 * @param {string} kind
 * @param {number} number
 */
function batch(kind, number) {
  const folder = join(pool, `${kind}-${number}`);
  const args = [CLI, 'run', '--runs', String(RUNS), '-n', '-o', folder, '--', process.execPath, WORKLOAD, kind];
  if (!fs.existsSync(folder)) execFileSync(process.execPath, args, { stdio: 'pipe' });
  return Array.from({ length: RUNS }, (_, run) => analyzeFile(join(folder, `run-${run + 1}`)));
}

let seed = 1;
/**
 * @param {Runs} runs
 * @param {number} count
 */
function draw(runs, count) {
  const left = [...runs];
  return Array.from({ length: count }, () => {
    seed = (seed * 48271) % 2147483647;
    return left.splice(seed % left.length, 1)[0];
  });
}

/** @param {Runs[][]} pairs */
function tally(pairs) {
  const counts = { trials: pairs.length, regression: 0, improvement: 0, unchanged: 0, inconclusive: 0, checksum: 0 };
  for (const [base, head] of pairs) {
    const { verdict, functions } = compare(base, head);
    counts[verdict]++;
    if (functions[0].name === 'checksum' && functions[0].verdict === 'regression') counts.checksum++;
  }
  return counts;
}

/** @type {Runs[][]} */
const [same, slow] = [[], []];
for (let number = 1; number <= BATCHES; number++) {
  same.push(batch('same', number));
  slow.push(batch('slow', number));
}

/** @param {() => Runs[]} make */
const trials = (make) => Array.from({ length: TRIALS }, make);
/** @param {Runs} runs */
const halves = (runs) => [runs.slice(0, RUNS), runs.slice(RUNS)];
/** @type {(bases: Runs[], heads: Runs[]) => Runs[][]} */
const everyPair = (bases, heads) => bases.flatMap((a) => heads.filter((b) => a !== b).map((b) => [a, b]));
console.table({
  'same code, drawn runs': tally(trials(() => halves(draw(same.flat(), 2 * RUNS)))),
  'doubled, drawn runs': tally(trials(() => [draw(same.flat(), RUNS), draw(slow.flat(), RUNS)])),
  'same code, whole batches': tally(everyPair(same, same)),
  'doubled, whole batches': tally(everyPair(same, slow)),
});

const busy = same.flat().map((run) => run.summary().busy);
const { total, functions } = compare(same.flat(), slow.flat());
const [{ base, head }] = functions.filter(({ name }) => name === 'checksum');
console.log(
  `busy: ${Math.min(...busy).toFixed(0)} to ${Math.max(...busy).toFixed(0)} ms, mean ${total.base.toFixed(0)}`,
);
console.log(`checksum: ${base.toFixed(1)} to ${head.toFixed(1)} ms; ${functions.length} functions`);
console.log(`Node ${process.version}, ${os.availableParallelism()} cores, load ${os.loadavg()[0]}; pool: ${pool}`);
