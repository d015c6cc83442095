const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { runSuite, suite } = require('./support/suites');

/** `scan(n)` takes n + 1 steps, and is on line 5 of the TypeScript. */
const LIBRARY = `interface Unused {
  a: 1;
}

export function scan(n: number) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += i;
  return sum;
}
let table: number | undefined;
export const cached = () => {
  table = table || scan(700);
};
`;
const { code: BUILT } = require('esbuild').transformSync(LIBRARY, {
  loader: 'ts',
  format: 'cjs',
  sourcemap: 'inline',
  sourcefile: 'scan.ts',
});

const tests = (load) => `
describe('cart', () => {
  it('scans', () => { scan(1000); });
  it('is hot', () => { for (let i = 0; i < 30000; i++) scan(3); });
  it('is still hot', () => { for (let i = 0; i < 30000; i++) scan(3); });
  it('loads', async () => { ${load}; scan(10); });
  it('draws', () => { scan(Math.floor(Math.random() * 1e5)); });
  it('draws again', () => { scan(Math.floor(Math.random() * 1e5)); });
  it('sleeps', () => new Promise((resolve) => setTimeout(resolve, 5)));
  it('has a date', () => { if (new Date(0).constructor !== Date) throw new Error('another Date'); });
  it('reads the clock', () => { scan(Date.now() % 100); });
  it('reads the fine clock', () => { scan(performance.now() % 100); });
  it('is really random', () => { scan(randomInt(100)); });
  it('polls', async () => { for (let i = 0; i < 2; i++) await new Promise((resolve) => setTimeout(resolve, 1)); });
  describe('prepared', () => {
    beforeEach(() => { scan(500); });
    it('is quick', () => {});
  });
});`;
const REQUIRES = "const { scan, cached } = require('../src/scan.js'); const { randomInt } = require('node:crypto');";
const FILES = { 'src/scan.ts': LIBRARY, 'src/scan.js': BUILT, 'src/heavy.js': "require('./scan.js').scan(9000);" };
const CART = REQUIRES + tests("require('../src/heavy.js')");

const steady = ({ list }) => list.filter((it) => !it.varies).map((it) => [it.name, it.steps, it.hookSteps]);

function assertSteps({ status, output, tests, list, hooks }) {
  assert.equal(status, 0, output);
  assert.doesNotMatch(output, /cpuprof: warning|CPU time/);
  const scanned = (row) => row.functions.find(({ name }) => name === 'scan');
  const { file, line, self } = scanned(tests['cart scans']);
  assert.deepEqual({ file, line, self }, { file: 'src/scan.ts', line: 5, self: 1001 });
  assert.ok(tests['cart scans'].steps < 1010, JSON.stringify(tests['cart scans']));
  for (const name of ['cart is hot', 'cart is still hot']) assert.equal(scanned(tests[name]).self, 120_000);
  assert.equal(scanned(tests['cart loads']).self, 11);
  assert.notEqual(tests['cart draws'].steps, tests['cart draws again'].steps);
  const quick = tests['cart prepared is quick'];
  assert.ok(quick.steps < 5 && quick.hookSteps > 500 && quick.hookSteps < 510, JSON.stringify(quick));
  assert.equal(scanned(hooks.find(({ steps }) => steps > 500)).self, 501);
  assert.deepEqual(
    list.filter((it) => it.varies).map((it) => it.name),
    ['cart reads the clock', 'cart reads the fine clock', 'cart is really random', 'cart polls'],
  );
  assert.ok(list.every(({ wall, cpu, hooks }) => wall + cpu + hooks === 0));
  assert.match(output, /\d+ steps in \d+ tests/);
}

const MOCHA = [
  'node_modules/mocha/bin/mocha.js',
  '--reporter',
  require.resolve('cpuprof-native/mocha'),
  '-O',
  'steps=true',
];
const HOOKS = ['--require', require.resolve('cpuprof-native/mocha/hooks')];

test('Mocha counts the same steps in series and in parallel, whichever worker ran a file before', async () => {
  const fills = (name) => [`test/${name}.test.js`, `${REQUIRES} it('fills ${name}', () => cached());`];
  const files = { ...FILES, 'test/cart.test.js': CART, ...Object.fromEntries(['x', 'y', 'z'].map(fills)) };
  const folder = suite(files, { mocha: 'mocha' });
  const serial = await runSuite(folder, MOCHA);
  assertSteps(serial);
  const parallel = await runSuite(folder, [...MOCHA, ...HOOKS, '--parallel', '--jobs', '2']);
  assertSteps(parallel);
  assert.deepEqual(steady(parallel).slice(0, -2), steady(serial).slice(0, -2));
  assert.deepEqual(
    [parallel.tests['fills y'].steps, parallel.tests['fills z'].steps],
    Array(2).fill(serial.tests['fills x'].steps),
  );
});

test('code that Mocha requires first is counted after the hooks, and is named without them', async () => {
  const folder = suite({ ...FILES, 'test/cart.test.js': CART }, { mocha: 'mocha' });
  const setUp = ['--require', './src/heavy.js'];
  assertSteps(await runSuite(folder, [...MOCHA, ...HOOKS, ...setUp]));
  assert.match((await runSuite(folder, [...MOCHA, ...setUp])).output, /scan\.js ran before counting began/);
});

test('node:test counts the same steps twice', async () => {
  const files = { ...FILES, 'test/cart.test.js': `const { describe, it, beforeEach } = require('node:test');${CART}` };
  const command = ['--test', '--import=cpuprof-native/node-test/hooks', '--test-reporter=cpuprof-native/node-test'];
  const [folder, env] = [suite(files), { CPUPROF_STEPS: '1' }];
  const first = await runSuite(folder, command, { env });
  assertSteps(first);
  assert.deepEqual(steady(await runSuite(folder, command, { env })), steady(first));
});

test('Jest counts the same steps with a cold and a warm cache, and refuses its v8 coverage', async () => {
  const config = {
    cacheDirectory: '.cache',
    setupFiles: ['./src/warm.js'],
    reporters: [['cpuprof-native/jest', { steps: true }]],
  };
  const files = { ...FILES, 'src/warm.js': "require('./scan.js').scan(5);", 'test/cart.test.js': CART };
  const folder = suite({ ...files, 'jest.config.json': JSON.stringify(config) }, { jest: 'jest' });
  const command = ['node_modules/jest/bin/jest.js'];
  const cold = await runSuite(folder, command);
  assertSteps(cold);
  assert.deepEqual(steady(await runSuite(folder, command)), steady(cold));
  const covered = await runSuite(folder, [...command, '--coverage', '--coverageProvider=v8']);
  assert.notEqual(covered.status, 0);
  assert.match(covered.output, /steps cannot be counted beside Jest's v8 coverage/);
});

test('Vitest counts the same steps on forks and in a sandbox', async () => {
  const config = {
    cacheDir: '.cache',
    test: { globals: true, reporters: [['cpuprof-native/vitest', { steps: true }]] },
  };
  const imports = "import { scan } from '../src/scan.ts'; import { randomInt } from 'node:crypto';";
  const files = {
    'vitest.config.mjs': `export default ${JSON.stringify(config)};`,
    'src/scan.ts': LIBRARY,
    'src/heavy.ts': "import { scan } from './scan.ts'; scan(9000);",
    'test/cart.test.js': imports + tests("await import('../src/heavy.ts')"),
  };
  const [folder, command] = [suite(files, { vitest: 'vitest' }), ['node_modules/vitest/vitest.mjs', 'run']];
  const forks = await runSuite(folder, command);
  assertSteps(forks);
  assert.deepEqual(steady(await runSuite(folder, [...command, '--pool=vmThreads'])), steady(forks));
});

test("steps refuse Vitest's v8 coverage, and not Istanbul's", () => {
  const Reporter = require('cpuprof-native/vitest');
  const vitest = (provider) => ({
    config: { coverage: { enabled: true, provider } },
    version: '4.1.0',
    projects: [],
    reporters: [{ reportSummary() {} }],
  });
  assert.throws(() => new Reporter({ steps: true }).onInit(vitest('v8')), /beside Vitest's v8 coverage/);
  return new Reporter({ steps: true }).onInit(vitest('istanbul'));
});

test('a test that reads the clock fails the gate once its code does far more work', async () => {
  const files = {
    'src/scan.js': 'exports.scan = function scan(n) { for (let i = 0; i < n; i++); };',
    'test/a.test.js': `const { scan } = require('../src/scan.js');
      it('is steady', () => {});
      it('is timed', () => scan(5000 + (Date.now() % 500)));
      it('spins', () => { for (const end = Date.now() + Number(process.env.MS); Date.now() < end; ) scan(0); });`,
  };
  const folder = suite(files, { mocha: 'mocha' });
  await runSuite(folder, [...MOCHA, '-O', 'outputDir=base'], { env: { MS: '1' } });
  fs.writeFileSync(join(folder, 'src/scan.js'), files['src/scan.js'].replace('i < n', 'i < 3 * n'));
  const gate = [...MOCHA, '-O', 'baseline=base,maxGrowth=1.05'];
  const { status, output } = await runSuite(folder, gate, { env: { MS: '100' } });
  assert.equal(status, 1, output);
  assert.match(output, /Grew since the baseline \(1\)\n.*is timed.*over the maxGrowth.*\n.* scan /);
});

test('steps refuse a time budget and V8 coverage', async () => {
  const folder = suite({ 'test/a.test.js': "it('a', () => {});" }, { mocha: 'mocha' });
  assert.match((await runSuite(folder, [...MOCHA, '-O', 'budget=5'])).output, /cannot go with budget/);
  const covered = await runSuite(folder, MOCHA, { env: { NODE_V8_COVERAGE: 'coverage' } });
  assert.notEqual(covered.status, 0);
  assert.match(covered.output, /steps cannot be counted beside NODE_V8_COVERAGE/);
});
