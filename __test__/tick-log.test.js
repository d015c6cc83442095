const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeFile } = require('..');
const { byName, scratchFolder, stacksOf, warningsOf } = require('./support/checks');
const { assertSurvivesMutations } = require('./support/mutations');

const logOf = (...lines) =>
  ['v8-version,11,3,244,8,-node.38,0', 'shared-library,/opt/a,b/node,0x9000,0xa000,0', ...lines, ''].join('\n');
const code = (start, text, tier = '~', size = 16) => `code-creation,JS,10,0,${start},${size},${text},0xf00,${tier}`;
const tick = (time, pc, callers = [], state = 0) => ['tick', pc, time * 1000, 0, '0x0', state, ...callers].join(',');
const read = (text, options) => analyze(Buffer.from(text), options);

const MIXED = logOf(
  code('0x100', 'main /app/a.js:1:14'),
  code('0x200', 'work /app/a.js:5:14'),
  code('0x300', 'work /app/a.js:5:14', '*'),
  'code-creation,BytecodeHandler,0,0,0x400,16,Add',
  'code-creation,Builtin,2,0,0x500,16,Add_Baseline',
  'code-creation,RegExp,3,0,0x600,16,\\\\d\\x2C\\u6f22\\ud83d\\ude00',
  tick(1, '0x201', ['0x101']),
  tick(2, '0x301', ['-200']),
  tick(3, '0x401', ['0x201', '0x777', '0x101', 'overflow']),
  tick(4, '0x9001', [], 1),
  tick(5, '0x501', ['0x101']),
  tick(6, '0x601', ['0x101']),
  'tick,0x201,7000,1,0x9002,6,0x9003,0x101',
  'tick,0x501,8000,0,0x201,0,0x101',
  tick(9, '0x777', ['0x101']),
  tick(10, '0x9001', [], 8),
  tick(11, '0x9001', [], 1),
);

test('a tick goes to the code that ran', () => {
  const profile = read(MIXED);
  assert.deepEqual(stacksOf(profile), [
    'main > work',
    'main > work',
    'main > work',
    'main > work > (garbage collector)',
    'main > Builtin: Add_Baseline',
    'main > RegExp: \\d,漢😀',
    'main > node',
    'main > work > Builtin: Add_Baseline',
    'main > (unknown)',
    '(idle)',
    '(garbage collector)',
  ]);
  const { name, file, line, column, self } = profile.functions()[0];
  assert.deepEqual([name, file, line, column, self], ['work', '/app/a.js', 5, 14, 3]);
  assert.equal(profile.functions().find((row) => row.name === 'node').category, 'native');
  assert.deepEqual(warningsOf(profile), []);
});

test('code is followed as it moves, goes and is overwritten', () => {
  const text = logOf(
    code('0x100', 'a /a.js:1:1'),
    code('0x200', 'b /a.js:2:1'),
    tick(1, '0x101'),
    'code-move,0x100,0x1f8',
    'sfi-move,0xf00,0xf80',
    'code-move,0x777,0x888',
    tick(2, '0x101'),
    tick(3, '0x201'),
    tick(4, '0x20f'),
    code('0x208', 'c /a.js:3:1'),
    tick(5, '0x207'),
    tick(6, '0x20f'),
    'code-delete,0x208',
    tick(7, '0x20f'),
  );
  assert.deepEqual(stacksOf(read(text)), ['a', '(unknown)', 'a', '(unknown)', 'a', 'c', '(unknown)']);
});

test('names and paths keep their spaces and commas', () => {
  for (const [text, name, file] of [
    ['get a,b /my app/a\\x2Cb.js:1:2', 'get a,b', '/my app/a,b.js'],
    [' C:\\\\my app\\\\a.js:1:2', '(anonymous)', 'C:/my app/a.js'],
    ['GET /users /listed app.js:1:2', 'GET /users', '/listed app.js'],
    ['evaluated :1:2', 'evaluated', null],
  ]) {
    const [row] = read(logOf(code('0x100', text), 'script-source,1,/listed app.js,', tick(1, '0x100'))).functions();
    assert.deepEqual([row.name, row.file, row.line, row.column], [name, file, 1, 2]);
  }
});

test('a tick lasts until the next in time', () => {
  const functions = [code('0x100', 'a /a.js:1:1'), code('0x200', 'b /a.js:2:1')];
  const text = logOf(...functions, tick(11, '0x200'), tick(10, '0x100'), tick(14, '0x100'));
  assert.deepEqual(byName(read(text)), { a: 3, b: 3 });
});

const WORK = [code('0x100', 'a /a.js:1:1'), code('0x200', 'b /a.js:2:1')];
const ticks = (pc, ...times) => times.map((time) => tick(time, pc));
const idleTick = (time) => tick(time, '0x9001', [], 8);
const inV8_14 = (text) => text.replace('v8-version,11', 'v8-version,14');

test('the gap before an idle tick is a wait, and the gap after it is not', () => {
  const profile = read(
    logOf(...WORK, ...ticks('0x100', 0, 1), idleTick(200), idleTick(400), ...ticks('0x200', 402, 403)),
  );
  assert.deepEqual(byName(profile), { a: 2, '(idle)': 399, b: 3 });
  assert.deepEqual([profile.longTasks(), warningsOf(profile)], [[], []]);
});

test('where V8 logs no idle ticks, a long gap is a wait, with a warning', () => {
  const text = logOf(...WORK, ...ticks('0x100', 0, 1, 200, 201), ...ticks('0x200', 206, 207));
  const profile = read(inV8_14(text));
  assert.deepEqual(byName(profile), { a: 4, b: 2, '(no samples)': 202 });
  assert.deepEqual([profile.longTasks(), warningsOf(profile)], [[], ['idle-gaps']]);
  assert.equal(byName(read(text)).a, 206);
});

test('a gap is no wait while the main script runs, or at a slow rate of sampling', () => {
  const main = code('0x300', ' node:internal/main/run_main_module:1:1');
  const blocked = logOf(...WORK, main, ...[0, 1, 200, 201].map((time) => tick(time, '0x100', ['0x301'])));
  const slow = logOf('profiler,begin,50000', ...WORK, ...ticks('0x100', 0, 50, 100));
  for (const text of [blocked, slow]) assert.equal(read(inV8_14(text)).summary().idle, 0);
});

test('the waits of a real event loop are idle', () => {
  const cwd = scratchFolder();
  const script = `function work() { for (let i = 0, n = 0; i < 3e6; i++) n = (n + i) % 7; }
    let left = 4;
    (function turn() {
      work();
      if (left--) setTimeout(turn, 150);
      else console.log(performance.eventLoopUtilization().idle);
    })();`;
  const flags = ['--prof', '--no-logfile-per-isolate', '--logfile=v8.log'];
  const waited = Number(execFileSync(process.execPath, [...flags, '-e', script], { cwd, encoding: 'utf8' }));
  // Both figures are of the same run, so a slow machine changes them alike.
  const { idle } = analyzeFile(join(cwd, 'v8.log')).summary();
  assert.ok(idle > waited * 0.7, `${idle} of ${waited} ms`);
});

test('CRLF and a last line cut short are read; a broken line is named', () => {
  assert.deepEqual(read(MIXED.replaceAll('\n', '\r\n')).functions(), read(MIXED).functions());
  const cut = read(`${MIXED}tick,0x201,12000,0,0x0,0,0x1`);
  assert.deepEqual(cut.functions(), read(MIXED).functions());
  assert.deepEqual(warningsOf(cut), ['truncated-log']);
  assert.throws(() => read(logOf('tick,0x1,soon')), { code: 'CPUPROF_MALFORMED', message: /line 3/ });
  assert.throws(() => read(MIXED, { limits: { samples: 3 } }), { code: 'CPUPROF_LIMIT' });
});

test('self samples equal the ticks in node --prof-process', () => {
  const cwd = scratchFolder();
  fs.writeFileSync(
    join(cwd, 'my work.js'),
    `function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
     function order() { return Array.from({ length: 2e4 }, (_, i) => String(i * 7919 % 997)).sort((a, b) => a - b); }
     for (let round = 0; round < 12; round++) { fib(29); order(); if (round % 4 === 0) gc(); }`,
  );
  const node = (...args) => execFileSync(process.execPath, args, { cwd, encoding: 'utf8', stdio: 'pipe' });
  node('--prof', '--no-logfile-per-isolate', '--logfile=v8.log', '--expose-gc', '--stress-compaction', 'my work.js');
  // C++ symbols take seconds to load, and change no JavaScript figure.
  const report = node('--prof-process', ...(process.platform === 'linux' ? ['--nm=true'] : []), 'v8.log');
  const expected = {};
  const section = report.slice(report.indexOf('[JavaScript]'), report.indexOf('[C++]'));
  for (const [, ticks, place] of section.matchAll(/^ *(\d+) .*?([^\\/: ]*:\d+:\d+)\r?$/gm))
    expected[place] = (expected[place] ?? 0) + Number(ticks);
  const profile = analyzeFile(join(cwd, 'v8.log'));
  const actual = {};
  for (const { file, line, column, samples } of profile.functions().filter((row) => row.line && row.samples)) {
    const place = `${(file ?? '').split(/[/: ]/).at(-1)}:${line}:${column}`;
    actual[place] = (actual[place] ?? 0) + samples;
  }
  assert.ok(expected['work.js:1:13'] > 0);
  assert.deepEqual(actual, expected);
  assert.equal(profile.summary().samples, Number(/\((\d+) ticks/.exec(report)[1]));
  assert.equal(profile.functions().filter((row) => row.name === 'fib').length, 1);
});

test('a damaged log is read or refused', () => {
  const pieces = [',', '\n', '\\', '\\u', 'é', '-', ':', ' ', 'f'.repeat(13), '18446744073709551615'];
  assertSurvivesMutations(MIXED, [...pieces, '\ncode-move,0x100,0xfffffffffffffffe\n']);
});

test('trailing spaces and CR line ends change nothing', () => {
  for (const end of [' \n', ' \t\r\n', '\r', '  \r']) {
    const profile = read(MIXED.replaceAll('\n', end));
    assert.deepEqual([profile.functions(), warningsOf(profile)], [read(MIXED).functions(), []]);
  }
});

test('the quotes of Node 8 are no part of a name, but those of a later pattern are', () => {
  const old = [
    'v8-version,6,2,414,46,0',
    'shared-library,"/usr/bin/node",0x9000,0xa000,0',
    'code-creation,LazyCompile,0,7,0x100,16,"a,b C:\\new app\\a.js:1:2",0xf00,~',
    'code-creation,Builtin,3,0x200,16,"ArrayMap"',
    'code-creation,RegExp,4,7,0x300,16,"""\\\\d\\,"',
    tick(1, '0x201', ['0x101', '0x9001']),
    tick(2, '0x301'),
    '',
  ];
  const profile = read(old.join('\n'));
  assert.deepEqual(stacksOf(profile), ['node > a,b > Builtin: ArrayMap', 'RegExp: "\\d,']);
  assert.deepEqual(profile.files().filter((row) => row.name === 'C:/new app/a.js').length, 1);
  assert.deepEqual(stacksOf(read(logOf('code-creation,RegExp,3,0,0x300,16,"a"', tick(1, '0x301')))), ['RegExp: "a"']);
});

test('a log without ticks is refused, with what to do', () => {
  assert.throws(() => read(logOf(code('0x100', 'a /a.js:1:1'))), { code: 'CPUPROF_NO_PROFILE', message: /--prof/ });
});

test('a log that several threads wrote over is read with a warning', () => {
  const isWarned = (profile) => profile.warnings.some(({ code }) => code === 'overwritten-log');
  const start = [code('0x100', 'main /app/a.js:1:14'), tick(1, '0x101')];
  for (const lines of [
    [`code-creation,JS,1${tick(2, '0x101')}`],
    [`tick,0x1${code('0x200', 'work /app/a.js:5:14')}`],
    ['profiler,end', tick(2, '0x101')],
    ['profiler,end', 'ion,JS', 'profiler,end'],
    ['\0'.repeat(40)],
  ])
    assert.ok(isWarned(read(logOf(...start, ...lines))), lines.join());
  assert.ok(!isWarned(read(logOf(...start, code('0x200', 'tick'), 'profiler,end', 'delete,CodeRange,0x1'))));
});
