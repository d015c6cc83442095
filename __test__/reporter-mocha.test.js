const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const {
  BUDGET,
  BURN,
  REQUIRES,
  SAME_PID,
  TESTS,
  WORK,
  assertBlames,
  assertCart,
  runSuite,
  suite,
} = require('./support/suites');

const MOCHA = ['node_modules/mocha/bin/mocha.js', '--timeout=50000', '--reporter', 'cpuprof-native/mocha'];
const HOOKS = ['--require', 'cpuprof-native/mocha/hooks'];
const PARALLEL = ['--parallel', '--jobs=2'];

// Mocha looks for reporters from its own folder, so it is copied into the project. Its dependencies are one level up.
const INSTALLED = join(__dirname, '../node_modules');
fs.symlinkSync(INSTALLED, join(suite({}), '../node_modules'), 'junction');
function mochaSuite(files) {
  const folder = suite(files);
  fs.cpSync(join(INSTALLED, 'mocha'), join(folder, 'node_modules/mocha'), { recursive: true });
  return folder;
}

const mocha = (folder, options, flags = [], more = undefined) =>
  runSuite(folder, [...MOCHA, ...options.flatMap((option) => ['--reporter-option', option]), ...flags], more);

const RETRIED = `${REQUIRES} let tries = 0;
  it('is retried', function () { this.retries(2); if (tries++ < 2) { burn(150); throw new Error('again'); } });`;

for (const [mode, flags] of [
  ['serial', []],
  ['serial with the hooks', HOOKS],
  ['parallel', [...PARALLEL, ...HOOKS]],
]) {
  test(`Mocha, ${mode}: blame, budgets and retries`, async () => {
    const folder = mochaSuite({ 'test/cart.test.js': REQUIRES + TESTS, 'test/retry.test.js': RETRIED });
    const run = await mocha(folder, [`budget=${BUDGET}`], flags);
    assertCart(run);
    assert.match(run.stdout, /5 passing/);
    assert.deepEqual([run.list.length, run.tests['is retried'].overBudget], [6, false]);
    assert.deepEqual(fs.readdirSync(join(folder, 'cpuprof')), ['report.html', 'results.json']);
  });
}

const BURNS = `${REQUIRES} it('burns', () => { burn(100); });`;

test('--parallel without the hooks says what to add', async () => {
  const run = await mocha(mochaSuite({ 'test/a.js': BURNS, 'test/b.js': BURNS }), ['budget=1'], PARALLEL);
  assert.equal(run.status, 0);
  assert.match(run.output, /2 of 2 tests were not measured.*--require cpuprof-native\/mocha\/hooks/);
});

test('the first pattern that matches wins, and namesakes stay apart', async () => {
  const quick = "it('burns', () => {});";
  const folder = mochaSuite({ 'test/a.js': BURNS + quick, 'test/b.js': quick, 'test/c.js': BURNS });
  const { status, list } = await mocha(folder, ['budget=40', 'budgets.^test/a.js burns$=9000', 'budgets.[ab].js=50']);
  assert.equal(status, 1);
  assert.deepEqual(
    list.map(({ file, budget, cpu, overBudget }) => [file, budget, cpu > 40, overBudget]),
    [
      ['test/a.js', 9000, true, false],
      ['test/a.js', 9000, false, false],
      ['test/b.js', 50, false, false],
      ['test/c.js', 40, true, true],
    ],
  );
});

test('what an interrupted run left is not taken for this one', async () => {
  const folder = mochaSuite({
    'test/a.js': `${REQUIRES} it('burns', () => { burn(+process.env.MS); });`,
    'interrupt.js': 'exports.mochaGlobalTeardown = () => process.exit(9);',
    'pid.js': SAME_PID,
  });
  const run = (preload, MS) =>
    mocha(folder, [`budget=${BUDGET}`], [...PARALLEL, ...HOOKS, '--require', preload], { env: { MS } });
  assert.equal((await run('./interrupt.js', '0')).status, 9);
  const { status, tests, output } = await run('./pid.js', '250');
  assert.deepEqual([status, tests.burns.overBudget], [1, true], output);
});

for (const flags of [[], [...PARALLEL, ...HOOKS]]) {
  test(`a test does not get the figures of a namesake that skipped itself ${flags[0] ?? ''}`, async () => {
    const skips =
      "it('burns', function () { this.skip(); }); it('burns', async function () { await 0; this.skip(); });";
    const folder = mochaSuite({ 'test/a.js': `${REQUIRES + skips} it('burns', () => { burn(250); });` });
    const { status, list } = await mocha(folder, [`budget=${BUDGET}`], flags);
    assert.deepEqual(
      [status, ...list.map(({ status, overBudget }) => overBudget || status)],
      [1, 'skipped', 'skipped', true],
    );
  });
}

test('a baseline shows what grew, in the terminal and in the step summary', async () => {
  const stored = (name, cpu) => ({ file: 'test/a.js', name, status: 'passed', wall: cpu, cpu, functions: [] });
  const folder = mochaSuite({
    'test/a.js': `${BURNS} it('holds | <b>\\x1b', () => { burn(100); });`,
    'before/results.1.json': `\ufeff${JSON.stringify({ version: 1, tests: [stored('burns', 5)] }, null, 2)}\r\n`,
    'before/results.2.json': JSON.stringify({ version: 1, tests: [stored('holds | <b>\x1b', 5000)] }),
    'later.json': '{ "version": 2 }',
    'summary.md': 'earlier\n',
  });
  const { status, output } = await mocha(folder, ['baseline=before'], [], {
    env: { GITHUB_STEP_SUMMARY: 'summary.md' },
  });
  assert.equal(status, 0);
  assert.match(output, /since the baseline \(1\)\n.* burns .*was 5.00ms/);
  const summary = fs.readFileSync(join(folder, 'summary.md'), 'utf8');
  assert.match(summary, /^earlier\n.*### Costliest tests.*`burn` +`src\/work.js:7`.*### Grew/s);
  assert.ok(summary.includes('`holds | <b>\\u{1b}`'), summary);

  const again = await mocha(folder, ['baseline=cpuprof/results.json']);
  assert.doesNotMatch(again.output, /warning/);
  const later = await mocha(folder, ['baseline=later.json']);
  assert.match(later.output, /warning: the baseline was not read: .*later.json: its version is 2/);
});

test('a fault of the reporter is a warning, and hides neither a failure nor a budget', async () => {
  const folder = mochaSuite({
    'test/a.js': BURNS,
    'other/b.js': "it('fails', () => { throw 1; });",
    cpuprof: 'a file',
  });
  for (const [options, flags, status] of [
    [[], [], 0],
    [['budget=1'], [], 1],
    [[], ['other/b.js'], 1],
  ]) {
    const run = await mocha(folder, ['baseline=missing.json', ...options], flags);
    assert.equal(run.status, status);
    assert.match(run.output, /warning: the baseline was not read.*warning: results.json was not written/s);
  }
});

test('wrong options are named', async () => {
  const folder = mochaSuite({ 'test/a.js': BURNS });
  for (const [option, message] of [
    ['buget=1', /unknown option buget/],
    ['budget=fast', /budget must be a number above 0, not 'fast'/],
    ['maxGrowth=0.5', /maxGrowth must be a number, 1 or more/],
  ]) {
    const run = await mocha(folder, [option]);
    assert.deepEqual([run.status, message.test(run.output)], [1, true], run.output);
  }
});

test('positions are the original ones under a loader, and a child process is not blamed', async () => {
  const loader = `require.extensions['.ts'] = (module, sourcefile) => module._compile(require('esbuild').transformSync(
    require('node:fs').readFileSync(sourcefile, 'utf8'), { loader: 'ts', format: 'cjs', sourcemap: 'inline', sourcefile }).code, sourcefile);
    process.setSourceMapsEnabled(true);`;
  const files = {
    'loader.js': loader,
    'src/work.ts': `${WORK}export { burn };`,
    'test/a.js': `const { burn } = require('../src/work.ts');
      it('burns', () => { require('node:child_process').execFileSync(process.execPath, ['-e', 'setTimeout(Date, 500)']); burn(100); });`,
  };
  const run = await mocha(mochaSuite(files), [], ['--require', './loader.js']);
  assertBlames(run.tests.burns, { ...BURN, file: 'src/work.ts' });
});

test('a Mocha that has neither parallel mode nor retriedTest, as Mocha 6, is measured', async () => {
  const folder = mochaSuite({
    'test/a.test.js': RETRIED,
    'old.js': `const imported = require('mocha'); const { Runner, Test } = imported.default ?? imported;
      Runner.prototype.isParallelMode = undefined;
      Test.prototype.retriedTest = () => undefined;`,
  });
  const { status, list, output } = await mocha(folder, [`budget=${BUDGET}`], ['--require', './old.js']);
  assert.deepEqual([status, list.map(({ wall }) => wall > 0)], [0, [true]], output);
});
