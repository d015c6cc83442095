const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { start } = require('./support/cli');
const suites = require('./support/suites');

const { BUDGET, BURN, QUIET, REQUIRES, TESTS, WORK, assertBlames, assertCart, runSuite, suite } = suites;
const JEST = 'node_modules/jest/bin/jest.js';
const BURNS = `${REQUIRES} test('burns', () => { burn(100); });`;

/** Only the named packages can be resolved from the project, as under pnpm. */
function jestSuite(files, config = {}, { options = { budget: BUDGET }, packages } = {}) {
  const reporters = ['default', ['cpuprof-native/jest', options]];
  const all = { reporters, cacheDirectory: '<rootDir>/.cache', watchman: false, testTimeout: 50_000, ...config };
  return suite({ 'jest.config.json': JSON.stringify(all), ...files }, { jest: 'jest', ...packages });
}

const CONCURRENT = `${REQUIRES}
  for (const name of ['one', 'two']) test.concurrent(name, async () => { await sleep(20); burn(150); });`;
const RETRIED = `${REQUIRES} jest.retryTimes(1); let tries = 0;
  test('is retried', () => { if (tries++ === 0) { burn(150); throw new Error('once'); } });`;

for (const [version, jest, flag] of [
  [30, 'jest', '--runInBand'],
  [30, 'jest', '--maxWorkers=2'],
  [29, 'jest29', '--runInBand'],
]) {
  test(`Jest ${version} ${flag}: blame, budgets, overlap and retries`, async () => {
    const files = { 'test/cart.test.js': REQUIRES + TESTS, 'test/b.test.js': CONCURRENT, 'test/c.test.js': RETRIED };
    const run = await runSuite(jestSuite(files, {}, { packages: { jest } }), [JEST, flag]);
    assertCart(run);
    const { one, two, 'is retried': retried } = run.tests;
    assert.deepEqual([one.overlapping, two.overlapping, retried.status, run.list.length], [true, true, 'passed', 8]);
    assert.match(run.output, /Tests: +1 skipped, 7 passed/);
  });
}

for (const jest of ['jest', 'jest29']) {
  test(`${jest}: a test whose hook failed takes no time from the next, nor does a skipped namesake`, async () => {
    const source = `${REQUIRES} describe('broken', () => { beforeEach(() => { throw 1; }); test('never runs', () => {}); });
      test.skip('burns', () => {}); test.todo('burns'); test('burns', () => { burn(250); });`;
    const { list } = await runSuite(jestSuite({ 'test/a.test.js': source }, {}, { packages: { jest } }), [JEST]);
    assert.deepEqual(
      list.map(({ status, cpu, overBudget }) => [status, cpu > BUDGET, overBudget]),
      [
        ['failed', false, false],
        ['skipped', false, false],
        ['skipped', false, false],
        ['passed', true, true],
      ],
    );
  });
}

test('projects with jsdom, fake timers, ts-jest and native ESM, under coverage', async () => {
  const typed = `interface Unused {\n  a: 1;\n}\n${WORK}export { burn };`;
  const tsconfig = { module: 'commonjs', target: 'es2022', isolatedModules: true };
  const project = (displayName, config) => ({
    displayName,
    testMatch: [`<rootDir>/${displayName}/*.test.*`],
    ...config,
  });
  const folder = jestSuite(
    {
      'dom/a.test.js': `${REQUIRES} test('burns', () => { document.title = 'a'; setTimeout(burn, 1e6, 100); jest.runAllTimers(); });`,
      'ts/work.ts': typed,
      'ts/a.test.ts': "import { burn } from './work'; test('burns', () => { burn(100); });",
      'esm/work.mjs': `${WORK}export { burn };`,
      'esm/a.test.mjs': "import { burn } from './work.mjs'; test('burns', () => { burn(100); });",
    },
    {
      coverageReporters: ['json-summary'],
      projects: [
        project('dom', { testEnvironment: 'jsdom', fakeTimers: { enableGlobally: true } }),
        project('ts', { transform: { '\\.ts$': ['ts-jest', { tsconfig, diagnostics: false }] } }),
        project('esm', { transform: {} }),
      ],
    },
    { options: {}, packages: { 'ts-jest': 'ts-jest', 'jest-environment-jsdom': 'jest-environment-jsdom' } },
  );
  const { status, output, list } = await runSuite(folder, ['--experimental-vm-modules', JEST, '-i', '--coverage']);
  assert.equal(status, 0, output);
  assert.deepEqual(
    list.map(({ project }) => project),
    ['dom', 'esm', 'ts'],
  );
  assertBlames(list[0]);
  assertBlames(list[1], { ...BURN, file: 'esm/work.mjs' });
  assertBlames(list[2], { ...BURN, file: 'ts/work.ts', line: 10 });
});

test('a shard has files of its own, the runner can be named, and --json stays clean', async () => {
  const folder = jestSuite({ 'test/a.test.js': BURNS }, { testRunner: 'cpuprof-native/jest/runner' }, { options: {} });
  const run = await runSuite(folder, [JEST, '--shard=1/2', '--json'], { results: 'cpuprof/results.1.json' });
  assertBlames(run.tests.burns);
  assert.equal(JSON.parse(run.stdout).success, true);
  assert.deepEqual(fs.readdirSync(join(folder, 'cpuprof')), ['report.1.html', 'results.1.json']);
});

test('a misspelt option is named', async () => {
  const run = await runSuite(jestSuite({ 'test/a.test.js': BURNS }, {}, { options: { budgett: 1 } }), [JEST]);
  assert.equal(run.status, 1);
  assert.match(run.output, /unknown option budgett/);
});

test('in watch mode each run is measured, and what is written starts no other', async () => {
  const folder = jestSuite({ 'test/a.test.js': BURNS }, {}, { options: {} });
  const { child, printed, ended } = start(folder, ['--watchAll'], { bin: JEST, env: QUIET, input: null });
  try {
    await printed('cpuprof: report');
    fs.writeFileSync(join(folder, 'test/a.test.js'), BURNS.replace('burns', 'changed'));
    await printed('changed  test/a.test.js');
    await new Promise((resolve) => setTimeout(resolve, 1500));
  } finally {
    process.kill(-child.pid, 'SIGKILL');
  }
  assert.equal((await ended).stderr.match(/Costliest tests/g).length, 2);
});

test('babel-jest keeps the lines of TypeScript', async () => {
  // A preset for TypeScript is not among our dependencies, and an interface is all that there is to remove.
  const babel = `module.exports = {
    parserOpts: { plugins: ['typescript'] },
    comments: false,
    plugins: [() => ({ visitor: { TSInterfaceDeclaration: (path) => path.remove() } })],
  };`;
  const folder = jestSuite({
    'babel.config.js': babel,
    'src/typed.ts': `interface Unused {\n  a: 1;\n}\n${WORK}module.exports = { burn };`,
    'test/a.test.js': BURNS.replace('work.js', 'typed.ts'),
  });
  assertBlames((await runSuite(folder, [JEST])).tests.burns, { ...BURN, file: 'src/typed.ts', line: 10 });
});
