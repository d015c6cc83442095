// A recorded program behaves as it would without us, and its recording shows nothing of ours.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { describe, test } = require('node:test');
const { analyzeFile, attach } = require('..');
const { byName } = require('./support/checks');
const { PACKAGE, cpuprof } = require('./support/cli');
const { runProgram } = require('./support/programs');
const { HELPERS, assertRan, recordRun, startRun } = require('./support/runs');
const { startTarget, until } = require('./support/targets');

const onLinux = { skip: process.platform !== 'linux', concurrency: 2 };
/** Prints how busy the loop seems during a wait. */
const PRINT_UTILISATION = `setTimeout(() => { const from = performance.eventLoopUtilization();
  setTimeout(() => console.log('utilisation', performance.eventLoopUtilization(from).utilization), 350); }, 20);`;
const assertIdle = (output) => assert.ok(Number(/utilisation (\S+)/.exec(output)[1]) < 0.5, output);
/** V8's sampler is a thread of its own. */
const isSampled = (pid) =>
  fs.readdirSync(`/proc/${pid}/task`).some((id) => {
    try {
      return fs.readFileSync(`/proc/${pid}/task/${id}/comm`, 'utf8').includes('ProfEv');
    } catch {
      return false;
    }
  });
const stallsOf = (run) =>
  run.written.filter((file) => file.includes('stall.')).map((file) => analyzeFile(run.path(file)));

describe('an idle loop reads as idle', onLinux, () => {
  for (const start of ['profile()', 'watch({ interval: 1 })']) {
    test(`under ${start}`, async () => {
      assertIdle((await runProgram(`require('cpuprof-native').${start}; ${PRINT_UTILISATION}`)).stdout);
    });
  }

  test('in a worker under run', async () => {
    const source = `const { Worker, parentPort } = require('worker_threads');
      if (parentPort) { ${PRINT_UTILISATION} } else new Worker(__filename);`;
    assertIdle((await recordRun(source)).stdout);
  });
});

describe('run lets go of', onLinux, () => {
  const BUSY = 'setInterval(() => {}, 5); setTimeout(process.exit, 30000);';
  test('a daemon, and keeps what it did so far', async (t) => {
    const run = await recordRun(`if (process.send) { second(); process.send(0); ${BUSY} } else {
      const child = require('child_process').fork(__filename, { detached: true, stdio: 'ignore' });
      child.on('message', () => { console.log('pid', child.pid); process.exit(); }); }`);
    const pid = Number(/pid (\d+)/.exec(run.stdout)[1]);
    t.after(() => process.kill(pid, 'SIGKILL'));
    assertRan(run.profile(), 'second');
    await until(() => !isSampled(pid));
  });

  test('its command when it is killed itself', async (t) => {
    const { child, printed } = startRun(
      `require('fs').writeFileSync('pid', String(process.pid)); console.log('ready'); ${BUSY}`,
      { isPrivate: true },
    );
    await printed('ready');
    const pid = Number(fs.readFileSync(`/proc/${child.pid}/cwd/pid`, 'utf8'));
    t.after(() => process.kill(pid, 'SIGKILL'));
    await until(() => isSampled(pid));
    child.kill('SIGKILL');
    await until(() => !isSampled(pid));
  });
});

describe('watch', onLinux, () => {
  test('leaves the last match alone during a block', async () => {
    const run = await runProgram(`require('cpuprof-native').watch();
      setTimeout(() => { /(\\w+)@/.test('ann@shop'); for (const end = Date.now() + 900; Date.now() < end; ); console.log(RegExp.$1); }, 20);`);
    assert.equal(run.stdout, 'ann\n');
  });

  test('sees a blocking call, and says that it was one', async () => {
    const run = await runProgram(`require('cpuprof-native').watch();
      setTimeout(function shellOut() { require('child_process').execSync('/bin/sleep 0.6'); }, 20);`);
    const tasks = stallsOf(run).map((profile) => profile.longTasks()[0]);
    const task = tasks.find(({ entry }) => entry?.name === 'shellOut');
    assert.ok(task?.blocked > 400, JSON.stringify(tasks));
  });

  test('takes a parked worker for idle, and its job for a stall', async () => {
    const run = await runProgram(
      `const { Worker, parentPort } = require('worker_threads');
      const park = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200);
      function job() { spin(400); }
      if (parentPort) setTimeout(() => { park(); job(); park(); }); else new Worker(__filename);`,
      { flags: ['--require', 'cpuprof-native/watch'], env: { CPUPROF_WATCH_THRESHOLD: '300' } },
    );
    const stalls = stallsOf(run).filter((profile) => /worker/.test(profile.threads[0].name));
    assert.equal(stalls.filter((profile) => byName(profile, 'total').job > 300).length, 1);
    for (const profile of stalls) assert.ok(!(byName(profile, 'total').park > 200));
  });
});

describe('attach', onLinux, () => {
  test('by pid leaves an idle loop idle, and has CPU time', async (t) => {
    const target = await startTarget(t, `${HELPERS} const probe = () => { first(); ${PRINT_UTILISATION} };`);
    const stop = new AbortController();
    const recording = attach(target.pid, { signal: stop.signal });
    await until(() => isSampled(target.pid));
    target.tell('probe()');
    await target.printed(/utilisation .*\n/);
    stop.abort();
    assert.ok((await recording).summary().cpu > 10);
    assertIdle(target.output);
    await until(() => !isSampled(target.pid));
  });

  test('tells the pause that it caused', async (t) => {
    const target = await startTarget(t, 'globalThis.kept = Array.from({ length: 1e6 }, (_, at) => ({ at: [at] }));');
    const { stderr } = await cpuprof(target.folder, ['attach', String(target.pid), '--duration', '100ms']);
    assert.ok(Number(/paused the target for (\d+) ms/.exec(stderr)?.[1]) > 5, stderr);
  });

  test('by address says what it costs, and labels requests', async (t) => {
    const source = `${HELPERS} const server = require('http').createServer((_, response) => { first(); response.end(); });
      server.listen(0, '127.0.0.1', async () => { for (;;) await fetch('http://127.0.0.1:' + server.address().port + '/cart'); });`;
    const target = await startTarget(t, source, { flags: ['--inspect=127.0.0.1:0'] });
    const { host } = new URL(await target.inspectorUrl());
    const args = ['attach', host, '--requests', '--duration', '700ms', '-o', 'out'];
    const { stdout, stderr } = await cpuprof(target.folder, args);
    assert.match(stderr, /eventLoopUtilization/);
    assert.match(stdout, /GET \/cart/, stderr);
  });
});

test('no frame of ours is in a run, and a wait is whole', onLinux, async () => {
  const run = await recordRun(
    `const { label, mark } = require(${JSON.stringify(PACKAGE)});
    for (let step = 0; step < 2e4; step++) label({ step: 1 }, Date.now); first(); mark('waits'); setTimeout(second, 700);`,
    { flags: ['--requests'] },
  );
  const profile = run.profile();
  const isRecorder = ({ file, name }) =>
    /lib\/(record\/|preload\/|watch\/|arguments|addon)/.test(file ?? '') || /^Native[A-Z]/.test(name);
  assert.deepEqual(
    profile.functions().filter((it) => isRecorder(it)),
    [],
  );
  const [wait] = profile.waits();
  assert.ok(wait.duration > 600, `the wait has ${wait.duration} ms`);
  assert.equal(wait.after?.name, 'second');
});
