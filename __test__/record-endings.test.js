// Threads and processes that end without an `exit` event still hand in their recording.

const assert = require('node:assert/strict');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { analyzeFile } = require('..');
const { byName } = require('./support/checks');
const { SPIN, cpuprof, project, start } = require('./support/cli');
const { runProgram } = require('./support/programs');

const RUN = ['run', '-n', '-o', 'out', 'node', 'main.js'];
const THREADS = "const { Worker, parentPort } = require('worker_threads');";
const JOB = `${SPIN} ${THREADS} function resize() { spin(50); } resize(); parentPort.postMessage(0);`;
const READY = "require('fs').writeSync(1, 'ready');";

function assertKept(cwd, name) {
  const profile = analyzeFile(join(cwd, 'out/run-1'));
  assert.ok(byName(profile, 'total')[name] > 0, `${name} was recorded`);
  assert.ok(!profile.warnings.some(({ code }) => code === 'missing-recording'));
}

describe('workers', { concurrency: 2 }, () => {
  for (const [state, wait] of [
    ['waits for a message', "parentPort.on('message', () => {})"],
    ['spins', 'for (;;);'],
    ['sleeps in Atomics.wait', 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)'],
  ]) {
    for (const end of ['worker.terminate()', 'process.exit()']) {
      test(`one that ${state} is kept after ${end}`, async () => {
        const cwd = project({
          'job.js': JOB + wait,
          'main.js': `${THREADS} const worker = new Worker('./job.js').on('message', () => ${end});`,
        });
        assert.equal((await cpuprof(cwd, RUN)).status, 0);
        assertKept(cwd, 'resize');
      });
    }
  }

  test("a worker's worker is kept when the outer one is terminated", async () => {
    const cwd = project({
      'job.js': `${JOB} setInterval(() => {}, 1000);`,
      'outer.js': `${THREADS} new Worker('./job.js').on('message', () => parentPort.postMessage(0));`,
      'main.js': `${THREADS} const worker = new Worker('./outer.js').on('message', () => worker.terminate());`,
    });
    await cpuprof(cwd, RUN);
    assertKept(cwd, 'resize');
  });

  test('a preload keeps a terminated worker too', async () => {
    const source = `${THREADS} const worker = new Worker('./job.js').on('message', () => worker.terminate());`;
    const files = { 'job.js': `${JOB} setInterval(() => {}, 1000);` };
    const run = await runProgram(source, { flags: ['--require', 'cpuprof-native/file/data'], files });
    assert.ok(byName(analyzeFile(run.written.map(run.path)), 'total').resize > 0);
  });
});

test('a child or a worker with an environment of its own is recorded, unless that is empty', async () => {
  const cwd = project({
    'job.js': `${SPIN} function resize() { spin(50); } resize();`,
    'main.js': `${THREADS} for (const env of [{ WORKER_ID: '1' }, {}]) {
      require('child_process').fork('job.js', { env });
      new Worker('./job.js', { env });
    }`,
  });
  await cpuprof(cwd, RUN);
  assertKept(cwd, 'resize');
  assert.equal(analyzeFile(join(cwd, 'out/run-1')).threads.length, 3);
});

describe('signals', { skip: process.platform === 'win32', concurrency: 2 }, () => {
  test('a child that its parent ends with SIGTERM is kept, and dies of it', async () => {
    const cwd = project({
      'job.js': `${SPIN} function resize() { spin(50); } resize(); process.send(0); setInterval(() => {}, 1000);`,
      'main.js': `const child = require('child_process').fork('job.js').on('message', () => child.kill());
        child.on('exit', (status, signal) => console.log(status, signal));`,
    });
    assert.match((await cpuprof(cwd, RUN)).stdout, /^null SIGTERM\n/);
    assertKept(cwd, 'resize');
  });

  for (const [what, work] of [
    ['an endless loop', 'for (;;);'],
    ['a runaway regular expression', "/^(a+)+$/.test('a'.repeat(60) + 'b');"],
  ]) {
    for (const signal of ['SIGINT', 'SIGTERM']) {
      test(`one ${signal} keeps ${what}, and ends the process`, async () => {
        const cwd = project({ 'main.js': `${SPIN} function stuck() { spin(50); ${READY} ${work} } stuck();` });
        const { child, printed, ended } = start(cwd, RUN);
        await printed('ready');
        process.kill(-child.pid, signal);
        assert.equal((await ended).signal, signal);
        assertKept(cwd, 'stuck');
      });
    }
  }
});
