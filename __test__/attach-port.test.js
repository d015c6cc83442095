const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const WebSocket = require('ws');
const { attach } = require('..');
const { cpuprof, project } = require('./support/cli');
const { listeningSockets, startProcess, startTarget, until } = require('./support/targets');

const BRIEF = { duration: 100 };
const refuses = (target, message) => assert.rejects(attach(target, BRIEF), { code: 'CPUPROF_ATTACH', message });
const urlOf = async (target) => (await target.printed(/ws:\S+/))[0];

async function assertUntouched(target) {
  assert.equal(await target.inspectorUrl(), 'undefined');
  assert.doesNotMatch(target.output, /Debugger|handled/);
}

function showsHandlers(pid) {
  try {
    fs.closeSync(fs.openSync(`/proc/${pid}/mem`));
    return fs.readFileSync(process.execPath).includes('\0uv__signal_tree');
  } catch {
    return false;
  }
}

describe("the inspector's port", { skip: process.platform !== 'linux', concurrency: 3 }, () => {
  test('is not opened if its URL would be kept from us', async (t) => {
    const envFile = join(project({ env: 'NODE_OPTIONS="--inspect-publish-uid=stderr"' }), 'env');
    for (const flags of [
      ['--inspect-publish-uid=stderr'],
      ['--inspect-publish-uid', 'stderr'],
      [`--env-file=${envFile}`],
    ]) {
      const target = await startTarget(t, '', { flags: ['--inspect-port=0', ...flags] });
      await refuses(target.pid, /--inspect-publish-uid, and was left alone/);
      await assertUntouched(target);
    }
  });

  test('is said to be open where a title hid that flag, and the remedy closes it', async (t) => {
    const flags = ['--inspect-port=0', '--inspect-publish-uid=stderr'];
    const target = await startTarget(t, `process.title = 'shop';`, { flags });
    await refuses(target.pid, /still open.*--close/);
    const [here, url] = [project(), await urlOf(target)];
    const { status, stdout, stderr } = await cpuprof(here, [
      'attach',
      url,
      '--close',
      '--duration',
      '50ms',
      '-n',
      '-o',
      'out',
    ]);
    assert.equal(status, 0, stderr);
    assert.equal(await target.inspectorUrl(), 'undefined');
    const shown = stdout + stderr + fs.readFileSync(join(here, 'out/report.html'));
    assert.ok(!shown.includes(new URL(url).pathname), "the inspector's key is shown");
  });

  test("is refused without firing the program's own handler", async (t) => {
    const source = `for (const name of ['SIGHUP', 'SIGINT', 'SIGTERM', 'SIGUSR2']) process.on(name, () => {});`;
    const target = await startTarget(t, source);
    if (!showsHandlers(target.pid)) return t.skip('its memory cannot be read here');
    await attach(target.pid, BRIEF);
    await target.ask(`void process.on('SIGUSR1', () => console.log('handled'))`);
    target.output = '';
    await refuses(target.pid, /handles SIGUSR1 itself, so/);
    await assertUntouched(target);
  });

  test('is not used under coverage, whose counts stay right', async (t) => {
    const folder = project({
      'main.js': `function counted() {}
        counted(); console.log('ready'); process.stdin.resume().on('end', () => counted());`,
    });
    const target = await startProcess(
      t,
      'env',
      ['NODE_V8_COVERAGE=counts', process.execPath, '--inspect=0', 'main.js'],
      folder,
    );
    for (const name of [target.pid, await urlOf(target)]) await refuses(name, /coverage/);
    target.stdin.end();
    await target.exited;
    const [file] = fs.readdirSync(join(folder, 'counts'));
    const { result } = JSON.parse(fs.readFileSync(join(folder, 'counts', file)));
    const { functions } = result.find(({ url }) => url.endsWith('main.js'));
    assert.equal(functions.find(({ functionName }) => functionName === 'counted').ranges[0].count, 2);
  });

  for (const flag of ['--inspect-brk', '--inspect-wait'].filter((it) => process.allowedNodeEnvironmentFlags.has(it))) {
    test(`under ${flag} is said to wait, and goes on waiting`, async (t) => {
      const args = ['-c', `echo ready; exec "$0" ${flag}=0 -e 'console.log("ran")'`, process.execPath];
      const target = await startProcess(t, 'sh', args);
      const url = await urlOf(target);
      for (const name of [target.pid, url]) await refuses(name, /waits for a debugger/);
      await sleep(200);
      assert.doesNotMatch(target.output, /^ran/m);
      assert.equal(listeningSockets(target.pid), 1);
    });
  }

  test('serves one attach at a time, and the first goes on', async (t) => {
    const [target, stop] = [await startTarget(t, ''), new AbortController()];
    t.after(() => stop.abort());
    const first = attach(target.pid, { duration: Infinity, signal: stop.signal });
    const url = await urlOf(target);
    await until(async () => (await target.ask(`Symbol.for('cpuprof-native.attach') in process`)) === 'true');
    for (const name of [target.pid, url]) await refuses(name, /another attach is recording/);
    stop.abort();
    assert.ok((await first).summary().samples > 0);
    assert.equal(await target.inspectorUrl(), 'undefined');
  });
});

test('a connection that drops while the addon loads is told once', {
  skip: process.platform !== 'linux',
}, async (t) => {
  const target = await startTarget(t, '');
  const { send } = WebSocket.prototype;
  t.mock.method(WebSocket.prototype, 'send', function (text) {
    return text.includes('this.loadAddon(') ? this.terminate() : send.call(this, text);
  });
  const writes = t.mock.method(require('node:fs'), 'writeSync');
  await refuses(target.pid, /dropped, before the recording was complete$/);
  assert.ok(!writes.mock.calls.some((call) => /through its inspector/.test(call.arguments[1])));
  assert.equal(await target.inspectorUrl(), 'undefined');
});

test('a port is closed though the connection drops', { skip: process.platform !== 'linux' }, async (t) => {
  const target = await startTarget(t, '');
  const { send } = WebSocket.prototype;
  t.mock.method(WebSocket.prototype, 'send', function (text) {
    return text.includes('Profiler.start') ? this.terminate() : send.call(this, text);
  });
  await refuses(target.pid, /dropped, before the recording was complete$/);
  assert.equal(await target.inspectorUrl(), 'undefined');
});
