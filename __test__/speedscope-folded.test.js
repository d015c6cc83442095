const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze } = require('..');
const { allSamples, byName, stacksOf, warningsOf } = require('./support/checks');

const frames = [
  { name: 'main', file: '/app/a.js', line: 3, col: 7 },
  { name: 'work', file: null, line: -1 },
];
const file = (...profiles) => JSON.stringify({ name: 'job', profiles, shared: { frames } });
const sampled = (changes) => ({
  weights: [2, 1, 4],
  samples: [[0, 1], [], [0]],
  type: 'sampled',
  unit: 'milliseconds',
  ...changes,
});
/** Events such as `O0@5`: frame 0 opens at 5. */
const evented = (text, changes) => ({
  type: 'evented',
  unit: 'milliseconds',
  events: text.split(' ').map((event) => ({ type: event[0], frame: Number(event[1]), at: Number(event.slice(3)) })),
  ...changes,
});

test('speedscope: samples keep their order and positions, and an empty stack is idle', () => {
  const profile = analyze(file(sampled()));
  assert.deepEqual(stacksOf(profile), ['main > work', '(idle)', 'main']);
  assert.deepEqual(
    allSamples(profile).map(({ time }) => time),
    [0, 2, 3],
  );
  const places = profile.sample(0).stack.map(({ file, line, column }) => [file, line, column]);
  assert.deepEqual(
    [profile.name, places],
    [
      'job',
      [
        ['/app/a.js', 3, 7],
        [null, null, null],
      ],
    ],
  );
});

test('speedscope: events become samples, on one axis with the other threads', () => {
  const events = evented('O0@12 O1@13 C1@15 C0@16 O1@19 C1@20', { name: 'events' });
  const profile = analyze(file(events, sampled({ name: 'samples', unit: 'seconds', startValue: 0.01 })));
  assert.deepEqual(byName(profile.thread('events')), { main: 2, work: 3, '(idle)': 3 });
  assert.deepEqual(
    profile.threads.flatMap(({ start, total }) => [start, total]),
    [2, 8, 0, 7000],
  );
});

test('speedscope: units', () => {
  for (const [given, unit, total] of [
    ['nanoseconds', 'milliseconds', 7e-6],
    ['microseconds', 'milliseconds', 0.007],
    ['bytes', 'bytes', 7],
    ['none', 'none', 7],
  ]) {
    const summary = analyze(file(sampled({ unit: given }))).summary();
    assert.equal(summary.unit, unit);
    assert.ok(Math.abs(summary.total / total - 1) < 1e-12, given);
  }
  const mixed = analyze(file(sampled(), sampled({ unit: 'bytes' })));
  assert.deepEqual([mixed.summary().total, warningsOf(mixed)], [7, ['mixed-units']]);
});

test('speedscope: damage is named', () => {
  for (const [text, message] of [
    [file(sampled({ weights: [1, 1] })), /profile 0: its samples and weights differ/],
    [file(sampled(), sampled({ weights: [1, 1, 1, 1] })), /profile 1: its samples and weights differ/],
    [file(sampled({ weights: [-1, 1, 1] })), /"work" is negative/],
    [file(sampled({ samples: [[2], [], []] })), /no frame 2/],
    [file(sampled({ unit: 'furlongs' })), /furlongs/],
    [file(sampled({ type: 'other' })), /neither/],
    [file(sampled({ startValue: 1e308 })), /startValue/],
    [file(evented('O0@1 O1@2 C0@3')), /"main" is left while frame "work" is open/],
    [file(evented('O0@2 C0@1')), /before/],
    [file(evented('O0@1')), /never left/],
    [file(evented('X0@1')), /an event needs/],
    [file(sampled()).slice(0, -9), /cut short/],
  ]) {
    assert.throws(() => analyze(text), { code: 'CPUPROF_MALFORMED', message });
  }
});

test('folded: line ends, blank lines, spaces in names, fractions and repeated stacks', () => {
  const profile = analyze(
    '\r\n[unknown];get size 1.5\r\n  \r\n[unknown];_ZN4Cart3addEi   2 \r\n[unknown];get size 1e1\n 4',
  );
  assert.equal(profile.unit, 'none');
  assert.deepEqual(byName(profile), { 'get size': 11.5, 'Cart::add(int)': 2, '(idle)': 4 });
  assert.equal(byName(profile, 'total')['[unknown]'], 13.5);
  assert.deepEqual(byName(analyze('(garbage collector) 2\nadd(int, int) 3')), {
    '(garbage collector)': 2,
    'add(int, int)': 3,
  });
});

test('folded: other text does not pass for it', () => {
  for (const text of [
    'Chapter 1\nIt was late.',
    'The meeting is in room 12',
    'We came; we left at 5\n',
    'name,count\nmain,3\n',
    'main, 3\nwork, 4\nrest, 5\n',
    'Ann,Room 3\nBo,Room 4\n',
    'name;count\nmain;3\n',
    'a\tb\t3\n',
    'width: 3\nheight: 4\n',
    '12345',
  ]) {
    assert.throws(() => analyze(text), { code: 'CPUPROF_UNKNOWN_FORMAT' }, text);
  }
});

test('folded: a bad line is named by its number', () => {
  for (const line of ['a;b', 'a;b many', 'a;b -1', 'a;b NaN', 'a;b 1e999']) {
    assert.throws(() => analyze(`a;b 1\n\n${line}\na 1`), { code: 'CPUPROF_MALFORMED', message: /line 3: / }, line);
  }
});

test('the limits on nodes and samples hold for both', () => {
  for (const text of ['a;b 1\na 1', file(sampled())]) {
    for (const limits of [{ nodes: 1 }, { samples: 1 }])
      assert.throws(() => analyze(text, { limits }), { code: 'CPUPROF_LIMIT' });
  }
});

test('folded: a carriage return alone ends a line', () => {
  assert.equal(analyze('main;a 2\rmain;b 1\r').summary().total, 3);
});
