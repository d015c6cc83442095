// However a program ends, its recording is kept, and it ends as it would without us.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { describe, test } = require('node:test');
const { analyzeFile } = require('..');
const { assertRan, recordRun, startRun } = require('./support/runs');
const { runProgram } = require('./support/programs');
const { until } = require('./support/targets');

const onUnix = { skip: process.platform === 'win32', concurrency: 2 };
const NOBODY = 65534;
const STAY = "console.log('ready'); setInterval(() => {}, 1000);";
const HOARD = 'function hoard() { for (const kept = []; ; ) kept.push({ at: [kept.length] }); } hoard();';
const SIGNAL_EXIT = JSON.stringify(require.resolve('signal-exit'));

describe('under run, a program that', onUnix, () => {
  for (const [how, source] of Object.entries({
    'works in its exit listener': "first(); process.on('exit', second);",
    'exits again in its exit listener': "first(); process.on('exit', () => { second(); process.exit(); });",
    'removes all listeners': 'first(); process.removeAllListeners(); setTimeout(second);',
    'leaves fs mocked':
      "first(); second(); const fs = require('fs'); for (const name in fs) if (/Sync$/.test(name)) fs[name] = null;",
    'has no descriptor left': "first(); second(); try { for (;;) require('fs').openSync('/dev/null'); } catch {}",
    'sends itself harmless signals': `first(); for (const signal of ['SIGWINCH', 'SIGCONT', 'SIGPIPE']) process.kill(process.pid, signal);
      second();`,
    'handles a signal of its own': `first(); const timer = setInterval(() => {}, 1000);
      process.on('SIGHUP', () => { second(); clearInterval(timer); }); process.kill(process.pid, 'SIGHUP');`,
  })) {
    test(`${how} is recorded whole`, async () => {
      const run = await recordRun(source);
      assert.equal(run.status, 0, run.stderr);
      assertRan(run.profile(), 'first', 'second');
      assert.doesNotMatch(run.stderr, /cannot|no recording/i);
    });
  }

  test('drops root is recorded whole', { skip: process.getuid?.() !== 0 }, async () => {
    const run = await recordRun(`first(); process.setgid(${NOBODY}); process.setuid(${NOBODY}); second();`);
    assertRan(run.profile(), 'first', 'second');
  });

  for (const call of ['spawn', 'spawnSync']) {
    const child = `first(); require('child_process').${call}(process.execPath,
      ['-e', \`\${spin} \${second} second(); console.log('child ran')\`], { uid: ${NOBODY}, cwd: '/', stdio: 'inherit' });`;
    test(`calls ${call} as another user keeps the child, or says why not`, {
      skip: process.getuid?.() !== 0,
    }, async () => {
      const run = await recordRun(child);
      assert.match(run.stdout, /child ran/);
      if (!/may not open/.test(run.stdout + run.stderr)) assertRan(run.profile(), 'first', 'second');
    });

    test(`calls ${call} as a user who is shut out still has its child`, {
      skip: process.getuid?.() !== 0,
    }, async () => {
      const run = await recordRun(child, { isPrivate: true });
      assert.match(run.stdout, /child ran/);
      assert.match(run.stdout + run.stderr, /its user, 65534, may not open/);
    });
  }

  test('calls spawnSync with an environment of its own keeps the child', async () => {
    const run = await recordRun(`if (process.argv[2]) second();
      else require('child_process').spawnSync(process.execPath, [__filename, 'child'], { env: { MODE: 'child' } });`);
    assertRan(run.profile(), 'second');
  });

  for (const [what, env] of [
    ['its environment', 'process.env'],
    ['a new environment', "{ MODE: 'next' }"],
  ]) {
    test(`replaces itself with ${what} is recorded before and after`, { skip: !process.execve }, async () => {
      const run = await recordRun(`if (process.argv[2]) second();
        else { first(); process.execve(process.execPath, ['node', __filename, 'again'], ${env}); }`);
      assertRan(run.profile(), 'first', 'second');
    });
  }

  test('fails to replace itself is recorded on', { skip: !process.execve }, async () => {
    const run = await recordRun('first(); try { process.execve(0); } catch {} second();');
    assertRan(run.profile(), 'first', 'second');
  });

  test('aborts is kept with its worker', async () => {
    const run = await recordRun(`const { Worker, parentPort } = require('worker_threads');
      if (parentPort) { second(); parentPort.postMessage(0); setInterval(() => {}, 1000); }
      else { first(); new Worker(__filename).on('message', () => process.abort()); }`);
    assert.notEqual(run.status, 0);
    assertRan(run.profile(), 'first', 'second');
  });

  for (const [what, source, nodeFlags] of [
    ['runs out of heap', HOARD, ['--max-old-space-size=32']],
    [
      'has a worker that runs out of heap',
      `const { Worker, parentPort } = require('worker_threads');
      if (parentPort) { ${HOARD} }
      else new Worker(__filename, { resourceLimits: { maxOldGenerationSizeMb: 24 } }).on('error', ({ code }) => console.log(code));`,
    ],
  ]) {
    test(`${what} leaves its time and what it retained`, async () => {
      const run = await recordRun(source, { flags: ['--allocations'], nodeFlags });
      assert.match(run.stdout + run.stderr, nodeFlags ? /heap out of memory/ : /ERR_WORKER_OUT_OF_MEMORY/);
      assertRan(run.profile(), 'hoard');
      const [top] = run.profile({ metric: 'retained' }).functions();
      assert.ok(top.name === 'hoard' && top.self > 8e6, `${top.name} retains ${top.self}`);
    });
  }

  test('is killed outright is named with the cause', async () => {
    const { child, ended, printed } = startRun(
      `console.log('pid', process.pid, 'ready'); setInterval(() => {}, 1000);`,
    );
    child.stdout.once('data', (text) => process.kill(Number(/pid (\d+)/.exec(text)[1]), 'SIGKILL'));
    await printed('ready');
    assert.match((await ended).stderr, /killed by SIGKILL/);
  });
});

describe('a signal', onUnix, () => {
  const CHAIN = "require('cpuprof-native').profile().writeToFile('out.cpuprofile').writeReport('out.html'); first();";
  for (const [signal, state, source] of [
    ['SIGHUP', 'waits', STAY],
    ['SIGINT', 'computes', "console.log('ready'); for (;;);"],
    [
      'SIGINT',
      'is blocked in native code',
      "console.log('ready'); require('crypto').pbkdf2Sync('', '', 2e9, 64, 'sha512');",
    ],
    ['SIGINT', 'is blocked in a read', "console.log('ready'); require('fs').readFileSync(0); console.log('went on');"],
    ['SIGTERM', 'is parked', "console.log('ready'); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);"],
    ['SIGINT', 'no longer listens', `process.on('SIGINT', first).off('SIGINT', first); ${STAY}`],
    [
      'SIGINT',
      'has removed all listeners',
      `process.on('SIGINT', first); process.removeAllListeners('SIGINT'); ${STAY}`,
    ],
  ]) {
    test(`${signal} writes the files of a program that ${state}, and ends it`, async () => {
      const run = await runProgram(CHAIN + source, { signal });
      assert.deepEqual([run.signal, run.stdout, run.stderr], [signal, 'ready\n', '']);
      assert.deepEqual(run.written, ['out.cpuprofile', 'out.html']);
      assertRan(analyzeFile(run.path('out.cpuprofile')), 'first');
    });
  }

  test('that signal-exit raises again keeps the work of its handler', async () => {
    const source = `${CHAIN} const exit = require(${SIGNAL_EXIT}); (exit.onExit ?? exit)(() => { second(); }); ${STAY}`;
    const run = await runProgram(source, { signal: 'SIGTERM' });
    assert.equal(run.signal, 'SIGTERM');
    assertRan(analyzeFile(run.path('out.cpuprofile')), 'first', 'second');
  });

  test('that is harmless neither ends a capture nor opens its report early', async () => {
    const run = await runProgram(
      `require('cpuprof-native').profile().writeToFile('out.cpuprofile').openReport(); first();
      process.kill(process.pid, 'SIGWINCH');
      setTimeout(() => { second(); require('fs').appendFileSync('log', 'ended\\n'); }, 300);`,
      { files: { browser: '#!/bin/sh\necho opened >> log; echo opened\n' }, env: { BROWSER: './browser' } },
    );
    assertRan(analyzeFile(run.path('out.cpuprofile')), 'first', 'second');
    await until(() => fs.readFileSync(run.path('log'), 'utf8').includes('opened'));
    assert.equal(fs.readFileSync(run.path('log'), 'utf8'), 'ended\nopened\n');
  });
});
