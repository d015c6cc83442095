// How fast each format is read, beside speedscope's importer on the same file.
// Usage: node bench/formats.js [megabytes] [generator...]
// A generator is a file in bench/formats that exports { name, extension, generate(path, bytes) }.

const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, join } = require('node:path');
const { analyzeFile } = require('..');
const { timeSpeedscope } = require('./speedscope.js');
const { machine, median } = require('./workloads.js');

const ROUNDS = 3;
const GENERATORS = join(__dirname, 'formats');

/** @param {string} path */
function timeOurs(path) {
  const start = performance.now();
  const profile = analyzeFile(path, { sourceMaps: false });
  const { total } = profile.summary();
  const time = performance.now() - start;
  profile.dispose();
  if (!(total > 0)) throw new Error(`${path} was read as empty`);
  return time;
}

/** @param {string} path */
async function measure(path) {
  const [ours, theirs] = /** @type {number[][]} */ ([[], []]);
  let failure;
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(timeOurs(path));
    if (failure) continue;
    const result = await timeSpeedscope(path);
    if (typeof result === 'string') failure = result;
    else theirs.push(result);
  }
  return {
    MB: Number((fs.statSync(path).size / 1e6).toFixed(1)),
    'our ms': Math.round(median(ours)),
    'speedscope ms': failure ?? Math.round(median(theirs)),
    'times faster': failure ? '' : Number((median(theirs) / median(ours)).toFixed(1)),
  };
}

async function main() {
  const args = process.argv.slice(2);
  const megabytes = Number(args[0]) > 0 ? Number(args.shift()) : 50;
  const generators = args.length > 0 ? args : fs.readdirSync(GENERATORS).filter((file) => file.endsWith('.js'));
  const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-bench-'));
  /** @type {Record<string, object>} */
  const rows = {};
  try {
    for (const file of generators) {
      const { name, extension, generate } = require(join(GENERATORS, basename(file)));
      const path = join(folder, `input.${extension.replace(/^\./, '')}`);
      await generate(path, megabytes * 1e6);
      rows[name] = await measure(path);
      fs.rmSync(path);
    }
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
  console.log(machine());
  console.table(rows);
}

main();
