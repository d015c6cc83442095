const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze } = require('..');
const { byName, warningsOf } = require('./support/checks');
const { assertSurvivesMutations } = require('./support/mutations');

const REPORT = `Analysis of sampling shop (pid 42) every 2 milliseconds
Process:         shop [42]
----

Call graph:
    10 Thread_7   DispatchQueue_1: com.apple.main-thread  (serial)
    + 10 main  (in shop) + 41  [0x1010]  main.cc:12
    +   5 Cart::add(int, char const*)  (in shop) + 8  [0x1020]  cart.cc:3
    +   ! 2 read  (in libsystem_kernel.dylib) + 10  [0x7010]
    +   ! 1 ???  (in libz.1.dylib)  load address 0x5000 + 0x10  [0x5010]
    +   3 Cart::add(int, char const*)  (in shop) + 16,20  [0x1028,0x102c]  cart.cc:4
    +   1 ???  (in <unknown binary>)  [0x9000]
    10 Thread_8: price worker
    + 6 __psynch_cvwait  (in libsystem_kernel.dylib) + 10  [0x7020]
    + 4 shop::run::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef (.llvm.12)  (in shop) + 6  [0x1030]
    10 Thread_9
      10 poll  (in shop) + 1  [0x1040]

Total number in stack (recursive counted multiple, when >=5):
        5       main  (in shop) + 41  [0x1010]
`;
const read = (text) => analyze(Buffer.from(text));

test('inclusive counts become self times, added over return addresses', () => {
  const profile = read(REPORT);
  assert.deepEqual(byName(profile), {
    main: 2,
    'Cart::add(int, char const*)': 10,
    read: 4,
    'libz.1.dylib': 2,
    '(unknown)': 2,
    __psynch_cvwait: 12,
    'shop::run::{{closure}}': 8,
    poll: 20,
  });
  assert.equal(byName(profile, 'total').main, 20);
  assert.equal(profile.summary().samples, 30);
  assert.deepEqual(warningsOf(profile), ['no-timeline']);
});

test('threads have names, and only kernel waits are idle', () => {
  const profile = read(REPORT);
  assert.deepEqual(
    profile.threads.map(({ name, pid, tid, busy }) => [name, pid, tid, busy]),
    [
      ['com.apple.main-thread', 42, 7, 20],
      ['price worker', 42, 8, 8],
      ['Thread_9', 42, 9, 20],
    ],
  );
  assert.deepEqual(Object.fromEntries(profile.categories().map(({ name, self }) => [name, self])), {
    native: 48,
    idle: 12,
  });
});

test('CRLF and lines of progress change nothing', () => {
  const progress = 'Sampling process 42 for 1 second with 2 milliseconds of run time between samples\n\n';
  for (const text of [REPORT.replaceAll('\n', '\r\n'), progress + REPORT])
    assert.deepEqual(read(text).functions(), read(REPORT).functions());
});

test('a report cut short anywhere before the end of its call graph is refused with the line', () => {
  for (let end = REPORT.indexOf('Process:'); end < REPORT.indexOf('Total number'); end++) {
    const text = REPORT.slice(0, end);
    const message = new RegExp(`line ${text.replace(/\n$/, '').split('\n').length}:`);
    assert.throws(() => read(text), { code: 'CPUPROF_MALFORMED', message });
  }
});

test('callees with more samples than their caller are refused', () => {
  assert.throws(() => read(REPORT.replace('! 2 read', '! 6 read')), { code: 'CPUPROF_MALFORMED', message: /line 9:/ });
});

test('a damaged report is read or refused', () => {
  assertSurvivesMutations(REPORT, ['\n', '  ', '+ ', '0', 'é', '::', '$', '4294967295', 'e300', '  (in ', '-']);
});

test('a kernel wait stays idle in an export, and its namesake in a program stays busy', () => {
  const profile = read(REPORT);
  for (const format of ['cpuprofile', 'jsonxl', 'speedscope']) {
    const figures = [1, 2].map((thread) => {
      const { busy, idle, packages } = analyze(profile.thread(thread).export(format)).summary();
      return [busy, idle, packages[0].name];
    });
    const expected = [
      [8, 12, profile.thread(1).summary().packages[0].name],
      [20, 0, '(native)'],
    ];
    assert.deepEqual(figures, expected, format);
  }
  assert.equal(analyze(JSON.parse(profile.thread(1).export('cpuprofile'))).summary().idle, 12);
});
