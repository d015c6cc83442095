const assert = require('node:assert/strict');
const { test } = require('node:test');
const { ProfileBuilder } = require('cpuprof-native');
const { byName } = require('./support/checks.js');

const [main, load] = [{ name: 'main', file: '/app/a.py', line: 3 }, { name: 'load' }];

test('samples in any unit', () => {
  for (const [unit, weight, shown, value] of [
    ['nanoseconds', 1500, 'milliseconds', 0.0015],
    ['microseconds', 1500, 'milliseconds', 1.5],
    [undefined, 1.001, 'milliseconds', 1.001],
    ['seconds', 1.5, 'milliseconds', 1500],
    ['bytes', 4096, 'bytes', 4096],
    ['none', 0.25, 'none', 0.25],
  ]) {
    const profile = new ProfileBuilder({ unit, name: 'job' })
      .appendSample([main, load], weight)
      .appendSample([], weight)
      .build();
    assert.deepEqual([profile.name, profile.unit, profile.summary().idle], ['job', shown, value]);
    assert.deepEqual(byName(profile, 'total'), { main: value, load: value, '(idle)': value });
  }
});

test('frames that open and close, with idle time between', () => {
  const builder = new ProfileBuilder()
    .enterFrame(main, 10)
    .enterFrame(load, 11)
    .leaveFrame({ ...load }, 14)
    .leaveFrame(main, 16);
  const early = builder.build();
  const profile = builder.enterFrame(load, 20).leaveFrame(load, 21).build();
  assert.deepEqual(byName(profile), { main: 3, load: 4, '(idle)': 4 });
  assert.deepEqual([...profile.flameChart().start], [0, 1, 6, 10]);
  assert.equal(early.summary().total, 6);
  const { file, line, column } = profile.functions({ sort: 'total' })[0];
  assert.deepEqual([file, line, column], ['/app/a.py', 3, null]);
});

test('one name in two places is two functions', () => {
  const other = { ...main, line: 9 };
  const profile = new ProfileBuilder().appendSample([main], 1).appendSample([other], 2).appendSample([main], 4).build();
  assert.deepEqual(
    profile.functions().map(({ line, self }) => [line, self]),
    [
      [3, 5],
      [9, 2],
    ],
  );
});

test('a mistake names its frame, and leaves the builder usable', () => {
  const builder = new ProfileBuilder().enterFrame(main, 5);
  for (const [mistake, message] of [
    [() => builder.appendSample([main, load], Number.NaN), /"load" is not a number/],
    [() => builder.appendSample([load], -1), /"load" is negative/],
    [() => builder.appendSample([load], Infinity), /"load" is too large/],
    [() => builder.enterFrame(load, 4), /"load" is before/],
    [() => builder.leaveFrame(load, 6), /"load" is left while frame "main" is open/],
    [() => builder.build(), /"main" is never left/],
    [() => builder.enterFrame({ name: 3 }, 6), /a frame must be/],
  ]) {
    assert.throws(mistake, { code: 'CPUPROF_INVALID_ARGUMENT', message });
  }
  assert.deepEqual(byName(builder.leaveFrame(main, 7).build()), { main: 2 });
});
