// Budgets and baselines, on CPU times that are given and not measured, and then through each runner.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { native } = require('../lib/addon.js');
const { reporterOptions } = require('../lib/reporters/options.js');
const { TestRun } = require('../lib/reporters/test-run.js');
const { project } = require('./support/cli');
const { REQUIRES, runSuite, suite } = require('./support/suites');

delete process.env.GITHUB_STEP_SUMMARY;

const EMPTY_PROFILE = JSON.stringify({
  nodes: [{ id: 1, callFrame: { functionName: '(root)', scriptId: '0', url: '', lineNumber: -1, columnNumber: -1 } }],
  startTime: 0,
  endTime: 1,
  samples: [1],
  timeDeltas: [0],
});

const resultsOf = (times) => {
  const tests = Object.entries(times).map(([name, cpu]) => ({ file: 'a.js', name, status: 'passed', wall: cpu, cpu }));
  return JSON.stringify({ version: 1, tests });
};

/** `times` and `before` have each test's CPU time by its name. */
function judged(times, options, before, root = project(before && { 'before.json': resultsOf(before) })) {
  const file = join(root, 'a.js');
  const run = new TestRun(reporterOptions({ baseline: before && 'before.json', ...options }), { root, color: false });
  const tests = Object.values(times).map((ms, at) => ({
    hooks: 0,
    spans: [{ from: (at + 1) * 1e7, to: (at + 1) * 1e7 + ms * 1000, cpu: ms * 1000 }],
  }));
  const timetable = JSON.stringify({ runner: 'mocha', ownFolder: '/none', tests });
  const packed = native((addon) =>
    new addon.NativeMeasuredFile(addon.loadBytes(Buffer.from(EMPTY_PROFILE), '{}'), timetable).pack('{}'),
  );
  run.addParts([{ file, keys: Object.keys(times), packed }]);
  for (const name of Object.keys(times)) run.addTest({ file, name, status: 'passed' });
  const { text, failure } = run.finish();
  const named = (pattern) => Array.from(text.matchAll(pattern), ([, name]) => name);
  return {
    root,
    text,
    failure,
    over: named(/s {2}(.+) {2}a.js {2}\(over/g),
    grown: named(/s {2}(.+) {2}a.js {2}\(was/g),
  };
}

test('a key of budgets matches the test that it names literally, and as a pattern', () => {
  const times = { 'dedupe (big)': 43, 'dedupe big': 42, 'parses c++ [': 41, other: 40 };
  const { over, failure, text } = judged(times, { budgets: { 'dedupe (big)': 10, 'c++ [': 10 } });
  assert.deepEqual(over, ['dedupe (big)', 'dedupe big', 'parses c++ [']);
  assert.match(failure, /over its CPU budget/);
  assert.doesNotMatch(text, /warning/);
});

test('a key of budgets that guards no test is reported', () => {
  const { text, failure } = judged({ sorts: 5 }, { budgets: { sort: 10, sorts: 1, 'gone (': 1 } });
  assert.match(text, /warning: the budgets key "sorts" matches only tests that an earlier key has taken/);
  assert.match(text, /warning: the budgets key "gone \(" matches no test of this run/);
  assert.deepEqual([failure, text.match(/warning/g).length], [undefined, 2]);
});

/** 200 tests of 1 to 200 ms, each off by a factor of up to `noise` squared, though seldom by that much. */
function noisy(seed, noise) {
  let state = seed;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647 - 0.5;
  };
  const off = () => noise ** (random() + random() + random() + random());
  return Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`test ${at}`, 200 ** (at / 199) * off()]));
}

test('growth that a steady suite lists is noise in an unsteady one', () => {
  const grown = (noise, factor) =>
    judged({ ...noisy(1, noise), slower: 100 * factor }, {}, { ...noisy(2, noise), slower: 100 }).grown;
  assert.deepEqual([grown(1.05, 1.8), grown(1.5, 1.8), grown(1.5, 5)], [['slower'], [], ['slower']]);
});

test('unchanged runs list nothing', () => {
  for (let seed = 1; seed <= 20; seed++) assert.deepEqual(judged(noisy(seed, 1.5), {}, noisy(seed + 1, 1.5)).grown, []);
  assert.deepEqual(judged({ a: 133, b: 17 }, {}, { a: 87, b: 2 }).grown, []);
});

test('maxGrowth fails what has grown that much beyond the noise, and names it whatever top is', () => {
  const [times, before] = [
    { much: 310, exactly: 300, less: 2000, tiny: 9 },
    { much: 10, exactly: 100, less: 1000, tiny: 1 },
  ];
  const { failure, grown, text } = judged(times, { maxGrowth: 3, top: 1 }, before);
  assert.match(failure, /maxGrowth/);
  assert.deepEqual(grown, ['much', 'exactly']);
  assert.match(text, /since the baseline \(3\)\n.*was 10.00ms; over the maxGrowth of 3/);
  for (const options of [{}, { maxGrowth: 32 }]) assert.equal(judged(times, options, before).failure, undefined);
});

test('a suite that is slower as a whole does not pass for noise', () => {
  const slower = Object.fromEntries(Object.entries(noisy(1, 1.05)).map(([name, ms]) => [name, ms * 3]));
  assert.match(judged(slower, { maxGrowth: 2 }, noisy(2, 1.05)).failure, /maxGrowth/);
});

test('maxGrowth with nothing to compare fails, and a baseline alone only warns', () => {
  for (const [baseline, before] of [[], ['gone.json'], ['.'], ['before.json', { renamed: 5 }]]) {
    const { text, failure } = judged({ sorts: 5 }, { maxGrowth: 2, baseline }, before);
    assert.match(text, /error: maxGrowth guards nothing: .* run without maxGrowth/);
    assert.match(failure, /guards nothing/);
  }
  const { text, failure } = judged({ sorts: 5 }, { baseline: 'gone.json' });
  assert.deepEqual([failure, /warning: the baseline was not read/.test(text)], [undefined, true]);
});

test('a failing run leaves a baseline in its own folder as it was', () => {
  for (const baseline of ['cpuprof', 'cpuprof/results.json']) {
    const { root } = judged({ sorts: 50 }, {});
    const stored = (name) => JSON.parse(fs.readFileSync(join(root, 'cpuprof', name), 'utf8')).tests[0].cpu;
    const again = (sorts) => judged({ sorts }, { baseline, maxGrowth: 2 }, undefined, root).failure;
    assert.ok(again(500) && again(500));
    assert.deepEqual([stored('results.json'), stored('rejected.json')], [50, 500]);
    assert.deepEqual([again(51), stored('results.json')], [undefined, 51]);
  }
});

const OPTIONS = { baseline: 'before.json', maxGrowth: 2 };
const reporters = (runner) => ['default', [`cpuprof-native/${runner}`, OPTIONS]];

for (const [runner, args, env] of [
  ['jest', ['node_modules/jest/bin/jest.js', '--config=jest.json']],
  ['vitest', ['node_modules/vitest/vitest.mjs', 'run', '--globals']],
  [
    'mocha',
    [
      'node_modules/mocha/bin/mocha.js',
      '--timeout=50000',
      `--reporter=${require.resolve('cpuprof-native/mocha')}`,
      '--reporter-option=baseline=before.json,maxGrowth=2',
    ],
  ],
  [
    'node:test',
    ['--test', '--import', 'cpuprof-native/node-test/hooks', '--test-reporter', 'cpuprof-native/node-test'],
    { CPUPROF_BASELINE: 'before.json', CPUPROF_MAX_GROWTH: '2' },
  ],
]) {
  test(`maxGrowth fails a run of ${runner}`, async () => {
    const jest = { reporters: reporters('jest'), cacheDirectory: '.cache', watchman: false, testTimeout: 50_000 };
    const vitest = { cacheDir: '.cache', test: { reporters: reporters('vitest'), testTimeout: 50_000 } };
    const files = {
      'test/a.test.js': `${REQUIRES} (globalThis.it ?? require('node:test').it)('burns', () => { burn(150); });`,
      'jest.json': JSON.stringify(jest),
      'vitest.config.mjs': `export default ${JSON.stringify(vitest)};`,
    };
    const folder = suite(files, { jest: 'jest', vitest: 'vitest', mocha: 'mocha' });
    fs.writeFileSync(join(folder, 'before.json'), resultsOf({ burns: 5 }).replace('a.js', 'test/a.test.js'));
    const { status, output, tests } = await runSuite(folder, args, { env });
    assert.deepEqual([status, tests.burns?.status], [1, 'passed'], output);
    assert.match(output, /burns .*was 5.00ms; over the maxGrowth of 2/);
  });
}

test('the time of an inlined function is stored as its own, by the lines that V8 kept', () => {
  const root = project({
    'lib.js': 'function parse(text) {\n  return lex(text);\n}\nfunction lex(text) {\n  return count(text);\n}\n',
    'count.js': `${'\n'.repeat(9)}function count(text) {\n  for (const _ of text);\n}\n`,
  });
  const node = (id, functionName, file, lineNumber, more) => {
    const url = file ? join(root, file) : '';
    const columnNumber = `function ${functionName}`.length;
    return { id, callFrame: { functionName, scriptId: '1', url, lineNumber, columnNumber }, ...more };
  };
  // Line 2 is its own, 11 is that of `count`, and no function that it calls has 40.
  const positionTicks = Object.entries({ 2: 2, 11: 7, 40: 1 }).map(([line, ticks]) => ({ line: Number(line), ticks }));
  const nodes = [
    node(1, '(root)', '', -1, { children: [2] }),
    node(2, 'parse', 'lib.js', 0, { children: [3], positionTicks }),
    node(3, 'lex', 'lib.js', 3, { children: [4] }),
    node(4, 'count', 'count.js', 9),
  ];
  const samples = [4, ...Array(10).fill(2)];
  const timeDeltas = samples.map((_, at) => (at > 0 ? 1000 : 0));
  const recording = JSON.stringify({ nodes, startTime: 0, endTime: 11_000, samples, timeDeltas });
  const tests = [{ spans: [{ from: 0, to: 11_000, cpu: 11_000 }] }];
  const timetable = JSON.stringify({ runner: 'mocha', ownFolder: '/none', tests });
  const packed = native((addon) =>
    new addon.NativeMeasuredFile(addon.loadBytes(Buffer.from(recording), '{}'), timetable).pack('{}'),
  );
  const [run, file] = [new TestRun(reporterOptions({}), { root, color: false }), join(root, 'a.js')];
  run.addParts([{ file, keys: ['parses'], packed }]);
  run.addTest({ file, name: 'parses', status: 'passed' });
  run.finish();
  const results = JSON.parse(fs.readFileSync(join(root, 'cpuprof/results.json'), 'utf8'));
  const costs = results.tests[0].costs.map(([at, cost]) => [results.functions[at].name, cost]);
  assert.deepEqual(Object.fromEntries(costs), { parse: 3, count: 8 });
});
