// How fast is a whole analysis, from input to summary()? Usage: npm run bench [-- profile...]
// Everything runs by turns with a bare JSON.parse of the same file. A figure is the median over the rounds.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { dirname, join } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');
const { analyze, formatValue } = require('..');
const { machine, median, peakBytes, workloads } = require('./workloads.js');

const PROCESS_ROUNDS = 3;
const PATIENCE_SECONDS = 30;

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

const PARSE = 'JSON.parse(fs.readFileSync(process.argv[2], "utf8"))';
const IMPORT = 'import(url.pathToFileURL(process.argv[1]))';

/**
 * `code` finds `module` in process.argv[1], and the profile after it.
 * @typedef {{ name: string, code: string, module?: string, node?: number }} Program
 * @type {Program[]}
 */
const PROGRAMS = [
  { name: 'JSON.parse', code: PARSE },
  {
    name: 'cpuprof-native',
    module: require.resolve('..'),
    code: 'require(process.argv[1]).analyzeFile(process.argv[2]).summary()',
  },
  {
    name: "DevTools' model",
    module: require.resolve('@paulirish/trace_engine/models/cpu_profile/CPUProfileDataModel.js'),
    code: `${IMPORT}.then(({ CPUProfileDataModel }) => new CPUProfileDataModel(${PARSE}))`,
  },
  {
    name: 'profiler-md',
    module: join(
      dirname(require.resolve('profiler-md/package.json')),
      require('profiler-md/package.json').bin['profiler-md'],
    ),
    code: IMPORT,
    node: 22,
  },
];

/**
 * @template T
 * @param {() => T} work
 */
function timed(work) {
  collect();
  const start = performance.now();
  const value = work();
  return { ms: performance.now() - start, value };
}

/**
 * @param {Program} program
 * @param {string} path
 * @returns {{ ms: number, peak: number } | string} A string says why there are no figures.
 */
function runProcess({ code, module = 'none', node = 0 }, path) {
  if (Number.parseInt(process.versions.node, 10) < node) return `needs Node ${node}`;
  const script = `process.on('exit', () => fs.writeSync(3, String((${peakBytes})()))); ${code}`;
  const { ms, value } = timed(() =>
    spawnSync(process.execPath, ['-e', script, module, path], {
      stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
      timeout: PATIENCE_SECONDS * 1000,
      killSignal: 'SIGKILL',
    }),
  );
  if (/** @type {NodeJS.ErrnoException | undefined} */ (value.error)?.code === 'ETIMEDOUT')
    return `over ${PATIENCE_SECONDS} s`;
  if (value.status !== 0) return `failed (${value.signal ?? `status ${value.status}`})`;
  return { ms, peak: Number(value.output[3]) };
}

/**
 * @param {string} label
 * @param {string[]} cells
 */
function printRow(label, ...cells) {
  console.log((label.padEnd(32) + cells.map((cell) => cell.padStart(14)).join('')).trimEnd());
}

/**
 * The time, and how many times faster than JSON.parse in the same round.
 * @param {number[]} times
 * @param {number[]} [parseTimes]
 */
function timeCells(times, parseTimes) {
  const ratio = parseTimes && median(times.map((ms, round) => parseTimes[round] / ms));
  return [formatValue(median(times), 'milliseconds'), ratio ? `${ratio.toFixed(ratio < 1 ? 2 : 1)}×` : ''];
}

/** @param {string} path */
function compareProcesses(path) {
  /** @type {{ times: number[], peaks: number[], problem: string }[]} */
  const runs = PROGRAMS.map(() => ({ times: [], peaks: [], problem: '' }));
  for (let round = 0; round < PROCESS_ROUNDS; round++) {
    for (const [index, run] of runs.entries()) {
      const result = run.problem || runProcess(PROGRAMS[index], path);
      if (typeof result === 'string') {
        run.problem = result;
      } else {
        run.times.push(result.ms);
        run.peaks.push(result.peak);
      }
    }
  }
  const [parse, ours] = runs;
  if (ours.problem) process.exitCode = 1;
  printRow('  As a whole process', 'time', 'speed', 'peak memory', 'added / file');
  const bare = runProcess({ name: 'Node', code: '' }, path);
  if (typeof bare === 'string') throw new Error(`A bare Node ${bare}`);
  // No program can be faster than this.
  printRow(
    '    Node, doing nothing',
    ...timeCells([bare.ms], parse.problem ? undefined : [median(parse.times)]),
    formatValue(bare.peak, 'bytes'),
  );
  for (const [index, { times, peaks, problem }] of runs.entries()) {
    const label = `    ${PROGRAMS[index].name}`;
    if (problem) {
      printRow(label, problem);
      continue;
    }
    const added = (median(peaks) - bare.peak) / fs.statSync(path).size;
    const time = timeCells(times, parse.problem ? undefined : parse.times);
    printRow(label, ...time, formatValue(median(peaks), 'bytes'), `${added.toFixed(2)}×`);
  }
  return { parses: !parse.problem && !ours.problem };
}

/** @param {string} path */
function compareCalls(path) {
  const bytes = fs.readFileSync(path);
  /** @type {Record<string, number[]>} */
  const times = { parse: [], buffer: [], object: [] };
  for (let round = 0; round < (bytes.length < 1e7 ? 21 : 5); round++) {
    const parse = timed(() => JSON.parse(bytes.toString()));
    const object = timed(() => analyze(parse.value).summary());
    const buffer = timed(() => analyze(bytes).summary());
    assert.equal(buffer.value.busy, object.value.busy);
    times.parse.push(parse.ms);
    times.object.push(object.ms);
    times.buffer.push(buffer.ms);
  }
  printRow('  In a running process');
  printRow('    JSON.parse', ...timeCells(times.parse, times.parse));
  printRow('    cpuprof-native, a Buffer', ...timeCells(times.buffer, times.parse));
  printRow('    cpuprof-native, an object', ...timeCells(times.object, times.parse));
}

console.log(`${machine()}\nSpeed is over that of JSON.parse. Added memory is the peak above that of a bare Node.`);
for (const { name, path } of workloads()) {
  console.log(`\n${name}, ${formatValue(fs.statSync(path).size, 'bytes')}`);
  if (compareProcesses(path).parses) compareCalls(path);
}
