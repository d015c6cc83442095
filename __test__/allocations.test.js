const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeFile, attach, measure, profile } = require('..');
const { PACKAGE, cpuprof, project } = require('./support/cli');
const { runSuite, suite } = require('./support/suites');
const { startTarget } = require('./support/targets');

/** An array of 1,000 doubles, with its two headers. */
const ARRAY = 8048;
const WORK = `const source = Array.from({ length: 1000 }, (_, i) => i + 0.5); const kept = []; let last;
  function churn(count) { for (let i = 0; i < count; i++) last = source.slice(); }
  function leak(count) { for (let i = 0; i < count; i++) kept.push(source.slice()); }
  globalThis.holder = () => [kept, last];\n`;
const { churn, leak } = new Function(`${WORK}return { churn, leak };`)();
// At this interval an array is nearly always sampled, so the figures hardly vary.
const FINE = { allocations: { interval: 2048 } };

const bytesOf = (of, name) => of.functions().find((it) => it.name === name)?.total ?? 0;
const assertNear = (bytes, arrays) => assert.ok(Math.abs(bytes / (arrays * ARRAY) - 1) < 0.1, `${bytes} bytes`);

test('one run names who churns and who keeps', () => {
  const recording = measure(() => [churn(10_000), leak(1000)], FINE);
  const { allocations, retained } = recording;
  assert.deepEqual(recording.profile.metrics, ['time', 'cpu', 'allocated', 'retained']);
  assert.deepEqual([allocations.functions()[0].name, retained.functions()[0].name], ['churn', 'leak']);
  assertNear(bytesOf(allocations, 'churn'), 10_000);
  assertNear(retained.summary().total, 1000);
  assert.match(recording.profile.toText(), /GC .*\n(.* waiting for a core\.\n)?\nAllocators .*\n.*\n.* churn/);
  // The allocators are those of the whole recording, so a part of it must not list them.
  assert.doesNotMatch(recording.profile.filter({ focus: 'leak' }).toText(), /Allocators/);

  for (const format of ['cpuprofile', 'jsonxl']) {
    const again = analyze(recording.profile.export(format), { metric: 'retained' });
    assert.equal(again.summary().total, retained.summary().total);
  }
  assert.equal(analyze(allocations.export('heapprofile')).metric, 'allocated');
});

test('what was promoted and then dropped is allocated, and not retained', () => {
  function hoard() {
    const source = Array.from({ length: 1000 }, (_, index) => index + 0.5);
    const arrays = [];
    for (let index = 0; index < 8000; index++) arrays.push(source.slice());
    return arrays.length;
  }
  const { allocations, retained } = measure(hoard, FINE);
  assertNear(bytesOf(allocations, 'hoard'), 8000);
  assert.ok(bytesOf(retained, 'hoard') < 100 * ARRAY);
});

test('captures that overlap each count their own stretch', () => {
  const first = profile('first', FINE);
  leak(500);
  const second = profile('second', FINE);
  leak(1000);
  const early = first.profileEnd();
  leak(2000);
  const late = second.profileEnd();
  for (const metric of ['allocations', 'retained']) {
    assertNear(bytesOf(early[metric], 'leak'), 1500);
    assertNear(bytesOf(late[metric], 'leak'), 3000);
  }
});

test('without the option there are none, and a bad one is refused', () => {
  const { allocations, retained } = measure(() => {});
  assert.deepEqual([allocations, retained], [null, null]);
  for (const allocations of [1, 'yes', { interval: 0 }, { interval: 1e12 }, { every: 4096 }]) {
    assert.throws(() => measure(() => {}, { allocations }), { code: 'CPUPROF_INVALID_ARGUMENT' });
  }
});

test('a high GC share without allocations prints the command that records them', () => {
  const textOf = (gc) => {
    const frame = (id, functionName, children) => ({ id, callFrame: { functionName, url: '' }, children });
    const nodes = [frame(1, '(root)', [2, 3]), frame(2, 'work'), frame(3, '(garbage collector)')];
    const samples = Array.from({ length: 100 }, (_, index) => (index < 100 - gc ? 2 : 3));
    return analyze({ nodes, samples, timeDeltas: samples.map(() => 1000), startTime: 0, endTime: 101_000 }).toText();
  };
  assert.match(textOf(15), /cpuprof run --allocations/);
  assert.doesNotMatch(textOf(5), /--allocations/);
});

test("other users of V8's heap profiler are told of", () => {
  const run = (flags, body) => {
    const source = `const { allocations } = require(${JSON.stringify(PACKAGE)}).measure(() => { ${body} }, { allocations: true });
      console.log(allocations?.warnings.map((it) => it.code).join());`;
    return spawnSync(process.execPath, [...flags, '-e', source], { cwd: project(), encoding: 'utf8' });
  };
  const taken = run(['--heap-prof'], '');
  assert.match(taken.stderr, /allocations are not recorded: another tool/);
  assert.equal(taken.stdout, 'undefined\n');
  const stop = "const it = new (require('inspector').Session)(); it.connect(); it.post('HeapProfiler.stopSampling');";
  assert.match(run([], stop).stdout, /allocations-interrupted/);
});

test('run records workers too, also one that is terminated', async () => {
  const folder = project({
    'main.js': `${WORK}const { Worker } = require('node:worker_threads'); churn(10000);
      const worker = new Worker('./worker.js').on('message', () => worker.terminate());`,
    'worker.js': `${WORK}leak(8000); setInterval(() => {}, 1000); require('node:worker_threads').parentPort.postMessage(0);`,
  });
  const { stdout } = await cpuprof(folder, ['run', '--allocations', '-n', '-o', 'out', '--', 'node', 'main.js']);
  assert.match(stdout, /Allocators[\s\S]*cpuprof out\/run-1 --metric allocated/);
  const [allocated, retained] = ['allocated', 'retained'].map((metric) => analyzeFile(join(folder, 'out'), { metric }));
  assertNear(bytesOf(allocated.thread(0), 'churn'), 10_000);
  assertNear(bytesOf(retained.thread(1), 'leak'), 8000);
});

test('stored allocations are source-mapped', async () => {
  const folder = project({ 'src/shop.ts': `type Unused = 1;\n\n${WORK}leak(2000);` });
  const build = { absWorkingDir: folder, entryPoints: ['src/shop.ts'], outfile: 'app.js', bundle: true };
  require('esbuild').buildSync({ ...build, minify: true, sourcemap: true });
  const args = ['run', '--metric', 'retained', '--json', '-n', '-o', 'out', '--', 'node', 'app.js'];
  const { stdout } = await cpuprof(folder, args);
  fs.rmSync(join(folder, 'app.js.map'));
  const stored = analyzeFile(join(folder, 'out'), { metric: 'retained', root: folder });
  for (const [{ name, file, line }] of [JSON.parse(stdout).functions, stored.functions()]) {
    assert.deepEqual([name, file.slice(-11), line], ['leak', 'src/shop.ts', 5]);
  }
});

test('attach records either metric', { skip: process.platform !== 'linux' }, async (t) => {
  const target = await startTarget(t, `${WORK}setInterval(() => { churn(200); leak(10); }, 5);`);
  const firstOf = async (metric) => (await attach(target.pid, { duration: 500, metric })).functions()[0].name;
  assert.equal(await firstOf('allocated'), 'churn');
  assert.equal(await firstOf('retained'), 'leak');
});

const OPTIONS = { ...FINE, allocationBudget: 2000 * ARRAY };
const TESTS = `${WORK}beforeEach(() => { churn(3000); });
  it('light', () => { churn(1000); }); it('heavy', () => { churn(5000); });`;
const RUNNERS = {
  jest: {
    files: {
      'a.test.js': TESTS,
      'jest.config.json': JSON.stringify({ reporters: [['cpuprof-native/jest', OPTIONS]], watchman: false }),
    },
    command: ['node_modules/jest/bin/jest.js', '--no-cache'],
  },
  vitest: {
    files: {
      'a.test.js': `import { beforeEach, it } from 'vitest'; ${TESTS}`,
      'vitest.config.mjs': `export default ${JSON.stringify({ cacheDir: '.cache', test: { reporters: [['cpuprof-native/vitest', OPTIONS]] } })};`,
    },
    command: ['node_modules/vitest/vitest.mjs', 'run'],
  },
  mocha: {
    files: {
      'test/a.js': TESTS,
      '.mocharc.json': JSON.stringify({
        timeout: 50_000,
        reporter: require.resolve('cpuprof-native/mocha'),
        'reporter-option': ['allocations={"interval":2048}', `allocationBudget=${OPTIONS.allocationBudget}`],
      }),
    },
    command: ['node_modules/mocha/bin/mocha.js'],
  },
  'node:test': {
    files: { 'a.test.js': `const { beforeEach, it } = require('node:test'); ${TESTS}` },
    command: ['--test', '--import=cpuprof-native/node-test/hooks', '--test-reporter=cpuprof-native/node-test'],
    env: { CPUPROF_ALLOCATIONS: '{"interval":2048}', CPUPROF_ALLOCATION_BUDGET: String(OPTIONS.allocationBudget) },
  },
};

for (const [runner, { files, command, env }] of Object.entries(RUNNERS)) {
  test(`${runner} gives the bytes of each body, and enforces their budget`, async () => {
    const folder = suite(files, { jest: 'jest', vitest: 'vitest', mocha: 'mocha' });
    const { status, output, tests } = await runSuite(folder, command, { env });
    assert.match(output, /Over budget \(1\)\n.*heavy.*over its budget of 15\.35 MB/);
    assertNear(tests.light.allocated, 1000);
    assertNear(tests.heavy.allocated, 5000);
    assert.deepEqual([status, tests.light.overBudget, tests.heavy.overBudget], [1, false, true]);
  });
}
