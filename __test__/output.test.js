const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { analyze, formatValue } = require('..');
const { fromText } = require('./support/profiles');

const profileOf = (...stacks) => analyze(fromText(stacks.join('\n')));

describe('hotPaths', () => {
  const labelsOf = (profile, options) =>
    profile
      .hotPaths(options)
      .split('\n')
      .map((line) => line.replace(/^.*?% {2}/, ''));

  test('prints value, share of busy time and indented label, largest first', () => {
    assert.deepEqual(profileOf('m', 'm > a', 'm > b', 'm > b', '(idle)', 'n').hotPaths().split('\n'), [
      '   4.00ms  80.0%  m',
      '   2.00ms  40.0%    b',
      '   1.00ms  20.0%    a',
      '   1.00ms  20.0%  n',
    ]);
  });

  test('folds direct recursion, and merges what it calls', () => {
    assert.deepEqual(labelsOf(profileOf('f', 'f > g', 'f > f > f > g')), ['f [recursive ×3]', '  g']);
  });

  test('joins a chain without time of its own, and keeps the ends of a long one', () => {
    assert.deepEqual(labelsOf(profileOf('a > b > c > d')), ['a › b › c › d']);
    assert.deepEqual(labelsOf(profileOf('a > b > c > d > e')), ['a › … 3 frames … › e']);
    assert.deepEqual(labelsOf(profileOf('a > b', 'a > b > c > d')), ['a › b', '  c › d']);
  });

  test('leaves out nodes under minPercent, 1 by default', () => {
    const profile = profileOf(...Array(199).fill('a'), 'b');
    assert.deepEqual(labelsOf(profile), ['a']);
    assert.deepEqual(labelsOf(profile, { minPercent: 0.5 }), ['a', 'b']);
  });

  test('stops labels at 160 characters, and prints no control characters', () => {
    assert.deepEqual(labelsOf(profileOf('é'.repeat(500))), [`${'é'.repeat(159)}…`]);
    const raw = fromText('a');
    raw.nodes[1].callFrame.functionName = 'red\x1b[31m\nnext';
    assert.match(analyze(raw).hotPaths(), /^[ -~]*red[ -~]*next$/);
  });
});

describe('trees', () => {
  const profile = () => profileOf('m > b > y', 'm > b > y', 'm > b > x', 'm > a');
  function namesOf(root) {
    const names = [];
    root.traverse(({ name }) => names.push(name));
    return names.slice(1).join(' ');
  }

  test('traverse visits parents first, and sort orders the whole subtree of that tree alone', () => {
    const shared = profile();
    assert.equal(namesOf(shared.topDown().sort((a, b) => a.name.localeCompare(b.name))), 'm a b x y');
    assert.equal(namesOf(shared.topDown()), 'm b y x a');
  });

  test('toJSON is plain data', () => {
    const node = profile().topDown().children[0].children[1];
    assert.deepEqual(JSON.parse(JSON.stringify(node)), {
      fn: { ...node.fn },
      name: 'a',
      self: 1,
      total: 1,
      percent: 25,
      parentPercent: 25,
      children: [],
    });
  });

  test('a function is given by id, by row, or by a row of another profile', () => {
    const shared = profile();
    const rowIn = (source) => source.functions().find(({ name }) => name === 'b');
    for (const fn of [rowIn(shared).id, rowIn(shared), rowIn(profileOf('p', 'q', 'r', 's', 'b'))]) {
      assert.deepEqual([namesOf(shared.callees(fn)), namesOf(shared.callers(fn))], ['y x', 'm']);
    }
  });
});

test('summary is plain JSON with 20 rows by default, and ties come in a fixed order', () => {
  const names = Array.from({ length: 30 }, (_, index) => `f${index}`);
  const summary = profileOf(...names).summary();
  assert.deepEqual(JSON.parse(JSON.stringify(summary)), summary);
  assert.deepEqual([summary.unit, summary.functions.length], ['milliseconds', 20]);
  assert.deepEqual(
    profileOf(...names.reverse())
      .summary()
      .functions.map(({ name }) => name),
    summary.functions.map(({ name }) => name),
  );
  assert.equal(analyze(fromText('a'), { name: 'checkout' }).summary().name, 'checkout');
});

test('formatValue', () => {
  for (const [value, unit, text] of [
    [0.00072, 'milliseconds', '720ns'],
    [0.0456, 'milliseconds', '45.60µs'],
    [7, undefined, '7.00ms'],
    [-7, undefined, '-7.00ms'],
    [999.999, 'milliseconds', '1.00s'],
    [2250, 'milliseconds', '2.25s'],
    [210_000, 'milliseconds', '3.50min'],
    [512, 'bytes', '512 B'],
    [5.5 * 2 ** 20, 'bytes', '5.50 MB'],
    [42, 'none', '42'],
  ])
    assert.equal(formatValue(value, unit), text);
});
