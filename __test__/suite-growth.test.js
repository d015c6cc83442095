// The verdict on a whole suite, from two results.json files with given figures.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { gzipSync } = require('node:zlib');
const { cpuprof, project } = require('./support/cli');

const NAMES = ['scan', 'emit', 'buildTable', 'table'];
const FUNCTIONS = NAMES.map((name, at) => ({ file: 'lib.js', line: 10 * at + 1, column: 1, name, caller: 'parse' }));

/** 300 tests, in each of which the functions take `costs`. The machine slows them and the runner by `slowness`. */
function run(costs, { slowness = 1, runner = slowness, steps = false, edit = () => {} } = {}) {
  const tests = Array.from({ length: 300 }, (_, at) => {
    const own = Object.entries(costs).map(([name, cost]) => [NAMES.indexOf(name), cost * slowness]);
    const sum = own.reduce((all, [, cost]) => all + cost, 0);
    const figures = steps ? { wall: 0, cpu: 0, steps: sum } : { wall: sum, cpu: sum, between: 0.1 * runner };
    return { file: 'a.js', name: `test ${at}`, status: 'passed', ...figures, costs: own };
  });
  edit(tests);
  return JSON.stringify({ version: 1, commit: 'abcdef0123', tests, functions: FUNCTIONS });
}

const compare = (base, head, ...flags) =>
  cpuprof(project({ base, head }), ['compare', '--base', 'base', '--head', 'head', '--threshold=10%', ...flags]);
const judged = async (base, head) => JSON.parse((await compare(base, head, '--json')).stdout);

const USUAL = { scan: 0.6, emit: 0.4 };
const GROWN = { ...USUAL, buildTable: 0.3 };

test('growth that is spread over small tests is a regression, and names its function', async () => {
  const { status, stdout } = await compare(run(USUAL), run(GROWN));
  assert.equal(status, 1);
  assert.match(stdout, /^Regression: suite 300.00ms → 390.00ms, \+30%; over the maxGrowth of 1.1\n/);
  assert.match(stdout, /\n +\+90.00ms {2}buildTable {2}lib.js:21 {2}\(called from parse, in 300 tests\)\nCompared/);
});

test('a passing run says what it compared and could have seen', async () => {
  const { status, stdout } = await compare(run(USUAL), run(USUAL, { edit: (tests) => (tests[7].name = 'new') }));
  assert.equal(status, 0);
  assert.match(stdout, /^Unchanged.*\nCompared 299 of 300 tests with abcdef0, .* would show is 8\.\d%\.\n$/);
});

for (const [what, head, verdict] of [
  ['a slower machine', run(USUAL, { slowness: 2.2 }), 'unchanged'],
  ['a faster machine', run(USUAL, { slowness: 0.6 }), 'unchanged'],
  ['growth on a slower machine', run(GROWN, { slowness: 1.4 }), 'regression'],
  ['growth that a faster machine hides', run(GROWN, { slowness: 0.7 }), 'regression'],
  ['growth beside a runner that alone got slower', run(GROWN, { runner: 2 }), 'regression'],
  ['growth of all functions alike', run({ scan: 0.78, emit: 0.52 }), 'regression'],
  ['a runner that alone got faster', run(USUAL, { runner: 0.6 }), 'unchanged'],
  ['time that inlining moved, on a slower machine', run({ scan: 0.2, emit: 0.8 }, { slowness: 1.4 }), 'unchanged'],
  ['most of the code made faster', run({ scan: 0.2, emit: 0.4 }), 'improvement'],
  ['one compilation', run(USUAL, { edit: (tests) => (tests[9].cpu += 14) }), 'unchanged'],
]) {
  test(`${what} is ${verdict}`, async () => assert.equal((await judged(run(USUAL), head)).verdict, verdict));
}

test('a runner that got slower does not hide a culprit when the old code was sampled a little less', async () => {
  const head = run({ scan: 0.75, buildTable: 1 }, { runner: 1.44 });
  assert.ok((await judged(run({ scan: 1 }), head)).growth > 1.7);
});

/** As `run`, but as a suite of 45 ms is sampled: `samples` says in how many tests each function was seen once. */
function sparse(samples, cpu, runner = 1) {
  const seen = Object.entries(samples).flatMap(([name, count]) => Array(count).fill([[NAMES.indexOf(name), 1]]));
  const edit = (tests) => tests.forEach((it, at) => void Object.assign(it, { costs: seen[at] ?? [] }));
  return run({ scan: cpu / 300 }, { runner, edit });
}
const edited = (text, edit) => {
  const results = JSON.parse(text);
  results.functions.forEach(edit);
  return JSON.stringify(results);
};
const SPARSE = { scan: 25, emit: 20 };

test("in a short suite, a culprit's share of the samples corrects a runner that slowed with it", async () => {
  const { verdict, functions } = await judged(sparse(SPARSE, 45), sparse({ ...SPARSE, buildTable: 13 }, 58, 1.35));
  assert.deepEqual([verdict, functions[0].name], ['regression', 'buildTable']);
  assert.equal((await judged(sparse(SPARSE, 45), sparse({ scan: 35, emit: 23 }, 58, 1.35))).verdict, 'unchanged');
});

test('a new function is named before the caller into which it was partly inlined', async () => {
  const head = edited(sparse({ ...SPARSE, table: 5, buildTable: 4 }, 52), (it) => {
    if (it.name === 'buildTable') it.caller = 'table';
  });
  const { verdict, functions } = await judged(sparse(SPARSE, 45), head);
  assert.deepEqual([verdict, ...functions.map((it) => it.name)], ['regression', 'buildTable', 'table']);
});

test('a function that moved to another file is known by its name, whatever its few samples say', async () => {
  const head = edited(sparse({ scan: 18, emit: 27, buildTable: 13 }, 58), (it) =>
    Object.assign(it, { file: 'new.js' }),
  );
  const { functions } = await judged(sparse(SPARSE, 45), head);
  assert.deepEqual(
    functions.map((it) => `${it.name} ${Math.round(it.base)}`),
    ['buildTable 0', 'emit 20'],
  );
});

test('a maxGrowth that the noise cannot support is said to be so', async () => {
  const few = { edit: (tests) => tests.splice(2) };
  const { status, stdout } = await compare(run({ scan: 100 }, few), run({ scan: 160 }, few));
  assert.equal(status, 0);
  assert.match(stdout, /^Inconclusive[\s\S]*does not support a maxGrowth of 1.1\./);
});

test("a beforeAll that moves to the next test is no growth, and a hook's growth is", async () => {
  const setUp = (tests) => Object.assign(tests[0], { hookSteps: 1e6 });
  const steps = (edit) => run({ scan: 100 }, { steps: true, edit });
  const withoutFirst = steps((tests) => tests.shift() && setUp(tests));
  assert.equal((await judged(steps(setUp), withoutFirst)).verdict, 'unchanged');
  assert.equal((await judged(steps(), steps(setUp))).verdict, 'regression');
});

test('steps are judged exactly, and a renamed function is not blamed', async () => {
  const steps = (costs) => run(costs, { steps: true });
  const base = steps({ scan: 500, table: 500 });
  assert.equal((await judged(base, steps({ scan: 599, buildTable: 500 }))).verdict, 'unchanged');
  const { verdict, functions } = await judged(base, steps({ scan: 601, buildTable: 500 }));
  assert.deepEqual(
    [verdict, functions.map(({ name, head, base }) => [name, head - base])],
    ['regression', [['scan', 30_300]]],
  );
  assert.match((await compare(run(USUAL), base)).stderr, /the baseline has no steps/);
});

/** Its sixth test varies. `code` is the checksum of the library. */
function varying(steps, draws, code = 1) {
  const edit = (tests) => Object.assign(tests[5], { steps, varies: true, draws, costs: [[0, steps]] });
  return JSON.stringify({ ...JSON.parse(run({ scan: 10 }, { steps: true, edit })), files: { 'lib.js': code } });
}

test('a test whose steps vary is named and not judged while its code is the same', async () => {
  const { status, stdout } = await compare(varying(1e4, { count: 1 }), varying(1e6, { count: 1 }));
  assert.equal(status, 0);
  assert.match(stdout, /Compared 299 of 300[\s\S]*Not judged.*\n +1000000 {2}test 5 /);
});

for (const [what, base, head, verdict] of [
  ['tripled', [1e4, { count: 5 }], [3e4, { count: 5 }], 'regression'],
  ['grew by half', [1e4, { count: 5 }], [1.5e4, { count: 5 }], 'unchanged'],
  ['took a few more steps', [10, { count: 1 }], [900, { count: 1 }], 'unchanged'],
  ['polled more often', [1e4, { count: 2 }], [1e6, { count: 200 }], 'unchanged'],
  ['polled more often, at a higher cost', [1e4, { count: 20 }], [1e5, { count: 40 }], 'regression'],
  ['had not had to poll before', [7, { count: 3 }], [27_040, { count: 3005 }], 'unchanged'],
  ['drew its size', [1e4, { count: 1, open: true }], [5e5, { count: 1, open: true }], 'unchanged'],
  ['was the first to import a module', [1e4, { count: 1 }], [1e7, undefined], 'unchanged'],
]) {
  test(`after a change, a varying test that ${what} is ${verdict}`, async () =>
    assert.equal((await judged(varying(...base), varying(...head, 2))).verdict, verdict));
}

test('reads results as they are saved, and refuses one beside a profile', async () => {
  const saved = `\uFEFF${JSON.stringify(JSON.parse(run(USUAL)), null, 2).replaceAll('\n', '\r\n')}`;
  assert.deepEqual(await judged(gzipSync(saved), run(GROWN)), await judged(run(USUAL), run(GROWN)));
  const { status, stderr } = await compare(run(USUAL), 'main;parse 3\n');
  assert.deepEqual([status, /head: it is not a results.json/.test(stderr)], [2, true], stderr);
});
