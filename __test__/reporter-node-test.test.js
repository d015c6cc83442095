const assert = require('node:assert/strict');
const { join } = require('node:path');
const { test } = require('node:test');
const { launchBrowser, openReport, skipWithoutBrowser } = require('./support/browser');
const { BUDGET, REQUIRES, SAME_PID, TESTS, assertBlames, assertCart, runSuite, suite } = require('./support/suites');

const HEAD = `const { beforeEach, describe, it, test } = require('node:test');\n${REQUIRES}`;
const REPORTER = ['--test-reporter', 'cpuprof-native/node-test'];
const HOOKS = ['--import', 'cpuprof-native/node-test/hooks'];
// The second is no option of the reporter's, which must leave it alone.
const env = { CPUPROF_BUDGET: String(BUDGET), CPUPROF_CROSS_TOOLS: 'tools' };

const OTHERS = `${HEAD}
  test('parent', async (t) => {
    t.beforeEach((_, done) => { burn(150); done(); });
    await t.test('child', () => { burn(40); });
  });
  test('skips itself', (t) => t.skip());
  test('forks', () => {
    const output = require('node:child_process').execFileSync(process.execPath, [...process.execArgv, 'src/work.js']);
    if (output.length > 0) throw new Error('the child printed');
  });
  describe('together', { concurrency: 2 }, () => {
    for (const name of ['one', 'two']) it(name, async () => { await sleep(20); burn(150); });
  });`;

test('node:test: blame, budgets, subtests and overlap', async () => {
  const folder = suite({ 'test/cart.test.js': HEAD + TESTS, 'test/others.test.js': OTHERS });
  const budgets = { ...env, CPUPROF_BUDGETS: '{ "child": 5000 }' };
  const run = await runSuite(folder, ['--test', ...HOOKS, ...REPORTER], { env: budgets });
  assertCart(run);
  assert.match(run.stdout, /✔ burns/);
  assertBlames(run.tests['parent child']);
  assert.deepEqual(
    Object.fromEntries(run.list.slice(5).map(({ name, status, overlapping }) => [name, overlapping || status])),
    {
      parent: 'passed',
      'parent child': 'passed',
      'skips itself': 'skipped',
      forks: 'passed',
      'together one': true,
      'together two': true,
    },
  );
});

test('the hooks also work through --require', async () => {
  const folder = suite({ 'test/cart.test.js': HEAD + TESTS });
  assertCart(await runSuite(folder, ['--test', '--require', HOOKS[1], ...REPORTER], { env }));
});

test('what an interrupted run left is not taken for this one', async () => {
  const folder = suite({
    'test/a.test.js': `${HEAD} it('burns', () => { burn(+process.env.MS); });`,
    'pid.js': SAME_PID,
  });
  await runSuite(folder, ['--test', ...HOOKS], { env: { MS: '0' } });
  const run = await runSuite(folder, ['--require', './pid.js', '--test', ...HOOKS, ...REPORTER], {
    env: { ...env, MS: '250' },
  });
  assert.deepEqual([run.status, run.tests.burns.overBudget], [1, true], run.output);
});

test('a test does not get the figures of a namesake that was skipped, a todo or cancelled', async () => {
  const namesakes = {
    itself: "it('same', (t) => t.skip());",
    option: "it('same', { skip: true }, () => {});",
    todo: "it('same', { todo: true }, () => {}); it('same', (t) => t.todo()); it.todo('same');",
  };
  const suites = Object.entries(namesakes).map(
    ([name, first]) => `describe('${name}', () => { ${first} it('same', () => { burn(250); }); });`,
  );
  const cancelled = `describe('cancelled', () => { require('node:test').before(() => { throw 1; }); it('same', () => {}); });
    describe('cancelled', () => { it('same', () => { burn(250); }); });`;
  const folder = suite({ 'test/a.test.js': HEAD + suites.join('') + cancelled });
  const { list, output } = await runSuite(folder, ['--test', ...HOOKS, ...REPORTER], { env });
  assert.deepEqual(
    list.filter(({ status, cpu }) => status === 'passed' || cpu > 0).map(({ name, overBudget }) => [name, overBudget]),
    ['itself', 'option', 'todo', 'cancelled'].map((name) => [`${name} same`, true]),
    output,
  );
});

test('a missing preload and a misspelt variable are named', async () => {
  const folder = suite({ 'test/a.test.js': `${HEAD} it('passes', () => {});` });
  const bare = await runSuite(folder, ['--test', ...REPORTER, '--test-shard=1/1'], {
    results: 'cpuprof/results.1.json',
  });
  assert.deepEqual([bare.status, bare.list.length], [0, 1]);
  assert.match(bare.output, /not measured.*--import cpuprof-native\/node-test\/hooks/);
  const misspelt = await runSuite(folder, ['--test', ...HOOKS, ...REPORTER], { env: { CPUPROF_BUGDET: '1' } });
  assert.notEqual(misspelt.status, 0);
  assert.match(misspelt.output, /unknown option CPUPROF_BUGDET/);
});

test('a file that is run by itself gets a report, where choosing a test shows it', async (t) => {
  const folder = suite({ 'test/cart.test.js': HEAD + TESTS });
  const run = await runSuite(folder, [...HOOKS, ...REPORTER, 'test/cart.test.js'], { env });
  assertCart(run);
  if (skipWithoutBrowser) return t.diagnostic(skipWithoutBrowser);

  const browser = await launchBrowser();
  t.after(() => browser.close());
  const { page, problems } = await openReport(browser, join(folder, 'cpuprof/report.html'));
  const rows = page.getByRole('grid', { name: 'Tests' }).locator('tbody tr');
  assert.equal(await rows.count(), 5);
  assert.match(await rows.first().innerText(), /cart burns.*over 70.00ms.*burn/s);
  const shown = async (name) => {
    await rows.filter({ hasText: name }).click();
    await page.waitForURL(new RegExp(`thread=${run.list.indexOf(run.tests[name])}`));
    return page.getByLabel('Shown').innerText();
  };
  const own = run.tests['cart burns'].functions[0].self;
  assert.ok(Number.parseFloat(await shown('cart burns')) >= own - 0.01);
  assert.equal(await shown('cart is skipped'), '0ms');
  await page.getByLabel('Search', { exact: true }).fill('cart burns');
  await shown('cart burns');
  await page.getByRole('tab', { name: 'Functions' }).click();
  await page.getByRole('grid', { name: 'Functions' }).getByText('burn', { exact: true }).waitFor();
  assert.deepEqual(problems, []);
});

test('a capture inside a test or a hook adds nothing to it, and hides nothing', async () => {
  const source = `${HEAD} const { measure } = require('cpuprof-native');
    const spent = () => process.cpuUsage().user / 1000;
    const captures = () => { for (const end = spent() + 200; spent() < end; ) measure(() => {}).summary(); };
    it('captures', (t) => { t.after(captures); captures(); });
    it('burns', () => { measure(() => burn(150)); });`;
  const run = await runSuite(suite({ 'test/a.test.js': source }), ['--test', ...HOOKS, ...REPORTER], { env });
  const { captures, burns } = run.tests;
  assert.ok(captures.cpu < 50 && captures.hooks < 50 && burns.overBudget, run.output);
  assertBlames(burns);
  assert.doesNotMatch(JSON.stringify([run.list, run.hooks]), /\(profiler\)/);
});

const canRerun = process.allowedNodeEnvironmentFlags.has('--test-rerun-failures');

test('a rerun erases no failure, and stores nothing of bodies that it skips', { skip: !canRerun }, async () => {
  const folder = suite({
    'test/a.test.js': `${HEAD} it('burns', () => { burn(150); }); it('flaky', () => { if (process.env.FAILS) throw 1; });`,
  });
  const attempt = (env) =>
    runSuite(folder, ['--test', '--test-rerun-failures=state.json', ...HOOKS, ...REPORTER], { env });
  for (const run of [await attempt(env), await attempt(env)])
    assert.deepEqual([run.status, run.tests.burns.overBudget], [1, true], run.output);
  const whole = await attempt({ FAILS: '1' });
  for (const skipped of [1, 2]) {
    const { status, list, output } = await attempt({});
    assert.deepEqual([status, list], [0, whole.list], output);
    assert.match(output, new RegExp(`${skipped} of 2 tests passed in an earlier attempt`));
  }
});
