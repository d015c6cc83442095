// A recording says what the program did, and leaves the program as it was.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { analyze, analyzeFile } = require('..');
const { byName } = require('./support/checks');
const { PACKAGE, SPIN, cpuprof, project } = require('./support/cli');
const { fromText } = require('./support/profiles');
const { runProgram } = require('./support/programs');

const RUN = ['run', '-n', '-o', 'out', 'node'];
const LOAD = `const profiler = require(${JSON.stringify(PACKAGE)});`;
const storedIn = (cwd, options) => analyzeFile(join(cwd, 'out/run-1'), { root: cwd, ...options });

test('the turns of the event loop cut a thread that is never idle', () => {
  const raw = fromText(Array(100).fill('onRead@node:internal/stream_base_commons:1:1 > render').join('\n'));
  const durations = (input) =>
    analyze(input)
      .longTasks({ threshold: 15 })
      .map(({ duration }) => duration);
  const first = raw.timeDeltas[0];
  const turned = { ...raw, x_cpuprof: { version: 2, turns: [first + 10_000, 0, 70_000, 0, 10_000, 0] } };
  assert.deepEqual([durations(raw), durations(turned)], [[100], [70]]);
  assert.match(analyze(raw).toText(), /Longest busy stretches/);
  assert.match(analyze(turned).toText(), /Longest blocks of the event loop/);
  assert.deepEqual(durations(analyze(turned).export('cpuprofile')), [70]);
});

test('a collection, a microtask or a lost stack does not cut a block, but another phase or a wait does', () => {
  const immediate = 'processImmediate@node:internal/timers:1:1 > work';
  const timer = 'processTimers@node:internal/timers:9:1 > work';
  const microtask = 'processTicksAndRejections@node:internal/process/task_queues:1:1 > work';
  /** The blocks of one turn that has 20 ms, the samples between, and 30 ms. */
  function blocks(before, between, after, waited = 0) {
    const raw = fromText([...Array(20).fill(before), ...between, ...Array(30).fill(after)].join('\n'));
    const turned = { ...raw, x_cpuprof: { version: 2, turns: [(50 + between.length) * 1000, waited] } };
    return analyze(turned, { gc: 'root', repairProgram: false })
      .longTasks({ threshold: 15 })
      .map(({ duration }) => duration);
  }
  for (const between of ['(garbage collector)', '(program)', microtask]) {
    for (const callback of [immediate, timer])
      assert.deepEqual(blocks(callback, [between], callback, 600), [51], between);
  }
  assert.deepEqual(blocks(immediate, ['(garbage collector)'], timer), [30, 21]);
  assert.deepEqual(blocks(timer, ['(program)'], microtask, 600), [30, 20]);
  assert.deepEqual(blocks(timer, ['(idle)'], timer, 600), [30, 20]);
  // libuv counts only the part of a wait after its last sample.
  assert.deepEqual(blocks(timer, Array(10).fill('(idle)'), microtask, 40), [30, 20]);
  assert.deepEqual(blocks(timer, Array(10).fill('(idle)'), microtask, 0), [60]);
  const strayThenWait = ['(program)', ...Array(16).fill(microtask), '(idle)', '(idle)'];
  assert.deepEqual(blocks(timer, strayThenWait, microtask, 600), [30, 20, 16]);
});

describe('in a process of its own', { concurrency: 2 }, () => {
  test('work that yields is cut at each turn', async () => {
    const cwd = project({
      'main.js': `${SPIN} let left = 20; (function step() { spin(5); if (--left) setImmediate(step); })();`,
    });
    await cpuprof(cwd, [...RUN, 'main.js']);
    const steps = storedIn(cwd)
      .longTasks({ threshold: 0 })
      .filter(({ functions }) => functions.some(({ name }) => name === 'spin'));
    assert.ok(steps.length >= 10, `${steps.length} pieces`);
  });

  test('mark, performance.mark and performance.measure reach `cpuprof run`', async () => {
    const cwd = project({
      'main.js': `${LOAD} performance.mark('a'); profiler.mark('b'); performance.measure('c', 'a');`,
    });
    await cpuprof(cwd, [...RUN, 'main.js']);
    const names = storedIn(cwd).marks.map(({ name }) => name);
    assert.deepEqual(names.sort(), ['a', 'b', 'c end', 'c start']);
  });

  test('coverage is the same with a recording as without', async () => {
    const coverage = async (call) => {
      const run = await runProgram(`${LOAD} const { sign } = require('./sign.js'); ${call}; sign(1);`, {
        env: { NODE_V8_COVERAGE: 'coverage' },
        files: { 'sign.js': 'exports.sign = (n) => { if (n > 0) return 1; return -1; }; exports.unused = () => 0;' },
      });
      const { result } = JSON.parse(fs.readFileSync(run.path(run.written[0])));
      return [run.stderr, result.find(({ url }) => url.endsWith('sign.js')).functions];
    };
    const nested = 'profiler.measure(() => profiler.measure(() => sign(1)))';
    assert.deepEqual(await coverage(nested), await coverage('sign(1)'));
  });

  test('a loop that an earlier recording warmed up keeps its name', async () => {
    const { stdout } = await runProgram(`${LOAD}
      function checksum() { let x = 0; for (let i = 0; i < 4e7; i++) x += Math.sqrt(i); return x; }
      function upload() { return checksum(); }
      profiler.measure(upload);
      console.log(profiler.measure(upload).profile.functions().find((row) => row.category === 'app').name);`);
    assert.equal(stdout, 'checksum\n');
  });

  test('load options apply to a stored run', async () => {
    const cwd = project({
      'main.js': `${SPIN} function churn() { for (let i = 0; i < 10; i++) { spin(3); gc(); } } churn();`,
    });
    await cpuprof(cwd, [...RUN, '--expose-gc', 'main.js']);
    const atTop = (profile) =>
      profile.topDown().children.find(({ name }) => name === '(garbage collector)')?.total ?? 0;
    const [onCallers, apart] = [storedIn(cwd), storedIn(cwd, { gc: 'root' })];
    assert.equal(atTop(apart), apart.summary().gc);
    assert.ok(atTop(onCallers) < atTop(apart));
    assert.ok(!storedIn(cwd, { repairProgram: false }).warnings.some(({ code }) => code === 'option-unused'));
  });
});

describe('TypeScript that is compiled in memory', { concurrency: 2 }, () => {
  const files = {
    'price.ts': `interface Order {\n${'  note?: string;\n'.repeat(8)}}\n\nexport function price(order: Order) {\n  spin(50);\n}\n`,
    'loader.js': `const { transformSync } = require(${JSON.stringify(require.resolve('esbuild'))});
      require.extensions['.ts'] = (module, sourcefile) => {
        const options = { loader: 'ts', format: 'cjs', sourcemap: 'inline', sourcefile, minifyWhitespace: true };
        module._compile(transformSync(require('fs').readFileSync(sourcefile, 'utf8'), options).code, sourcefile);
      };`,
    'main.js': `${SPIN} globalThis.spin = spin; require('./loader.js'); require('./price.ts').price({});`,
  };

  for (const flags of [[], ['--enable-source-maps']]) {
    test(`keeps its lines ${flags}`, async () => {
      const cwd = project(files);
      await cpuprof(cwd, [...RUN, ...flags, 'main.js']);
      const { file, line } = storedIn(cwd)
        .functions()
        .find(({ name }) => name === 'price');
      assert.deepEqual([file, line], [join(cwd, 'price.ts'), 12]);
    });
  }

  test('is warned of, and shows no source, in a file that has no map', async () => {
    const run = await runProgram(files['main.js'], { flags: ['--cpu-prof', '--cpu-prof-name=out'], files });
    const profile = analyzeFile(run.path('out'), { root: run.path('.') });
    assert.ok(byName(profile, 'total').price > 0);
    assert.match(profile.warnings.find(({ code }) => code === 'source-mismatch').message, /price\.ts/);
    assert.doesNotMatch((await cpuprof(run.path('.'), ['out', '--function', 'price'])).stdout, /interface|note/);
  });
});
