const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const WebSocket = require('ws');
const { analyzeFile, attach } = require('..');
const { SPIN, cpuprof, project, start } = require('./support/cli');
const { listeningSockets, startProcess, startTarget, until } = require('./support/targets');

const skip = process.platform !== 'linux';
const BUSY = `${SPIN}function work() { spin(5); }\nsetInterval(work, 1);`;
const BRIEF = { duration: 200 };
const names = (profile) => profile.functions().map(({ name }) => name);
const refuses = (target, message, options = BRIEF) =>
  assert.rejects(attach(target, options), { code: 'CPUPROF_ATTACH', message });
const socketUrl = async (target) => new URL((await target.printed(/ws:\S+/))[0]);

describe('a stuck process', { skip }, () => {
  const STUCK = {
    'an endless loop': 'for (let x = 0; ; ) x += Math.sqrt(x);',
    'a runaway regular expression': `return /(a+)+$/.test('a'.repeat(60) + 'b');`,
    'Atomics.wait': 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);',
  };
  for (const [what, body] of Object.entries(STUCK)) {
    test(`in ${what} is named, and its port is closed again`, async (t) => {
      const target = await startTarget(t, `function hot() { ${body} }\nfunction caller() { hot(); }`);
      target.tell(`console.log('entering'), caller()`);
      await target.printed(/entering/);
      await sleep(300);
      const profile = await attach(target.pid, { duration: 300 });
      const hot = profile.functions().find(({ name }) => name === 'hot');
      assert.ok(hot?.total > profile.summary().busy / 2, names(profile).join());
      await until(() => listeningSockets(target.pid) === 0);
      assert.equal(target.exitCode ?? target.signalCode, null);
    });
  }

  test('is named and survives when requests arrive one by one, as over a slow network', async (t) => {
    const source = 'function hot() { for (let x = 0; ; ) x = (x + 1) | 0; }\nfunction caller() { hot(); }';
    const target = await startTarget(t, source, { flags: ['--inspect=0'] });
    const url = await socketUrl(target);
    target.tell(`console.log('entering'), caller()`);
    await target.printed(/entering/);
    await sleep(300);
    const proxy = new WebSocket.Server({ host: '127.0.0.1', port: 0 }).on('connection', (client) => {
      const inspector = new WebSocket(url).on('message', (data) => client.send(data.toString()));
      let sent = once(inspector, 'open');
      client.on('message', (data) => {
        sent = sent.then(() => sleep(15)).then(() => inspector.send(data.toString()));
      });
      for (const end of ['close', 'error']) inspector.on(end, () => client.terminate());
      t.after(() => inspector.terminate());
    });
    t.after(() => proxy.close());
    await once(proxy, 'listening');
    const profile = await attach(`ws://127.0.0.1:${proxy.address().port}/slow`, BRIEF);
    assert.equal(names(profile)[0], 'hot');
    assert.ok(!names(profile).includes('dispatch'), 'the recompiling is not in the recording');
    assert.equal(target.exitCode ?? target.signalCode, null);
  });

  test('does not open its port again when it comes unstuck', async (t) => {
    const target = await startTarget(
      t,
      `function block() { console.log('entering'); while (!require('fs').existsSync('go')); }`,
    );
    target.tell('block()');
    await target.printed(/entering/);
    await attach(target.pid, BRIEF);
    fs.writeFileSync(join(target.folder, 'go'), '');
    await target.printed(/^=undefined/m);
    await until(async () => (await target.inspectorUrl()) === 'undefined');
  });
});

describe('a running process', { skip }, () => {
  test('is recorded with its workers and its turns, and nothing stays in it', async (t) => {
    const worker = `${SPIN}function crunch() { spin(5); }\nsetInterval(crunch, 1);`;
    const source = `${BUSY}\nnew (require('worker_threads').Worker)('./crunch.js').on('online', () => console.log('online'));`;
    const target = await startTarget(t, source, { files: { 'crunch.js': worker } });
    await target.printed(/online/);
    const state = `[Reflect.ownKeys(globalThis).length, Object.getOwnPropertySymbols(process).map(String), Error.stackTraceLimit, typeof new Error().stack]`;
    const before = await target.ask(state);
    const profile = await attach(target.pid, { duration: 1500 });
    assert.deepEqual(
      profile.threads.map(({ name }) => name),
      [`main.js (pid ${target.pid})`, `worker 1 crunch.js (pid ${target.pid})`],
    );
    assert.ok(names(profile.thread(0)).includes('work') && names(profile.thread(1)).includes('crunch'));
    // It is hardly ever idle, so only its turns say that it is not blocked.
    assert.deepEqual(profile.longTasks({ threshold: 1000 }), []);
    assert.equal(await target.inspectorUrl(), 'undefined');
    assert.equal(await target.ask(state), before);
  });

  test('has its requests labelled, and its server put back', async (t) => {
    const source = `${SPIN}const http = require('http');
      const server = http.createServer(async (_, response) => { await null; spin(5); response.end(); });
      const ask = () => http.get({ host: '127.0.0.1', port: server.address().port, path: '/cart' }, (it) => it.resume().on('end', ask));
      server.listen(0, '127.0.0.1', ask);`;
    const target = await startTarget(t, source);
    const profile = await attach(target.pid, { duration: 500, requests: true });
    const cart = profile.labels('route').find(({ value }) => value === 'GET /cart');
    assert.ok(cart.count > 0 && cart.functions.some(({ name }) => name === 'spin'));
    assert.ok(!names(profile).includes('emitForServer'));
    await until(async () => (await target.ask(`Object.hasOwn(require('net').Server.prototype, 'emit')`)) === 'false');
  });

  test('is found though a server of its own begins to listen just before its inspector', async (t) => {
    const source = `${BUSY}
      const server = require('http').createServer((_, response) => response.end('hello'));
      const open = () => setTimeout(() => require('inspector').open(0), 100);`;
    const target = await startTarget(t, source);
    t.mock.method(process, 'kill', (_, signal) => signal && target.tell(`void server.listen(0, '127.0.0.1', open)`));
    assert.ok(names(await attach(target.pid, BRIEF)).includes('work'));
  });

  test('is not paused by its debugger statements', async (t) => {
    const target = await startTarget(t, `${SPIN}function work() { spin(10); debugger; }\nsetInterval(work, 1);`);
    assert.ok(names(await attach(target.pid, BRIEF)).includes('work'));
    assert.equal(await target.ask('1 + 1'), '2');
  });

  test('keeps an inspector that was open, by pid, address or URL', async (t) => {
    const target = await startTarget(t, BUSY, { flags: ['--inspect=0'] });
    const url = await socketUrl(target);
    for (const name of [target.pid, url.host, url.href]) {
      assert.ok(names(await attach(name, BRIEF)).includes('work'));
      assert.equal(await target.inspectorUrl(), url.href);
    }
  });

  test('a signal ends the recording, and a child is named', async (t) => {
    const source = `const child = require('child_process').spawn(process.execPath, ['-e', 'process.stdin.resume()']);`;
    const target = await startTarget(t, source);
    const profile = await attach(target.pid, { duration: Infinity, signal: AbortSignal.timeout(300) });
    const { message } = profile.warnings.find(({ code }) => code === 'child-processes');
    assert.match(message, new RegExp(`meant ${await target.ask('child.pid')} `));
    assert.equal(await target.inspectorUrl(), 'undefined');
  });

  test('that exits is an error, and is not held up', async (t) => {
    const target = await startTarget(t, BUSY);
    const refused = refuses(target.pid, /exited/, { duration: 60_000 });
    await target.printed(/Debugger attached/);
    await sleep(500);
    target.tell('process.exit(7)');
    await refused;
    assert.equal((await target.exited)[0], 7);
  });

  for (const [signal, message] of Object.entries({ SIGKILL: /exited/, SIGSTOP: /no longer answers/ })) {
    test(`that gets ${signal} is an error`, async (t) => {
      const target = await startTarget(t, BUSY);
      const refused = refuses(target.pid, message, { duration: 60_000 });
      await target.printed(/Debugger attached/);
      await sleep(300);
      target.kill(signal);
      await refused;
    });
  }
});

describe('refusals', { skip }, () => {
  test('bad arguments', async () => {
    for (const args of [[0], [-1], [1.5], ['server'], ['http://a:1/'], [undefined], [process.pid, { duration: 0 }]]) {
      await assert.rejects(attach(...args), { code: 'CPUPROF_INVALID_ARGUMENT' });
    }
    await refuses(process.pid, /itself/);
  });

  test('a process that has ended', async (t) => {
    const target = await startTarget(t, '');
    target.kill();
    await target.exited;
    await refuses(target.pid, /no such process/);
  });

  test('a shell is left alone, and its Node child is named', async (t) => {
    const program = 'console.log("ready", process.pid); process.stdin.resume()';
    const shell = await startProcess(t, 'sh', ['-c', '"$0" -e "$1"; true', process.execPath, program]);
    const [, child] = await shell.printed(/ready \D*?(?:\d+m)?(\d{3,})/);
    await refuses(shell.pid, new RegExp(`not Node.*child ${child} `));
    shell.stdin.end();
    assert.deepEqual(await shell.exited, [0, null]);
  });

  test('a port that another process holds is never spoken to', async (t) => {
    let connections = 0;
    const server = net.createServer(() => connections++).listen(0, '127.0.0.1');
    t.after(() => server.close());
    await once(server, 'listening');
    const target = await startTarget(t, '', { flags: [`--inspect-port=${server.address().port}`] });
    await refuses(target.pid, /port \d+ is taken/);
    assert.equal(connections, 0);
  });

  test('a server that is no inspector', async (t) => {
    const server = require('node:http').createServer((_, response) => response.end('hello'));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.after(() => server.close());
    await refuses(`127.0.0.1:${server.address().port}`, /no inspector/);
  });

  test('--disable-sigusr1', { skip: !process.allowedNodeEnvironmentFlags.has('--disable-sigusr1') }, async (t) => {
    // The second hides its flags behind a title.
    for (const source of ['', `process.title = 'shop';`]) {
      const target = await startTarget(t, source, { flags: ['--disable-sigusr1'] });
      await refuses(target.pid, /--disable-sigusr1/);
      assert.equal(await target.ask('1 + 1'), '2');
    }
  });
});

describe('cpuprof attach', { skip }, () => {
  test('stores the sources and maps that only the target has', async (t) => {
    const typed = `type Count = number;\n\nexport function price(count: Count) {\n  let sum = 0; for (let i = 0; i < count; i++) sum += Math.sqrt(i); // typed marker\n  return sum;\n}\n`;
    const { code, map } = require('esbuild').transformSync(typed, {
      loader: 'ts',
      format: 'cjs',
      minifyIdentifiers: true,
      sourcemap: true,
      sourcesContent: false,
      sourcefile: '../src/price.ts',
    });
    const files = {
      'src/price.ts': typed,
      'dist/price.js': `${code}//# sourceMappingURL=../maps/price.map`,
      'maps/price.map': map,
    };
    const source = `${SPIN}function work() {\n  spin(5); return require('./dist/price.js').price(3e4); // plain marker\n}\nsetInterval(work, 1);`;
    // Compiled before the recording, `price` might count as its caller's.
    const target = await startTarget(t, source, { files, flags: ['--inspect=0', '--jitless'] });
    const here = project();
    const { status, stderr } = await cpuprof(here, [
      'attach',
      (await socketUrl(target)).host,
      '--duration',
      '500ms',
      '-n',
      '-o',
      'out',
    ]);
    assert.equal(status, 0, stderr);
    fs.rmSync(target.folder, { recursive: true });

    const price = analyzeFile(join(here, 'out/run-1'), { root: here })
      .functions()
      .find(({ name }) => name === 'price');
    assert.deepEqual([price.file, price.line], [join(target.folder, 'src/price.ts'), 3]);
    assert.match((await cpuprof(here, ['out/run-1', '--function', 'price'])).stdout, /typed marker/);
    assert.match((await cpuprof(here, ['out/run-1', '--function', 'spin'])).stdout, /function spin/);
    assert.doesNotMatch(String(analyzeFile(join(here, 'out/run-1')).export('cpuprofile')), /marker/);
  });

  test('Ctrl-C ends the recording, and keeps it', async (t) => {
    const target = await startTarget(t, BUSY);
    const { child, ended, printed } = start(target.folder, [
      'attach',
      `${target.pid}`,
      '--duration',
      '1min',
      '-n',
      '-o',
      'out',
    ]);
    await printed('recording');
    await sleep(300);
    child.kill('SIGINT');
    const { status, stdout } = await ended;
    assert.equal(status, 0);
    assert.match(stdout, /work|spin/);
    assert.deepEqual(fs.readdirSync(join(target.folder, 'out/run-1')), [`thread-0.pid-${target.pid}.cpuprofile`]);
    assert.ok(fs.existsSync(join(target.folder, 'out/report.html')));
    assert.equal(await target.inspectorUrl(), 'undefined');
  });

  test('a bad duration is refused', async () => {
    const { status, stderr } = await cpuprof(project(), ['attach', `${process.pid}`, '--duration', 'long']);
    assert.equal(status, 2);
    assert.match(stderr, /--duration must be a time/);
  });
});
