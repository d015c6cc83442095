const assert = require('node:assert/strict');
const { once } = require('node:events');
const { createServer } = require('node:net');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { analyzeFile, attach } = require('..');
const { cpuprof, project, start } = require('./support/cli');
const { listeningSockets, startProcess, startTarget } = require('./support/targets');

const WORK = 'setInterval(function serve() { for (const end = Date.now() + 5; Date.now() < end; ); }, 30);';
const attachTo = (pids, ...flags) => ['attach', ...pids.map(String), ...flags, '-n', '-o', 'out'];
const storedIn = (folder) => analyzeFile(join(folder, 'out'));
const pidsOf = ({ threads }) => threads.map(({ pid }) => pid).sort();

/** Siblings that all want one port, as all want 9229 without the flag. */
async function startSiblings(t, count) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  const options = { flags: [`--inspect-port=${port}`] };
  return { port, siblings: await Promise.all(Array.from({ length: count }, () => startTarget(t, WORK, options))) };
}

describe('attach to several processes', { skip: process.platform !== 'linux', concurrency: 2 }, () => {
  test('siblings are recorded at once, past one that refuses and one that exits, until Ctrl-C', async (t) => {
    const [here, { port, siblings }] = [project(), await startSiblings(t, 3)];
    const other = await startProcess(t, 'sh', ['-c', 'echo ready; read line']);
    const [first, exits, last] = siblings;
    const pids = [first.pid, other.pid, exits.pid, last.pid, first.pid];
    const { child, ended, printed } = start(here, attachTo(pids, '--duration', '2min'));
    await printed('recording 3 processes');
    assert.deepEqual(
      siblings.map(({ pid }) => listeningSockets(pid)),
      [1, 1, 1],
    );
    exits.tell('process.exit()');
    await exits.exited;
    child.kill('SIGINT');
    const { status, stderr } = await ended;
    assert.equal(status, 0, stderr);
    assert.match(stderr, new RegExp(`${other.pid} is left out: .* not Node`));
    assert.match(stderr, new RegExp(`${exits.pid} is left out: .* exited`));
    for (const target of [first, last]) {
      assert.match(stderr, new RegExp(`${target.pid}: Starting the profiler paused`));
      assert.equal(await target.ask('process.debugPort'), String(port));
      assert.equal(listeningSockets(target.pid), 0);
    }
    assert.equal(other.signalCode, null);
    const profile = storedIn(here);
    assert.deepEqual(pidsOf(profile), [first.pid, last.pid].sort());
    const { message } = profile.warnings.find(({ code }) => code === 'missing-recording');
    for (const { pid } of [other, exits]) assert.ok(message.includes(`pid ${pid}`), message);
  });

  test('Ctrl-C while they are opened leaves no port', async (t) => {
    const { siblings } = await startSiblings(t, 3);
    const { child, ended } = start(project(), attachTo(siblings.map(({ pid }) => pid)));
    await siblings[0].printed(/Debugger listening/);
    child.kill('SIGINT');
    await ended;
    for (const target of siblings) assert.equal(await target.inspectorUrl(), 'undefined');
  });

  test("--children finds a cluster below a shell, and no worker's port stays open", async (t) => {
    const here = project({
      'main.js': `const cluster = require('cluster');
        if (cluster.isWorker) ${WORK}
        else {
          cluster.setupPrimary({ inspectPort: 0 });
          const worker = cluster.fork().on('online', () => console.log('ready ' + process.pid + ' ' + worker.process.pid));
          process.stdin.resume().on('end', () => process.exit());
        }`,
    });
    const shell = await startProcess(t, 'sh', ['-c', '"$0" --inspect-port=0 main.js; :', process.execPath], here);
    t.after(() => shell.stdin.end());
    const pids = (await shell.printed(/ready (\d+) (\d+)\n/)).slice(1).map(Number);
    const { status, stderr } = await cpuprof(here, attachTo([shell.pid], '--children', '--duration', '300ms'));
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stderr, /left out|child-processes/);
    assert.deepEqual(pidsOf(storedIn(here)), [...pids].sort());
    assert.deepEqual(pids.map(listeningSockets), [0, 0]);
    // Node opens the workers' inspectors with that of the primary.
    await attach(pids[0], { duration: 50 });
    assert.deepEqual(pids.map(listeningSockets), [0, 0]);
  });

  test("a program under pm2 has its own script's name", async (t) => {
    const here = project({ 'ProcessContainerFork.js': `console.log('ready'); process.stdin.resume();` });
    const args = ['pm_exec_path=/srv/shop.js', process.execPath, '--inspect-port=0', 'ProcessContainerFork.js'];
    const { pid } = await startProcess(t, 'env', args, here);
    assert.equal((await attach(pid, { duration: 50 })).threads[0].name, `shop.js (pid ${pid})`);
  });

  test('fails if all refuse, and --children takes no address', async (t) => {
    const others = await Promise.all([1, 2].map(() => startProcess(t, 'sh', ['-c', 'echo ready; read line'])));
    const none = await cpuprof(project(), attachTo(others.map(({ pid }) => pid)));
    assert.equal(none.status, 2);
    assert.match(none.stderr, /none of the 2 processes was recorded/);
    assert.match((await cpuprof(project(), attachTo(['localhost:1'], '--children'))).stderr, /needs pids/);
  });
});
