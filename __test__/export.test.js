const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze, merge } = require('..');
const { allSamples, assertClose, byName, stacksOf } = require('./support/checks');
const { readPprof } = require('./support/pprof');
const { deepProfile, fromText, randomProfile } = require('./support/profiles');

function recorded(seed) {
  const raw = randomProfile(seed);
  const startTime = raw.startTime + (seed % 3) * 7001;
  const x_marks = [{ name: 'ready', timestamp: startTime + 50_000 }];
  return analyze({ ...raw, startTime, x_marks, x_threadName: `thread ${seed}`, x_pid: seed, x_tid: 0 });
}

const counted = (seed) => analyze({ ...randomProfile(seed), samples: [], timeDeltas: [] });

const SHAPES = {
  whole: recorded,
  sliced: (seed) => recorded(seed).slice(20.0005, 130.25),
  'without a timeline': counted,
  merged: (seed) => merge([recorded(seed), recorded(seed + 1), counted(seed + 2)]),
};

const frameOf = ({ name, file, line, column }) => JSON.stringify([name, file, line, column]);
const samplesOf = (profile, zero = 0) =>
  allSamples(profile).map(({ thread, time, duration, stack }) => [
    thread,
    time - zero,
    duration,
    stack.map(frameOf).join(),
  ]);

function namedForPprof(frame) {
  const { name, file, line, column } = frame;
  if (name !== '(anonymous)' || !(file || line)) return frame;
  return { ...frame, name: `(anonymous ${[file ?? '', line, column].filter((part) => part !== null).join(':')})` };
}

function sums(entries) {
  const found = {};
  for (const [key, value] of entries) found[key] = (found[key] ?? 0) + value;
  return found;
}

function forSeeds(title, make, check) {
  test(title, () => {
    for (let seed = 1; seed <= 8; seed++) check(make(seed));
  });
}

for (const [shape, make] of Object.entries(SHAPES)) {
  forSeeds(`speedscope reads back the same: ${shape}`, make, (profile) => {
    const again = analyze(profile.export('speedscope'));
    assertClose([again.name, again.unit, again.threads], [profile.name, profile.unit, profile.threads]);
    assertClose(samplesOf(again), samplesOf(profile));
    assertClose(
      [...again.flameChart().duration].sort((a, b) => a - b),
      [...profile.flameChart().duration].sort((a, b) => a - b),
    );
  });

  forSeeds(`folded keeps names and whole microseconds: ${shape}`, make, (profile) => {
    const weights = (it, scale) =>
      sums(allSamples(it).map(({ stack, duration }) => [stack.map(({ name }) => name).join(';'), duration * scale]));
    const text = profile.export('folded').toString();
    const expected = Object.entries(weights(profile, 1000)).filter(([, weight]) => weight >= 0.5);
    assert.match(text, /^(.+ \d+\n)+$/);
    assert.equal(text.split('\n').length - 1, expected.length);
    assertClose(weights(analyze(text), 1), Object.fromEntries(expected), 0.500001);
  });

  forSeeds(`pprof keeps stacks, positions and threads: ${shape}`, make, (profile) => {
    const { strings, types, samples } = readPprof(profile.export('pprof'));
    assert.equal(strings[0], '');
    assert.deepEqual(types.flat(), ['samples', 'count', 'wall', 'nanoseconds']);
    const keyOf = (name, pid, tid, stack) => `${name} ${pid ?? ''} ${tid ?? ''} ${stack.map(frameOf)}`;
    const expected = allSamples(profile).map(({ thread, stack, duration }) => {
      const { name, pid, tid } = profile.threads[thread];
      return [keyOf(name, pid, tid, stack.map(namedForPprof)), 1, duration * 1e6];
    });
    const actual = samples.map(({ labels, stack, values }) => [
      keyOf(labels.thread, labels.pid, labels.tid, stack),
      ...values,
    ]);
    const column = (rows, index) => sums(rows.map((row) => [row[0], row[index]]));
    assert.deepEqual(column(actual, 1), column(expected, 1));
    assertClose(column(actual, 2), column(expected, 2), 0.501);
  });
}

for (const format of ['cpuprofile', 'jsonxl']) {
  for (const [shape, make] of Object.entries({ ...SHAPES, merged: (seed) => SHAPES.merged(seed).thread(1) })) {
    forSeeds(`${format} reads back the same, from time 0: ${shape}`, make, (profile) => {
      const again = analyze(profile.export(format));
      const [{ start }] = profile.threads;
      assertClose(again.threads, [{ ...profile.threads[0], start: 0 }]);
      assertClose(
        again.marks,
        profile.marks.map(({ name, time }) => ({ name, time: time - start })),
      );
      const selfTimes = (it) => sums(it.functions().map((row) => [frameOf(row), row.self]));
      assertClose(selfTimes(again), selfTimes(profile));
      if (make !== counted) assertClose(samplesOf(again), samplesOf(profile, start));
    });
  }

  test(`${format} refuses several threads, and other units`, () => {
    assert.throws(() => SHAPES.merged(1).export(format), { code: 'CPUPROF_INVALID_ARGUMENT', message: /one thread/ });
    assert.throws(() => analyze('a;b 1').export(format), { code: 'CPUPROF_INVALID_ARGUMENT', message: /unit is none/ });
  });
}

test('a gap counts nowhere, and holds later samples in their place', () => {
  const raw = fromText('a\ngap\ngap\nb');
  const profile = analyze({ ...raw, x_accounted: true, x_gapNode: raw.samples[1] });
  for (const format of ['speedscope', 'cpuprofile']) {
    const again = analyze(profile.export(format));
    assert.deepEqual(
      allSamples(again).map(({ time }) => time),
      [0, 3],
    );
    assert.deepEqual([byName(again), again.summary().total], [{ a: 1, b: 1 }, 2]);
  }
  assert.equal(profile.export('folded').toString(), 'a 1000\nb 1000\n');
  assert.deepEqual(
    readPprof(profile.export('pprof')).samples.flatMap(({ values }) => values),
    [1, 1e6, 1, 1e6],
  );
});

test('anonymous functions differ by name in pprof, which adds up those of one name', () => {
  const profile = analyze(fromText('@/a.js:1:5\n@/a.js:1:9\n@/a.js:2:5\n@/b.js:1:5\nnamed@/a.js:3:1'));
  const names = readPprof(profile.export('pprof')).samples.map(({ stack }) => stack[0].name);
  const places = ['/a.js:1:5', '/a.js:1:9', '/a.js:2:5', '/b.js:1:5'];
  assert.deepEqual(names.sort(), [...places.map((place) => `(anonymous ${place})`), 'named']);
});

test('what a slice leaves out is not named, and an empty one is still a file', () => {
  const profile = analyze(fromText('kept\nsecret'));
  assert.doesNotMatch(profile.slice(0, 1).export('speedscope').toString(), /secret/);
  assert.ok(!readPprof(profile.slice(0, 1).export('pprof')).strings.includes('secret'));
  const empty = profile.slice(5, 6);
  assert.equal(analyze(empty.export('speedscope')).summary().samples, 0);
  assert.deepEqual([readPprof(empty.export('pprof')).samples, empty.export('folded').length], [[], 0]);
});

test('no name adds a frame, a line or a weight to folded stacks', () => {
  const names = ['a;b', 'c 9\r\nd', ' ', 'worker 1'];
  const text = analyze(deepProfile(names.length, (level) => names[level]))
    .export('folded')
    .toString();
  assert.equal(text, 'a:b;c 9  d;(anonymous);worker\u00a01 2000\n');
  assert.deepEqual(stacksOf(analyze(text)), ['a:b > c 9  d > (anonymous) > worker 1']);
});

test('values in no unit stay as they are', () => {
  const profile = analyze('a;b 0.25\na 3\n');
  assert.equal(profile.export('folded').toString(), 'a 3\na;b 0.25\n');
  const again = analyze(profile.export('speedscope'));
  assert.deepEqual([again.unit, byName(again)], ['none', { a: 3, b: 0.25 }]);
  assert.deepEqual(readPprof(profile.export('pprof')).types[1], ['weight', 'count']);
  assert.throws(() => analyze('a;b 1e20').export('pprof'), { code: 'CPUPROF_LIMIT', message: /64-bit/ });
});

test('a deep stack is written, but not once for each of its frames', () => {
  const raw = deepProfile(60_000, (level) => `f${level % 7}`);
  for (const format of ['speedscope', 'folded'])
    assert.equal(analyze(analyze(raw).export(format)).sample(0).stack.length, 60_000);
  assert.equal(readPprof(analyze(raw).export('pprof')).samples[0].stack.length, 60_000);

  const samples = raw.nodes.slice(1).map(({ id }) => id);
  const profile = analyze({ ...raw, samples, timeDeltas: samples.map(() => 1000) });
  for (const format of ['speedscope', 'folded', 'pprof']) {
    assert.throws(() => profile.export(format), { code: 'CPUPROF_LIMIT', message: /limit is 1024 MiB/ });
  }
});

const speedscopeOf = (names, track) =>
  analyze(
    JSON.stringify({
      $schema: 'https://www.speedscope.app/file-format-schema.json',
      shared: { frames: names.map((name) => ({ name })) },
      profiles: [{ type: 'sampled', unit: 'milliseconds', ...track }],
    }),
  );

test('samples in no order keep their weights', () => {
  const samples = [[0], [1], [0, 1], [0], [2]];
  const profile = speedscopeOf(['a', 'b', 'c'], { x_unordered: true, samples, weights: [9, 1, 0.25, 2, 4] });
  const kept = profile.filter({ ignore: 'c' });
  const written = JSON.parse(kept.export('cpuprofile'));
  for (const input of [kept.export('cpuprofile'), kept.export('jsonxl'), written]) {
    assert.deepEqual([byName(analyze(input)), analyze(input).summary().samples], [{ a: 11, b: 1.25 }, 4]);
  }
  // Hits share the time evenly in a file that has no durations, or none that fit.
  for (const hitDurations of [undefined, [1], [1, -1, 1]]) {
    const x_cpuprof = { ...written.x_cpuprof, hitDurations };
    assert.deepEqual(byName(analyze({ ...written, x_cpuprof })), { a: 6.125, b: 6.125 });
  }
});

test('a long name on a deep stack is refused before it is repeated at every node', () => {
  const profile = speedscopeOf(['n'.repeat(1 << 20)], { samples: [Array(100_000).fill(0)], weights: [1] });
  for (const format of ['cpuprofile', 'jsonxl'])
    assert.throws(() => profile.export(format), { code: 'CPUPROF_LIMIT', message: /limit is 8192 MiB/ });
  assert.equal(analyze(profile.filter({ collapseRecursion: true }).export('cpuprofile')).summary().busy, 1);
});
