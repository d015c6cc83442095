// Real profiles for the benchmarks, recorded on first use and kept in bench/recorded.
//   small  the TypeScript compiler checks its own declarations
//   large  it checks its own source, sampled twice a millisecond, for at most 45 seconds
//   long   examples/server.js, its samples repeated to five million
//   short  webpack bundles one small file
//   bundle webpack bundles and minifies lodash-es and Rollup, sampled ten times a millisecond

const { execSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { basename, dirname, join } = require('node:path');

const FOLDER = join(__dirname, 'recorded', `node-${Number.parseInt(process.versions.node, 10)}`);
const COMPILER_SECONDS = 45;
const LONG_SAMPLES = 5_000_000;

/**
 * @param {string} path
 * @param {string[]} args
 */
function record(path, args) {
  const flags = ['--cpu-prof', `--cpu-prof-dir=${dirname(path)}`, `--cpu-prof-name=${basename(path)}`];
  // The compiler's verdict on its input does not matter, so neither does the exit status.
  spawnSync(process.execPath, ['--max-old-space-size=6000', ...flags, ...args], { cwd: FOLDER, stdio: 'ignore' });
  if (!fs.existsSync(path)) throw new Error(`No profile came of: node ${args.join(' ')}`);
}

/**
 * Only the watchdog of `vm` can stop synchronous code and still let Node write the profile.
 * @param {string} path
 * @param {string[]} args
 * @param {number} interval In microseconds.
 */
function recordCompiler(path, args, interval) {
  const script = `vm.runInThisContext('require(process.argv[1])', { timeout: ${COMPILER_SECONDS * 1000} })`;
  const compiler = [
    require.resolve('typescript/lib/tsc.js'),
    ...'--ignoreConfig --noEmit --types node --target es2022'.split(' '),
  ];
  record(path, [`--cpu-prof-interval=${interval}`, '-e', script, ...compiler, ...args]);
}

/** @type {(mode: string, entry: string[]) => string[]} */
function bundling(mode, entry) {
  const config = JSON.stringify({
    mode,
    entry,
    target: 'node',
    output: { path: join(FOLDER, 'bundle'), library: 'all' },
  });
  return ['-e', `require(${JSON.stringify(require.resolve('webpack'))})(${config}, () => {})`];
}

/** @type {Record<string, (path: string) => void>} */
const RECORDERS = {
  small: (path) => recordCompiler(path, [require.resolve('typescript/lib/typescript.d.ts')], 1000),
  large: (path) =>
    recordCompiler(path, ['--allowJs', '--checkJs', '--skipLibCheck', require.resolve('typescript/lib/_tsc.js')], 500),
  short: (path) => record(path, bundling('development', [join(__dirname, '../examples/orders.js')])),
  bundle: (path) =>
    record(path, [
      '--cpu-prof-interval=100',
      ...bundling('production', [require.resolve('rollup'), require.resolve('lodash-es')]),
    ]),
  long(path) {
    record(path, [join(__dirname, '../examples/server.js')]);
    const profile = JSON.parse(fs.readFileSync(path, 'utf8'));
    /** @param {number[]} list */
    const repeated = (list) =>
      Array.from({ length: LONG_SAMPLES }, (_, index) => list[1 + (index % (list.length - 1))]);
    const timeDeltas = repeated(profile.timeDeltas);
    const endTime = timeDeltas.reduce((time, delta) => time + delta, profile.startTime);
    fs.writeFileSync(path, JSON.stringify({ ...profile, endTime, samples: repeated(profile.samples), timeDeltas }));
  },
};

/**
 * The profiles named on the command line, or else our own.
 * @param {string[]} [names] Of our own.
 * @param {string[]} [given] The paths on the command line.
 * @returns {{ name: string, path: string }[]}
 */
function workloads(names = ['small', 'large', 'long'], given = process.argv.slice(2)) {
  if (given.length > 0) return given.map((path) => ({ name: basename(path), path }));
  fs.mkdirSync(FOLDER, { recursive: true });
  return names.map((name) => {
    const path = join(FOLDER, `${name}.cpuprofile`);
    if (!fs.existsSync(path)) {
      console.error(`Recording ${name}`);
      RECORDERS[name](path);
    }
    return { name, path };
  });
}

/**
 * Installs another tool on first use.
 * @param {string} name
 */
function peerFolder(name) {
  const cwd = join(__dirname, 'recorded', 'peers');
  fs.mkdirSync(cwd, { recursive: true });
  const folder = join(cwd, 'node_modules', name);
  if (!fs.existsSync(folder)) execSync(`npm install --silent --ignore-scripts --prefix . ${name}`, { cwd });
  return folder;
}

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function machine() {
  const cpus = require('node:os').cpus();
  return `Node ${process.version}, ${cpus.length} cores of ${cpus[0].model}`;
}

/** Of this process. On Linux, maxRSS carries over from the parent. It uses no name of this file, so it can be sent as text. */
function peakBytes() {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS * 1024;
  return Number(/VmHWM:\s*(\d+)/.exec(require('node:fs').readFileSync('/proc/self/status', 'utf8'))?.[1]) * 1024;
}

module.exports = { machine, median, peakBytes, peerFolder, workloads };
