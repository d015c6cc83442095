// Real output of real tools, really recorded.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { analyzeFile } = require('cpuprof-native');
const { PACKAGE, cpuprof, project } = require('./support/cli.js');

// Each function is also exported and called twice, so that no minifier dissolves it.
const CART = `// The comment and the gaps make these lines differ from the generated ones.
import times from 'lodash-es/times.js';

export function burnTime(limit/*: number*/) {
  let sum = 0;
  for (const start = process.cpuUsage(); process.cpuUsage(start).user < limit; ) {
    for (let step = 0; step < 2e5; step++) sum += Math.sqrt(step);
  }
  return sum;
}

export class Cart {
  constructor(limit/*: number*/) {
    Object.assign(this, { sum: burnTime(limit) });
  }

  addItems(limit/*: number*/) {
    return times(2, () => burnTime(limit));
  }
}

export const applyDiscount = (limit/*: number*/) => burnTime(limit) / 2;
`;
const MAIN = `import { Cart, applyDiscount, burnTime } from './cart.js';

function checkOut(limit/*: number*/) {
  return [new Cart(limit).addItems(limit), applyDiscount(limit), applyDiscount(1)];
}
Object.assign(globalThis, { Cart, applyDiscount, burnTime, checkOut });
checkOut(30_000);
`;

function shop(extension) {
  const typed = (text) => text.replace(/\/\*(: \w+)\*\//g, extension === 'ts' ? '$1' : '');
  const folder = project({
    'package.json': '{ "name": "@acme/shop", "type": "module" }',
    [`src/cart.${extension}`]: typed(CART),
    [`src/main.${extension}`]: typed(MAIN),
  });
  fs.mkdirSync(join(folder, 'node_modules'));
  fs.symlinkSync(join(PACKAGE, 'node_modules/lodash-es'), join(folder, 'node_modules/lodash-es'), 'junction');
  return folder;
}

function esbuild(folder, options) {
  const output = { outfile: 'dist/main.js', format: 'esm', bundle: true, minify: true, sourcemap: true };
  require('esbuild').buildSync({ absWorkingDir: folder, entryPoints: ['src/main.ts'], ...output, ...options });
}

function tsc(folder) {
  const flags = '--noCheck --sourceMap --removeComments --target es2022 --module nodenext --rootDir src --outDir dist';
  const bin = join(PACKAGE, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [bin, ...flags.split(' '), 'src/main.ts'], { cwd: folder });
}

async function rollup(folder) {
  const plugins = [require('@rollup/plugin-node-resolve').nodeResolve(), require('@rollup/plugin-terser')()];
  const bundle = await require('rollup').rollup({ input: join(folder, 'src/main.js'), plugins });
  await bundle.write({ file: join(folder, 'dist/main.js'), sourcemap: true });
}

async function webpack(folder, mode) {
  const options = { context: folder, entry: './src/main.js', mode, devtool: 'source-map' };
  const stats = await promisify(require('webpack'))({ ...options, output: { path: join(folder, 'dist') } });
  assert.deepEqual(stats.compilation.errors, []);
}

function record(folder) {
  const flags = ['--cpu-prof', '--cpu-prof-interval=250', '--cpu-prof-name=a.cpuprofile'];
  execFileSync(process.execPath, [...flags, 'dist/main.js'], { cwd: folder });
  return join(folder, 'a.cpuprofile');
}

const TIMES = fs.realpathSync(join(PACKAGE, 'node_modules/lodash-es/times.js'));
const TIMES_LINE = fs.readFileSync(TIMES, 'utf8').split('\n').indexOf('function times(n, iteratee) {') + 1;

function assertOriginal(profile, folder, extension) {
  const rows = profile.functions();
  const listing = rows.map(({ name, file, line }) => `${name} ${file}:${line}`).join('\n');
  const inApp = (name, line) => [join(folder, `src/${name}.${extension}`), line, '@acme/shop', 'app'];
  for (const [name, expected] of Object.entries({
    burnTime: inApp('cart', 4),
    Cart: inApp('cart', 13),
    addItems: inApp('cart', 17),
    applyDiscount: inApp('cart', 22),
    checkOut: inApp('main', 3),
    times: [TIMES, TIMES_LINE, 'lodash-es', 'dependency'],
  })) {
    const found = rows.filter((row) => row.name === name);
    const places = found.map((row) => [row.file, row.line, row.package, row.category]);
    assert.deepEqual(places, [expected], `${name} in\n${listing}`);
  }
  const [callback] = rows.filter(({ file, line }) => file === inApp('cart')[0] && line === 18);
  assert.equal(callback?.name, '(anonymous)', listing);
  assert.deepEqual(
    profile.warnings.filter(({ code }) => code.startsWith('source-map')),
    [],
  );
}

for (const [tool, extension, build] of [
  ['esbuild, minified', 'ts', esbuild],
  ['esbuild, with an inline map', 'ts', (folder) => esbuild(folder, { sourcemap: 'inline' })],
  [
    'esbuild, without embedded sources',
    'js',
    (f) => esbuild(f, { entryPoints: ['src/main.js'], sourcesContent: false }),
  ],
  ['tsc', 'ts', tsc],
  ['Rollup with terser', 'js', rollup],
  ['webpack, for production', 'js', (folder) => webpack(folder, 'production')],
  ['webpack, for development', 'js', (folder) => webpack(folder, 'development')],
]) {
  test(`original names, places and packages out of ${tool}`, async () => {
    const folder = shop(extension);
    await build(folder);
    const file = record(folder);
    const [mapped, recorded] = [true, false].map((sourceMaps) => analyzeFile(file, { root: folder, sourceMaps }));
    assertOriginal(mapped, folder, extension);
    assert.ok(!recorded.functions().some((row) => row.file?.startsWith(join(folder, 'src'))));
    const samplesOf = (profile) => profile.functions().reduce((sum, row) => sum + row.samples, 0);
    assert.equal(samplesOf(mapped), samplesOf(recorded));
  });
}

test('hot lines are original lines, and --function shows their source', async () => {
  const folder = shop('ts');
  esbuild(folder, { minify: false });
  const profile = analyzeFile(record(folder), { root: folder });
  const burnTime = profile.functions().find((row) => row.name === 'burnTime');
  const lines = profile.lines(burnTime);
  assert.ok(lines.some(({ line }) => line === 7));
  for (const { line } of lines) assert.ok(line === null || (line >= 4 && line <= 10), `line ${line}`);
  assert.ok(Math.abs(lines.reduce((sum, row) => sum + row.self, 0) - burnTime.self) < 1e-6);

  fs.rmSync(join(folder, 'src'), { recursive: true });
  const { stdout } = await cpuprof(folder, ['a.cpuprofile', '--function', 'burnTime']);
  assert.match(stdout, /src\/cart\.ts:4/);
  assert.match(stdout, /\b7\b.*for \(let step = 0; step < 2e5; step\+\+\) sum \+= Math\.sqrt\(step\);/);
});

test('cpuprof run stores mapped frames, which outlive a rebuild', async () => {
  const folder = shop('ts');
  esbuild(folder);
  const { status, stderr } = await cpuprof(folder, ['run', '-n', '-o', 'out', '--', 'node', 'dist/main.js']);
  assert.equal(status, 0, stderr);
  fs.writeFileSync(join(folder, 'src/cart.ts'), `export function added() {}\n\n${CART}`);
  esbuild(folder, { banner: { js: '\n\n' } });
  const load = (sourceMaps) => analyzeFile(join(folder, 'out/run-1'), { root: folder, sourceMaps });
  for (const sourceMaps of [true, false]) assertOriginal(load(sourceMaps), folder, 'ts');
  const named = load([join(folder, 'dist')]);
  assert.deepEqual(named.functions(), load(true).functions());
  assert.ok(named.warnings.some(({ code }) => code === 'source-map-unused'));
});
