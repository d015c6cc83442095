// What does mapping a large bundle cost? Usage: node bench/source-maps.js
// Bundles and minifies webpack, records it as it builds lodash-es, and loads that profile with and without maps.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const { join } = require('node:path');
const { buildSync } = require('esbuild');
const { analyzeFile } = require('..');
const { machine, median } = require('./workloads.js');

const ROUNDS = 15;
const PACKAGE = join(__dirname, '..');
const root = fs.realpathSync(fs.mkdtempSync(join(os.tmpdir(), 'cpuprof-maps-')));
const [bundle, recording] = [join(root, 'bundle.js'), join(root, 'bundle.cpuprofile')];

const build = { mode: 'none', entry: require.resolve('lodash-es'), output: { path: join(root, 'out') } };
const PROGRAM = `require('webpack')(${JSON.stringify(build)}, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? stats.compilation.errors[0];
});`;

/** @param {string} file */
const megabytes = (file) => `${(fs.statSync(file).size / 1e6).toFixed(1)} MB`;

/** @param {boolean} sourceMaps */
function load(sourceMaps) {
  const start = performance.now();
  const profile = analyzeFile(recording, { root, sourceMaps });
  const rows = profile.functions();
  const time = performance.now() - start;
  profile.dispose();
  return { time, inBundle: rows.filter((row) => row.file === bundle).length };
}

try {
  buildSync({
    stdin: { contents: PROGRAM, resolveDir: PACKAGE },
    outfile: bundle,
    platform: 'node',
    bundle: true,
    minify: true,
    // webpack checks the names of its classes.
    keepNames: true,
    sourcemap: true,
    // Minifiers that webpack loads only on request.
    external: ['*-webpack-plugin', 'pnpapi'],
    logLevel: 'error',
  });
  execFileSync(process.execPath, ['--cpu-prof', '--cpu-prof-name=bundle.cpuprofile', bundle], {
    cwd: root,
    env: { ...process.env, NODE_PATH: join(PACKAGE, 'node_modules') },
  });
  const rounds = Array.from({ length: ROUNDS }, () => {
    // A changed file is decoded again.
    for (const file of [bundle, `${bundle}.map`]) fs.appendFileSync(file, '\n');
    fs.utimesSync(recording, new Date(), new Date(Date.now() + 1000));
    return [load(false), load(true), load(true)];
  });
  const [plain, mapped, again] = [0, 1, 2].map((side) => median(rounds.map((round) => round[side].time)));
  const [recorded, left] = rounds[0].map(({ inBundle }) => inBundle);
  console.log(machine());
  console.log(`bundle ${megabytes(bundle)}, map ${megabytes(`${bundle}.map`)}, profile ${megabytes(recording)}`);
  console.log(`${recorded - left} of the bundle's ${recorded} functions mapped`);
  console.log(`median of ${ROUNDS} loads: ${plain.toFixed(1)} ms without maps, ${mapped.toFixed(1)} ms with them`);
  console.log(`${again.toFixed(1)} ms once they are decoded`);
} finally {
  fs.rmSync(root, { recursive: true });
}
