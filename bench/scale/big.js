// Gigabyte files. Each job runs in a process of its own, so that the peak of memory is its own.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { analyzeAsync, analyzeFile, analyzeFileAsync } = require('../..');
const { peakBytes } = require('../workloads.js');
const { BIG_FILES, writePieces } = require('./big-files.js');

/** @param {number} bytes */
const inMegabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(0)} MB`;

/** @param {() => Promise<unknown>} work */
async function longestStall(work) {
  let [last, longest] = [performance.now(), 0];
  const tick = () => {
    const now = performance.now();
    [last, longest] = [now, Math.max(longest, now - last)];
  };
  const timer = setInterval(tick, 1);
  await work().finally(() => clearInterval(timer));
  tick();
  return `longest stall ${longest.toFixed(1)} ms`;
}

/** @type {Record<string, (path: string) => () => string | Promise<string>>} Each prepares, then returns what is timed. */
const JOBS = {
  summary: (path) => () => `${analyzeFile(path).summary().samples} samples`,
  report: (path) => () => `page of ${inMegabytes(fs.statSync(analyzeFile(path).writeReport(`${path}.html`)).size)}`,
  analyzeFileAsync: (path) => () => longestStall(() => analyzeFileAsync(path)),
  'analyzeAsync(Buffer)'(path) {
    const bytes = fs.readFileSync(path);
    return () => longestStall(() => analyzeAsync(bytes));
  },
};

/**
 * @param {string} name
 * @param {string} path
 */
async function runJob(name, path) {
  const job = JOBS[name](path);
  const start = performance.now();
  const outcome = await job();
  const seconds = ((performance.now() - start) / 1000).toFixed(2);
  const peak = inMegabytes(peakBytes());
  console.log(`  ${name.padEnd(20)}${seconds.padStart(8)} s, peak ${peak.padStart(7)}, ${outcome}`);
}

/** @param {number} megabytes */
function measureBigFiles(megabytes) {
  if (!(megabytes >= 1)) throw new Error('The size is a number of megabytes, 1 or more');
  const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-scale-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true }));
  for (const [name, pieces] of Object.entries(BIG_FILES)) {
    const path = join(folder, name);
    writePieces(path, pieces(megabytes * 2 ** 20));
    console.log(`\n${name}: ${inMegabytes(fs.statSync(path).size)}`);
    for (const job of Object.keys(JOBS)) {
      const { status, signal } = spawnSync(process.execPath, [__filename, job, path], { stdio: 'inherit' });
      if (status === 0) continue;
      console.log(`  ${job} failed: ${signal ?? status}`);
      process.exitCode = 1;
    }
    fs.rmSync(path);
  }
}

if (require.main === module) runJob(process.argv[2], process.argv[3]);

module.exports = { measureBigFiles };
