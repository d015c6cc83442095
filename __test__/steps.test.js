const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyzeFile } = require('..');
const { cpuprof, project } = require('./support/cli');

/** A call with `n` takes n + 1 steps. */
const counter = (name) => `function ${name}(n) { let sum = 0; for (let i = 0; i < n; i++) sum += i; return sum; }\n`;

const RANDOM = "Math.random() * require('node:vm').runInContext('Math.random()', require('node:vm').createContext())";

async function count(folder, name, ...args) {
  const run = await cpuprof(folder, ['run', '--steps', '-n', '-o', name, '--', process.execPath, ...args]);
  assert.equal(run.status, 0, run.stderr);
  return run;
}

test('run --steps counts every thread, however it ends, and shows no time', async () => {
  const folder = project({
    'scan.js': `${counter('scan')}module.exports = scan;`,
    'main.js': `const { Worker } = require('node:worker_threads');
      require('./scan.js')(1e6);
      const ended = new Worker('./worker.js').on('message', () => ended.terminate());
      const left = new Worker('./worker.js').on('message', () => left.unref());
      require('node:child_process').execFileSync(process.execPath, ['-e', 'require("./scan.js")(30); process.exit()']);`,
    'worker.js': `require('./scan.js')(2000);
      require('node:worker_threads').parentPort.postMessage(1);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`,
  });
  const { stdout } = await count(folder, 'out', 'main.js');
  assert.match(stdout, /1004034 .* scan +scan\.js:1\n/);
  assert.doesNotMatch(stdout, /\dms|Warning|node:|lib\/steps/);
  const run = join(folder, 'out/run-1');
  const profile = analyzeFile(join(run, fs.readdirSync(run).sort()[0]), { root: folder });
  assert.deepEqual([profile.metric, profile.unit, profile.functions()[0].self], ['steps', 'none', 1_000_001]);
});

test('one run a side gives a verdict, which renames, moves and random numbers do not touch', async () => {
  const main = (call, extra) => `${call}(1e6); ${counter('grows')}grows(${extra} + Math.floor(${RANDOM} * 1e5));`;
  const folder = project({ 'main.js': counter('scan') + main('scan', 0) });
  const compare = async (head) => {
    const { status, stdout } = await cpuprof(folder, ['compare', '--base', 'base', '--head', head, '--json']);
    return { status, ...JSON.parse(stdout) };
  };
  await count(folder, 'base', 'main.js');
  const moved = `// It has moved.\n\n${counter('renamed')}`;
  fs.writeFileSync(join(folder, 'main.js'), moved + main('renamed', 0));
  await count(folder, 'same', 'main.js');
  const same = await compare('same');
  assert.deepEqual([same.status, same.verdict, same.total.delta], [0, 'unchanged', 0]);
  assert.ok(same.functions.every(({ delta }) => delta === 0));

  fs.writeFileSync(join(folder, 'main.js'), moved + main('renamed', 1e5));
  await count(folder, 'more', 'main.js');
  const { status, verdict, functions } = await compare('more');
  const blamed = functions.filter((it) => it.verdict === 'regression').map(({ name, delta }) => [name, delta]);
  assert.deepEqual([status, verdict, blamed], [1, 'regression', [['grows', 1e5]]]);
});

const NO_SIGNALS = { skip: process.platform === 'win32' };

test('a child that is stopped at work is counted, and one that is lost stops the comparison', NO_SIGNALS, async () => {
  const folder = project({
    'main.js': `const child = require('node:child_process').spawn(process.execPath, ['child.js']);
      child.stdout.once('data', () => child.kill(process.argv[2]));`,
    'child.js': `${counter('scan')}scan(5000); require('node:fs').writeSync(1, 'ready');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100); setInterval(() => {}, 1e6);`,
  });
  assert.match((await count(folder, 'whole', 'main.js', 'SIGTERM')).stdout, /5001 .* scan /);
  await count(folder, 'part', 'main.js', 'SIGKILL');
  const { status, stderr } = await cpuprof(folder, ['compare', '--base', 'whole', '--head', 'part']);
  assert.equal(status, 2);
  assert.match(stderr, /lacks some of its steps: no recording from child\.js/);
});

test("run --steps is refused beside V8's coverage", async () => {
  const folder = project({
    'covers.js': `const session = new (require('node:inspector').Session)();
      session.connect();
      session.post('Profiler.enable');
      session.post('Profiler.startPreciseCoverage');`,
  });
  for (const [command, env, rival] of [
    [['node', 'covers.js'], {}, /v8 coverage provider/],
    [['npx', 'c8', 'node'], {}, /beside c8/],
    [['node', '--test', '--experimental-test-coverage'], {}, /beside --experimental-test-coverage/],
    [['node', '-e', '0'], { NODE_V8_COVERAGE: 'coverage' }, /beside NODE_V8_COVERAGE/],
  ]) {
    const { status, stderr } = await cpuprof(folder, ['run', '--steps', '-n', '--', ...command], { env });
    assert.equal(status, 2, stderr);
    assert.match(stderr, rival);
  }
});

test('a stored run of steps opens', () => {
  const profile = analyzeFile(join(__dirname, 'fixtures/stored/3/steps.cpuprofile'));
  const [{ name, self }] = profile.functions();
  assert.deepEqual([profile.metric, name, self, profile.warnings], ['steps', 'scan', 1001, []]);
});
