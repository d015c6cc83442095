const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join, relative } = require('node:path');
const { describe, test } = require('node:test');
const { analyzeFile } = require('..');
const { assertClose } = require('./support/checks');
const { BIN, PACKAGE, SPIN, cpuprof, project, start } = require('./support/cli');

const RUN = ['run', '-n', '-o', 'out', '--json', '--top', '5000'];
const WORK = `${SPIN} function work() { spin(50); } work();`;
const SERVER = `${SPIN} function warmUp() { spin(50); } warmUp();
  setInterval(() => {}, 1000); setTimeout(() => console.log('ready'));`;

const listing = (...path) => fs.readdirSync(join(...path)).sort();
const threadsOf = (cwd) =>
  analyzeFile(listing(cwd, 'out/run-1').map((name) => join(cwd, 'out/run-1', name))).threads.map(({ name }) =>
    name.replace(/ \(pid \d+\)$/, ''),
  );
const lostOf = ({ stdout }) => JSON.parse(stdout).warnings.find(({ code }) => code === 'missing-recording');

function assertRecorded({ stdout, stderr }, ...names) {
  assert.ok(stdout, stderr);
  const recorded = JSON.parse(stdout).functions.map(({ name }) => name);
  for (const name of names) assert.ok(recorded.includes(name), `${name} was recorded`);
}

describe('cpuprof run', { concurrency: 2 }, () => {
  test('records npm, its script, a worker and a child as named threads', async () => {
    const cwd = project({
      'package.json': '{ "scripts": { "test": "node main.js" } }',
      'main.js': `${SPIN} function inMain() { spin(50); } inMain();
        new (require('worker_threads').Worker)('./job.js').on('exit', () =>
          require('child_process').execSync('node child.js'));`,
      'job.js': `${SPIN} function inWorker() { spin(50); } inWorker();`,
      'child.js': `${SPIN} function inChild() { spin(50); } inChild();`,
    });
    const result = await cpuprof(cwd, [...RUN, '--', 'npm', 'test'], { env: { npm_config_update_notifier: 'false' } });
    assertRecorded(result, 'inMain', 'inWorker', 'inChild');
    assert.deepEqual(threadsOf(cwd), ['npm', 'main.js', 'worker 1 job.js', 'child.js']);
    assert.deepEqual([result.status, lostOf(result)], [0, undefined]);
    assert.deepEqual(listing(cwd, 'out'), ['report.html', 'run-1']);
  });

  test("keeps NODE_OPTIONS, stdio, the command's flags and its status", async () => {
    const cwd = project({
      'mine.js': 'globalThis.mine = "preloaded";',
      'app.js': `console.log(mine, require('fs').readFileSync(0, 'utf8'), process.argv[2]);
        process.exit(7);`,
    });
    const options = { env: { NODE_OPTIONS: '--require ./mine.js' }, input: 'piped' };
    const { status, stdout } = await cpuprof(cwd, ['run', '-n', 'node', 'app.js', '--json'], options);
    assert.equal(status, 7);
    assert.match(stdout, /^preloaded piped --json\n/);
    const [, kept] = /cpuprof (cpuprof\.\S+run-1)/.exec(stdout);
    assert.equal(listing(cwd, kept).length, 1);
  });

  test('works from a folder with spaces and quotes in its name', async () => {
    const cwd = project();
    const copy = join(cwd, 'an "odd" place');
    for (const part of ['lib', 'index.js', 'package.json'])
      fs.cpSync(join(PACKAGE, part), join(copy, part), { recursive: true });
    fs.symlinkSync(join(PACKAGE, 'dist'), join(copy, 'dist'));
    assertRecorded(
      await cpuprof(cwd, [...RUN, 'node', '-e', WORK], { bin: join(copy, relative(PACKAGE, BIN)) }),
      'work',
    );
  });

  test('names a killed child, but neither a terminated worker nor the thread of module hooks', async () => {
    const cwd = project({
      'main.js': `require('module').register('data:text/javascript,');
        require('child_process').spawnSync(process.execPath, ['doomed.js']);
        const worker = new (require('worker_threads').Worker)('./job.js');
        worker.on('message', () => worker.terminate());`,
      'job.js': "require('worker_threads').parentPort.postMessage(1); setInterval(() => {}, 1000);",
      'doomed.js': "require('child_process').execSync('kill -KILL ' + process.pid);",
    });
    const lost = lostOf(await cpuprof(cwd, [...RUN, 'node', 'main.js']));
    assert.match(lost.message, /doomed\.js \(pid \d+\)/);
    assert.equal(lost.count, 1);
    assert.deepEqual(lostOf(await cpuprof(cwd, ['out/run-1', '--json'])), lost);
    const { stderr } = await cpuprof(cwd, ['compare', '--base', 'out', '--head', 'out']);
    assert.ok(stderr.includes(lost.message), stderr);
  });

  test('keeps a recording that it cannot load', async () => {
    const cwd = project({ 'app.js': WORK });
    const { status, stderr } = await cpuprof(cwd, [...RUN, '--source-maps', 'absent', 'node', 'app.js']);
    assert.equal(status, 2);
    assert.match(stderr, /absent.*they are kept in out/s);
    assertRecorded(await cpuprof(cwd, ['out', '--json', '--top', '5000']), 'work');
  });

  test('--source-maps, which the command may write, are applied once and without a warning', async () => {
    const map = JSON.stringify({ version: 3, sources: ['../original.ts'], names: [], mappings: 'AAAA;AACA' });
    const cwd = project({ 'app.js': `${WORK} require('fs').renameSync('built', 'maps');`, 'built/app.js.map': map });
    const { stdout } = await cpuprof(cwd, ['run', '-n', '-o', 'out', '--source-maps', 'maps', 'node', 'app.js']);
    assert.match(stdout, /original\.ts.*Drill down: cpuprof out\/run-1 --function/s);
    assert.doesNotMatch(stdout, /source-map-unused/);
  });

  test('--thread and --to apply to each run, also in the drill-down', async () => {
    const cwd = project({ 'app.js': WORK });
    const cut = ['--thread', '0', '--to', '40'];
    const { stdout } = await cpuprof(cwd, ['run', '-n', '-o', 'out', '--runs', '2', ...cut, 'node', 'app.js']);
    const [one, two] = [1, 2].map((run) =>
      analyzeFile(join(cwd, `out/run-${run}`))
        .slice(undefined, 40)
        .summary(),
    );
    assert.match(stdout, new RegExp(`sum of 2 runs.* ${one.samples + two.samples} samples`, 's'));
    const [, words] = /Drill down: cpuprof (.*) --function/.exec(stdout);
    assertClose(JSON.parse((await cpuprof(cwd, [...words.split(' '), '--json'])).stdout).busy, one.busy + two.busy);
  });

  test('a wrong expression is refused before the command runs', async () => {
    const cwd = project({ 'app.js': "console.error('it ran');" });
    const { status, stderr } = await cpuprof(cwd, [...RUN, '--focus', '/(/', 'node', 'app.js']);
    assert.deepEqual([status, listing(cwd)], [2, ['app.js']]);
    assert.match(stderr, /^cpuprof: Invalid regular expression/);
  });

  test('--runs replaces earlier runs, and deletes nothing else', async () => {
    const cwd = project({ 'out/keep.txt': '' });
    await cpuprof(cwd, [...RUN, '--runs', '3', 'node', '-e', '0']);
    assert.deepEqual(listing(cwd, 'out'), ['keep.txt', 'report.html', 'run-1', 'run-2', 'run-3']);
    await cpuprof(cwd, [...RUN, './mistyped']);
    assert.equal(listing(cwd, 'out/run-3').length, 1);

    fs.writeFileSync(join(cwd, 'out/run-2/mine.txt'), '');
    const { status, stderr } = await cpuprof(cwd, [...RUN, '--runs', '2', 'node', '-e', 'process.exit(3)']);
    assert.equal(status, 3);
    assert.match(stderr, /stopped after run 1 of 2[\s\S]*mine\.txt/);
    assert.deepEqual(listing(cwd, 'out'), ['keep.txt', 'report.html', 'run-1', 'run-2']);
    assert.deepEqual([listing(cwd, 'out/run-1').length, listing(cwd, 'out/run-2')], [1, ['mine.txt']]);
  });

  for (const [command, expected, message] of [
    [['./absent'], 2, /command not found/],
    [['true'], 2, /no Node\.js process/],
    [['sh', '-c', 'exit 5'], 5, /failed with status 5, and started no Node\.js process/],
    [
      ['node', '-e', 'child_process.execSync("kill -KILL " + process.pid)'],
      137,
      /no recording from node \(pid \d+\): killed by SIGKILL/,
    ],
  ]) {
    test(`explains and leaves nothing behind on: ${command.join(' ')}`, async () => {
      const cwd = project();
      const { status, stdout, stderr } = await cpuprof(cwd, [...RUN, ...command], { env: { TMPDIR: cwd } });
      assert.deepEqual({ status, stdout, left: listing(cwd) }, { status: expected, stdout: '', left: [] });
      assert.match(stderr, message);
    });
  }

  for (const [title, command, signal, toGroup] of [
    ['Ctrl-C on a server', ['node', 'server.js'], 'SIGINT', true],
    ['Ctrl-C on a server below npm', ['npm', 'start'], 'SIGINT', true],
    ['SIGTERM to cpuprof alone, with the server below a shell', ['sh', '-c', 'node server.js; true'], 'SIGTERM', false],
  ]) {
    test(`${title} gives a result`, async () => {
      const cwd = project({ 'server.js': SERVER, 'package.json': '{}' });
      const { child, printed, ended } = start(cwd, [...RUN, ...command], {
        env: { npm_config_update_notifier: 'false' },
      });
      await printed('ready');
      process.kill(toGroup ? -child.pid : child.pid, signal);
      const result = await ended;
      assertRecorded(result, 'warmUp');
      assert.equal(lostOf(result), undefined);
      assert.notEqual(result.status, 0);
      if (command[0] !== 'npm') assert.equal(result.signal, signal);
    });
  }

  for (const toGroup of [true, false]) {
    test(`SIGINT to ${toGroup ? 'the group' : 'cpuprof'} arrives once; the shutdown is recorded, and is no success`, async () => {
      const cwd = project({
        'server.js': `${SERVER} function shutDown() { spin(50); process.exit(0); }
          process.on('SIGINT', () => { console.log('got it'); setTimeout(shutDown, 300); });`,
      });
      const { child, printed, ended } = start(cwd, [...RUN, 'node', 'server.js']);
      await printed('ready');
      process.kill(toGroup ? -child.pid : child.pid, 'SIGINT');
      const result = await ended;
      assertRecorded(result, 'warmUp', 'shutDown');
      assert.deepEqual([result.stderr.match(/got it/g).length, result.signal], [1, 'SIGINT']);
    });
  }

  test('a second Ctrl-C ends a process below the command that outlasts the first', async () => {
    const cwd = project({
      'main.js': "require('child_process').fork('busy.js');",
      'busy.js': "process.on('SIGINT', () => {}); require('fs').writeSync(1, 'ready'); for (;;);",
    });
    const { child, printed, ended } = start(cwd, [...RUN, 'node', 'main.js']);
    await printed('ready');
    process.kill(-child.pid, 'SIGINT');
    await printed('Ctrl-C again');
    process.kill(-child.pid, 'SIGINT');
    const result = await ended;
    assert.equal(result.signal, 'SIGINT');
    assert.deepEqual(threadsOf(cwd), ['main.js', 'busy.js']);
  });
});
