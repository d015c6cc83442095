const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { gunzipSync } = require('node:zlib');
const { analyzeFile } = require('..');
const { BIN, PACKAGE, cpuprof, project, start } = require('./support/cli');
const { fromText } = require('./support/profiles');

const raw = fromText('main > parse\nmain > parse\nmain > parse\nmain > render\nmain > render\n(idle)');
const marks = [{ name: 'parsed', timestamp: raw.startTime + raw.timeDeltas[0] + 3000 }];
const text = JSON.stringify({ ...raw, x_marks: marks, x_threadName: 'first' });
const HOSTILE = 'a\x1b[2J\x07\x9b31m\x7f';
const cwd = project({
  'a.cpuprofile': text,
  "it's $b.cpuprofile": JSON.stringify({ ...fromText('other\nother'), x_threadName: 'second' }),
  'hostile.cpuprofile': JSON.stringify(fromText(`${HOSTILE}\n${HOSTILE}`)),
  'notes.txt': 'hello',
});
const BOTH = ['a.cpuprofile', "it's $b.cpuprofile"];

async function selfTimes(args, options) {
  const { stdout, stderr, status } = await cpuprof(cwd, [...args, '--json'], options);
  assert.equal(status, 0, stderr);
  const rows = JSON.parse(stdout).functions.filter(({ self, category }) => self > 0 && category !== 'idle');
  return Object.fromEntries(rows.map(({ name, self }) => [name, self]));
}

describe('cpuprof', { concurrency: 2 }, () => {
  test('--json prints summary(), and nothing else', async () => {
    const { stdout, stderr } = await cpuprof(cwd, ['a.cpuprofile', '--json', '--top', '1', '--root', '/app']);
    const { name, ...expected } = analyzeFile(join(cwd, 'a.cpuprofile'), { root: '/app' }).summary({ top: 1 });
    assert.deepEqual({ ...JSON.parse(stdout), name }, { ...expected, name });
    assert.equal(stderr, '');
  });

  test('prints text without colour into a pipe, or Markdown', async () => {
    const [plain, markdown] = await Promise.all(
      [[], ['--markdown']].map((flags) => cpuprof(cwd, ['a.cpuprofile', ...flags])),
    );
    assert.match(plain.stdout, /parse/);
    assert.ok(!plain.stdout.includes('\x1b'));
    assert.match(markdown.stdout, /^\|.*parse/m);
  });

  test('reads stdin, alone or beside files', async () => {
    assert.deepEqual(await selfTimes(['-'], { input: text }), { parse: 3, render: 2 });
    assert.deepEqual(await selfTimes([BOTH[1], '-', '--thread', '1'], { input: text }), { parse: 3, render: 2 });
  });

  test('reports progress on stderr when the input is slow', async () => {
    const { child, printed, ended } = start(cwd, ['-', '--json'], { input: null });
    await printed('reading stdin');
    child.stdin.end(text);
    assert.equal(JSON.parse((await ended).stdout).busy, 5);
  });

  test('--top N lists N functions, however many are idle', async () => {
    const waits = ['__psynch_cvwait', 'kevent', 'mach_msg_trap', 'poll', 'semaphore_wait_trap'];
    const calls = [...waits.map((name) => [90, name]), [3, 'first'], [2, 'second'], [1, 'third']];
    const input = [
      'Analysis of sampling node (pid 1) every 1 millisecond',
      'Call graph:',
      '    456 Thread_1',
      ...calls.map(([count, name]) => `      ${count} ${name}  (in libsystem_kernel.dylib) + 8  [0x1]`),
      '',
      'Total number in stack (recursive counted multiple, when >=5):',
      '',
    ].join('\n');
    const { stdout } = await cpuprof(cwd, ['-', '--top', '2'], { input });
    const table = stdout.split('\n\n').find((section) => section.startsWith('Functions'));
    assert.deepEqual(table.match(/first|second|third/g), ['first', 'second']);
  });

  test('a path is no regular expression, though it may end in what looks like flags', async () => {
    const files = ['/src/ui/a.js', '/src/db/b.js', '/app/[id]/ui/c.js', '/SRC/d.js'];
    const input = JSON.stringify(fromText(files.map((file, index) => `f${index}@${file}:1:1`).join('\n')));
    for (const [focus, names] of [
      ['/src/ui', 'f0'],
      ['/app/[id]/ui', 'f2'],
      ['/src/i', 'f0 f1 f3'],
      ['/^F[01]$/iu', 'f0 f1'],
      ['/src/(ui|db)/', 'f0 f1'],
    ]) {
      const found = Object.keys(await selfTimes(['-', '--focus', focus], { input }));
      assert.equal(found.sort().join(' '), names, focus);
    }
  });

  test('narrows by time, mark and thread', async () => {
    assert.deepEqual(await selfTimes(['a.cpuprofile', '--from', '2.5', '--to', '0.004s']), { parse: 0.5, render: 1 });
    assert.deepEqual(await selfTimes(['a.cpuprofile', '--from', 'parsed']), { render: 2 });
    assert.deepEqual(await selfTimes([...BOTH, '--thread', 'second']), { other: 2 });
  });

  test('the drill-down command selects the same samples in a shell', async () => {
    const { stdout } = await cpuprof(cwd, [...BOTH, '--thread', '1', '--from=-1', '--to', '1.5']);
    const [command] = /cpuprof a\.cpuprofile .*--to 1\.5/.exec(stdout);
    const script = `cpuprof() { "$NODE" "$BIN" "$@"; }; ${command} --json`;
    const again = execFileSync('sh', ['-c', script], { cwd, env: { NODE: process.execPath, BIN } });
    assert.equal(JSON.parse(again).busy, 1.5);
  });

  test('a folder of runs is their sum, each cut by itself, unless it holds profiles of its own', async () => {
    const later = JSON.stringify({ ...raw, startTime: raw.startTime + 1e6, endTime: raw.endTime + 1e6 });
    const runs = { 'run-1/a.cpuprofile': text, 'run-2/a.cpuprofile': later };
    const folder = project(runs);
    assert.deepEqual(await selfTimes([folder]), { parse: 6, render: 4 });
    const one = await selfTimes(['a.cpuprofile', '--to', '2']);
    assert.deepEqual(await selfTimes([folder, '--thread', '0', '--to', '2']), { parse: 2 * one.parse });
    assert.deepEqual(await selfTimes([project({ ...runs, 'own.cpuprofile': text })]), { parse: 3, render: 2 });
  });

  test('--function tells the warnings on stderr', async () => {
    const { stdout, stderr } = await cpuprof(cwd, ['a.cpuprofile', '--function', 'parse', '--hide', 'typo', '--json']);
    assert.equal(JSON.parse(stdout).function.self, 3);
    assert.match(stderr, /^cpuprof: .*typo/);
  });

  test("the library's drill-down command names a file only if that holds the same samples", () => {
    const folder = project({ run: text });
    const script = `const whole = require(${JSON.stringify(PACKAGE)}).analyzeFile('run');
      for (const it of [whole, whole.slice(0, 2), whole.filter({ focus: 'parse' })]) console.log(it.toText());`;
    const printed = execFileSync(process.execPath, ['-e', script], { cwd: folder, encoding: 'utf8' });
    assert.deepEqual(printed.match(/(?<=Drill down: cpuprof )\S+/g), ['./run', 'FILE', 'FILE']);
  });

  test('control characters never reach the terminal', async () => {
    for (const args of [['hostile.cpuprofile'], ['hostile.cpuprofile', '--json'], [HOSTILE]]) {
      const { stdout, stderr } = await cpuprof(cwd, args);
      assert.match(stdout + stderr, /2J/);
      assert.doesNotMatch((stdout + stderr).replaceAll('\n', ''), /\p{Cc}/u);
    }
    assert.deepEqual(await selfTimes(['hostile.cpuprofile']), { [HOSTILE]: 2 });
  });

  test('ends quietly when its reader has gone', async () => {
    const { child, ended } = start(cwd, ['a.cpuprofile']);
    child.stdout.destroy();
    const { status, stderr } = await ended;
    assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  });

  test('--help and --version', async () => {
    assert.match((await cpuprof(cwd, ['--help'])).stdout, /--thread[\s\S]*--runs N[\s\S]*Examples:/);
    assert.doesNotMatch((await cpuprof(cwd, ['report', '-h'])).stdout, /--runs/);
    assert.equal((await cpuprof(cwd, ['--version'])).stdout, `${require('../package.json').version}\n`);
  });

  for (const [args, message] of [
    [[], /Usage:/],
    [['a.cpuprofile', '--jsno'], /Did you mean --json\?/],
    [['reprot', 'a.cpuprofile'], /Did you mean cpuprof report\?/],
    [['a.cpuprofile', '--runs', '2'], /option of "cpuprof run"/],
    [['a.cpuprofile', '--top', '--json'], /--top needs a value/],
    [['a.cpuprofile', '--json', '--markdown'], /choose one/],
    [['a.cpuprofile', '--from', 'nowhere'], /nowhere/],
    [['run', '--runs', '0', 'node'], /1 or more/],
    [['run'], /name a command/],
    [['absent.cpuprofile'], /absent\.cpuprofile/],
    [['notes.txt'], /notes\.txt.*CPUPROF_UNKNOWN_FORMAT/],
  ]) {
    test(`exits 2 on: cpuprof ${args.join(' ')}`, async () => {
      const { status, stdout, stderr } = await cpuprof(cwd, args);
      assert.deepEqual({ status, stdout }, { status: 2, stdout: '' });
      assert.match(stderr, message);
    });
  }

  test('report writes where it is told, and opens it unless -n is given', async () => {
    const folder = project({
      'a.cpuprofile': text,
      browser: '#!/bin/sh\necho "$1" >> draft; cp draft next; mv next opened\n',
    });
    const env = { BROWSER: join(folder, 'browser') };
    const quiet = await cpuprof(folder, ['report', 'a.cpuprofile', '-no', 'x/y', '-f', 'r.html'], { env });
    assert.equal(quiet.stdout, `${join(folder, 'x/y/r.html')}\n`);
    assert.match(fs.readFileSync(quiet.stdout.trim(), 'utf8'), /^<!doctype html>/);
    const { stdout } = await cpuprof(folder, ['report', 'a.cpuprofile'], { env });
    for (let tries = 0; tries < 500 && !fs.existsSync(join(folder, 'opened')); tries++) await sleep(20);
    assert.equal(fs.readFileSync(join(folder, 'opened'), 'utf8'), stdout);
  });

  test('--no-sources keeps code out of the report', async () => {
    const folder = project({ 'app.js': 'function work() { return "a private line"; }\n' });
    const frame = `work@${join(folder, 'app.js')}:1:14`;
    const input = JSON.stringify(fromText(`${frame}\n${frame}`));
    const holdsSource = async (...flags) => {
      const { stdout } = await cpuprof(folder, ['report', '-', '-n', ...flags], { input });
      const [, payload] = /"application\/gzip">([\w+/=]+)</.exec(fs.readFileSync(stdout.trim(), 'utf8'));
      return gunzipSync(Buffer.from(payload, 'base64')).includes('a private line');
    };
    assert.deepEqual([await holdsSource(), await holdsSource('--no-sources')], [true, false]);
  });
});
