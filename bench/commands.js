// What does a user wait for? Usage: node bench/commands.js [profile...]
// Times whole commands by turns with those of cpupro and profiler-md, and with speedscope's importer in its page.
// cpupro is installed into bench/recorded on first use. profiler-md needs Node 22.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { dirname, join, resolve } = require('node:path');
const { timeSpeedscope } = require('./speedscope.js');
const { machine, median, peerFolder, workloads } = require('./workloads.js');

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const CPUPROF = require.resolve('../lib/cli/cpuprof.js');
const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-commands-'));

/**
 * @param {string} name
 * @param {string} from
 */
function binOf(name, from) {
  const manifest = join(from, 'node_modules', name, 'package.json');
  const { bin } = JSON.parse(fs.readFileSync(manifest, 'utf8'));
  return join(dirname(manifest), bin[name] ?? bin);
}

/**
 * @param {string[]} args
 * @returns {{ ms: number, stdout: string }} The time is NaN if it fails.
 */
function node(...args) {
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const start = performance.now();
  const { status, stdout } = spawnSync(process.execPath, args, {
    cwd: folder,
    env,
    encoding: 'utf8',
    timeout: 120_000,
  });
  return { ms: status === 0 ? performance.now() - start : Number.NaN, stdout };
}

/** From the last line of a program that has sorted for a second to the end of `cpuprof run`. */
function afterProgram() {
  const program = `for (const end = Date.now() + 1000; Date.now() < end; ) Array.from({ length: 1e4 }, Math.random).sort();
    console.log(Date.now());`;
  const { stdout } = node(CPUPROF, 'run', '-n', '-o', 'out', process.execPath, '-e', program);
  return Date.now() - Number.parseInt(stdout, 10);
}

/**
 * Medians of the times, by name.
 * @param {Record<string, () => number | Promise<number>>} commands
 * @param {number} rounds
 */
async function byTurns(commands, rounds) {
  const times = Object.keys(commands).map(() => /** @type {number[]} */ ([]));
  for (let round = 0; round < rounds; round++) {
    for (const [index, time] of Object.values(commands).entries()) times[index].push(await time());
  }
  return Object.keys(commands).map((name, index) => ({ name, ms: median(times[index]) }));
}

/** @param {{ name: string, ms: number }[]} rows */
function print(rows) {
  for (const { name, ms } of rows)
    console.log(`  ${name.padEnd(28)}${Number.isNaN(ms) ? 'failed' : `${ms.toFixed(0)} ms`}`);
}

async function main() {
  const [cpupro, profilerMd] = [
    binOf('cpupro', join(peerFolder('cpupro'), '../..')),
    binOf('profiler-md', join(__dirname, '..')),
  ];
  console.log(machine());
  const fixed = {
    'Node, doing nothing': () => node('-e', '0').ms,
    'A bare require': () => node('-e', `require(${JSON.stringify(join(__dirname, '..'))})`).ms,
    'cpuprof run, after the end': afterProgram,
  };
  print(await byTurns(fixed, ROUNDS * 2));
  for (const workload of workloads()) {
    const path = join(folder, 'input.cpuprofile');
    fs.copyFileSync(resolve(workload.path), path);
    const rows = await byTurns(
      {
        'cpuprof FILE': () => node(CPUPROF, path).ms,
        'cpuprof report FILE': () => node(CPUPROF, 'report', path, '-n', '-f', 'ours.html').ms,
        // It only packs the file into its page, which does the analysis when it is opened.
        'cpupro FILE': () => node(cpupro, path, '-n', '-f', 'theirs.html').ms,
        'profiler-md FILE': () => node(profilerMd, path).ms,
        "speedscope's importer": async () => Number(await timeSpeedscope(path)),
      },
      ROUNDS,
    );
    const fastest = Math.min(...rows.slice(2).map(({ ms }) => ms || Infinity));
    const [summary, report] = rows.map(({ ms }) => (fastest / ms).toFixed(1));
    console.log(`${workload.name}: ${summary} times the fastest peer for a summary, and ${report} for a report`);
    print(rows);
  }
}

main().finally(() => fs.rmSync(folder, { recursive: true }));
