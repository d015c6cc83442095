// Small suites for the real test runners, in projects that have the package and the runner installed.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { dirname, join } = require('node:path');
const { PACKAGE, project, start } = require('./cli');

/** `burn` is on line 7. It reads the process's CPU clock seldom, so that nearly all samples fall in its own code. */
const WORK = `// Comments, which a transform may drop.
//
//
//

const spent = () => { const { user, system } = process.cpuUsage(); return (user + system) / 1000; };
function burn(ms) {
  let sum = 0;
  for (const end = spent() + ms; spent() < end; ) for (let i = 0; i < 1e6; i++) sum = (sum * 31 + i) % 1009;
  return sum;
}
`;
const BURN = { name: 'burn', file: 'src/work.js', line: 7 };
const BUDGET = 70;

/** For runners with `describe`, `it` and `beforeEach`. Only the first test is over the budget. */
const TESTS = `describe('cart', () => {
  it('burns', () => { burn(250); });
  it('sleeps', () => sleep(600));
  it('loads', () => { require('../src/heavy.js'); });
  it.skip('is skipped', () => {});
  describe('with a hook', () => {
    beforeEach(() => { burn(200); });
    it('is quick', () => {});
  });
});
`;
const REQUIRES = `const { burn } = require('../src/work.js');
const { setTimeout: sleep } = require('node:timers/promises');
`;

/** `packages` maps a name in the project to one among our own dependencies. */
function suite(files, packages = {}) {
  const folder = project({
    'package.json': '{ "name": "shop" }',
    'src/work.js': `${WORK}module.exports = { burn };\n`,
    'src/heavy.js': "require('./work.js').burn(200);\n",
    ...files,
  });
  const targets = Object.entries(packages).map(([name, own]) => [name, join(PACKAGE, 'node_modules', own)]);
  for (const [name, target] of [['cpuprof-native', PACKAGE], ...targets]) {
    fs.mkdirSync(dirname(join(folder, 'node_modules', name)), { recursive: true });
    fs.symlinkSync(target, join(folder, 'node_modules', name), 'junction');
  }
  return folder;
}

/** A preload. It gives the parts that an interrupted run left to the first process that loads it, as if pids repeated. */
const SAME_PID = `const fs = require('node:fs');
  if (!process.env.HAS_OLD_PID) {
    process.env.HAS_OLD_PID = '1';
    const old = 'cpuprof/' + fs.readdirSync('cpuprof').find((name) => name.startsWith('.parts-'));
    for (const name of fs.readdirSync(old)) fs.renameSync(old + '/' + name, old + '/0' + name);
    fs.renameSync(old, 'cpuprof/.parts-' + process.pid);
  }`;

const QUIET = { NO_COLOR: '1', FORCE_COLOR: undefined, GITHUB_STEP_SUMMARY: undefined };

/** Runs Node with these arguments. `tests` are those of `results`, by name. */
async function runSuite(folder, [bin, ...args], { env, results = 'cpuprof/results.json' } = {}) {
  const { status, stdout, stderr } = await start(folder, args, { bin, env: { ...QUIET, ...env } }).ended;
  const path = join(folder, results);
  const { tests: list = [], hooks = [] } = fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, 'utf8')) : {};
  return {
    status,
    stdout,
    output: stdout + stderr,
    list,
    hooks,
    tests: Object.fromEntries(list.map((it) => [it.name, it])),
  };
}

function assertBlames({ functions }, expected = BURN) {
  const [{ name, file, line }] = functions;
  assert.deepEqual({ name, file, line }, expected);
  assert.deepEqual(
    functions.filter(({ file }) => /jest|mocha|vitest|test_runner|lib\/reporters/.test(file)),
    [],
  );
}

/** What every runner must make of `TESTS`. */
function assertCart({ status, output, tests, hooks }, { file = 'test/cart.test.js', blamed = BURN } = {}) {
  assert.equal(status, 1, output);
  const cart = Object.values(tests).filter((it) => it.file === file);
  assert.deepEqual(
    cart.map((it) => [it.name, it.status, it.overBudget, it.overlapping]),
    [
      ['cart burns', 'passed', true, false],
      ['cart sleeps', 'passed', false, false],
      ['cart loads', 'passed', false, false],
      ['cart is skipped', 'skipped', false, false],
      ['cart with a hook is quick', 'passed', false, false],
    ],
    output,
  );
  const [burns, sleeps, loads, , quick] = cart;
  assertBlames(burns, blamed);
  assert.ok(burns.functions[0].self <= burns.cpu && burns.cpu <= burns.wall + 1);
  assert.ok(sleeps.wall > 500 && loads.loading > BUDGET && quick.hooks > BUDGET, JSON.stringify(cart));
  const hook = hooks.find(
    (it) => it.file === file && /^(cart with a hook |beforeEach$)/.test(it.name) && it.tests === 1,
  );
  assertBlames(hook, blamed);
  assert.ok(hook.cpu > BUDGET && hook.cpu <= quick.hooks, JSON.stringify(hook));
  assert.match(output, /Costliest hooks\n.*before ?each.*\n.* burn /i);
  assert.ok(sleeps.between > 0 && quick.between < BUDGET, JSON.stringify(cart));
  const message = `Over budget \\(1\\)\\n.*cart burns.*budget of ${BUDGET}.00ms.*\\n.* burn +${blamed.file}:${blamed.line}\\n`;
  assert.match(output, new RegExp(message));
  assert.doesNotMatch(output, /cpuprof: warning/);
}

module.exports = { BUDGET, BURN, QUIET, REQUIRES, SAME_PID, TESTS, WORK, assertBlames, assertCart, runSuite, suite };
