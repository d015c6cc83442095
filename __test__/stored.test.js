// Files as earlier releases wrote them. They are never written again: each must keep opening as it is.

const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeFile } = require('..');
const { runSuite, suite } = require('./support/suites');

const stored = (name, version = 1) => join(__dirname, `fixtures/stored/${version}`, name);
const timesOf = (profile) =>
  Object.fromEntries(profile.functions().map(({ name, self, total }) => [name, [self, total]]));

for (const name of ['filtered.cpuprofile', 'filtered.jsonxl']) {
  test(`${name} keeps its times, gap, lines, mark and thread`, () => {
    const profile = analyzeFile(stored(name));
    assert.deepEqual(timesOf(profile), {
      main: [0, 4],
      price: [3, 4],
      '(garbage collector)': [1, 1],
      '(idle)': [1, 1],
    });
    assert.equal(profile.summary().duration, 6);
    assert.deepEqual(
      profile.lines(profile.functions()[0]).map(({ line, self }) => [line, self]),
      [
        [4, 2],
        [null, 1],
      ],
    );
    assert.deepEqual(profile.marks, [{ name: 'paid', time: 2 }]);
    assert.deepEqual([profile.name, profile.threads[0].name, profile.threads[0].pid], ['shop', 'worker 1', 7]);
  });
}

test('hits.cpuprofile keeps its times without a timeline', () => {
  const profile = analyzeFile(stored('hits.cpuprofile'));
  assert.deepEqual(timesOf(profile), { main: [1, 4], price: [3, 3] });
  assert.deepEqual(
    profile.warnings.map(({ code }) => code),
    ['no-timeline'],
  );
});

test('results.json serves as a baseline', async () => {
  const folder = suite({
    'a.test.js': "require('node:test')('burns', () => { require('./src/work.js').burn(300); });",
  });
  const args = ['--test', '--import', 'cpuprof-native/node-test/hooks', '--test-reporter', 'cpuprof-native/node-test'];
  const env = { CPUPROF_BASELINE: stored('results.json') };
  const { output } = await runSuite(folder, [...args, 'a.test.js'], { env });
  assert.match(output, /since the baseline \(1\)\n.* burns .*was 20.8\dms/);
  assert.doesNotMatch(output, /warning/);
});

test('version 2: a thread of cpuprof run keeps its marks, measure, turns and warning', () => {
  const profile = analyzeFile(stored('run.cpuprofile', 2));
  assert.deepEqual(
    profile.marks.map(({ name, time }) => `${name} ${time}`),
    ['cart 84.972', 'pay start 84.972', 'pay end 169.08', 'paid 203.425'],
  );
  assert.deepEqual([profile.threads[0].name, profile.threads[0].pid], ['shop.js (pid 9063)', 9063]);
  assert.deepEqual(timesOf(profile).price, [115.994, 115.994]);
  assert.deepEqual(
    profile.warnings.map(({ code, count }) => [code, count]),
    [['long-gaps', 3]],
  );
  const data = JSON.parse(readFileSync(stored('run.cpuprofile', 2), 'utf8'));
  data.x_cpuprof.turns = undefined;
  const startsOf = (it) => it.longTasks({ threshold: 5 }).map(({ start }) => start);
  assert.deepEqual(startsOf(profile), [90.335, 0, 261.236, 270.886]);
  assert.notDeepEqual(startsOf(analyze(data)), startsOf(profile));
});

test('version 2: a thread with clocks keeps its CPU, its wait for a core, its label and its mark', () => {
  const profile = analyzeFile(stored('clocks.cpuprofile', 2));
  const { busy, cpu, blocked, starved, idle } = profile.summary();
  assert.deepEqual([busy, cpu, blocked, starved, idle], [570.856, 85.422, 170.31, 315.124, 68.567]);
  const times = [timesOf(profile), timesOf(analyzeFile(stored('clocks.cpuprofile', 2), { metric: 'cpu' }))];
  assert.deepEqual(
    times.map(({ price, pay }) => [price[1], pay[1]]),
    [
      [277.524, 141.47],
      [54.823, 8.582],
    ],
  );
  const { total, count } = profile.labels('step').find(({ value }) => value === 'cart');
  assert.deepEqual([total, count, profile.marks], [277.524, 1, [{ name: 'paid', time: 636.383 }]]);
});

test('version 2: a recording of the library keeps its name, mark and times', () => {
  const profile = analyzeFile(stored('library.cpuprofile', 2));
  assert.deepEqual([profile.name, profile.marks], ['shop', [{ name: 'paid', time: 68.262 }]]);
  assert.deepEqual(timesOf(profile).price, [46.442, 46.442]);
});

for (const name of ['filtered.cpuprofile', 'filtered.jsonxl']) {
  test(`version 2: ${name} keeps its times, gaps, mark and thread`, () => {
    const profile = analyzeFile(stored(name, 2));
    assert.deepEqual(timesOf(profile), { main: [0, 3], price: [3, 3], '(idle)': [1, 1] });
    assert.equal(profile.summary().duration, 6);
    assert.deepEqual(profile.marks, [{ name: 'paid', time: 2 }]);
    assert.deepEqual([profile.name, profile.threads[0].name, profile.threads[0].pid], ['shop', 'worker 1', 7]);
  });
}

test('a file from a later version is refused by name, as bytes and as an object', () => {
  const later = readFileSync(stored('run.cpuprofile', 2), 'utf8').replace('"version":2', '"version":99');
  for (const input of [Buffer.from(later), JSON.parse(later)]) {
    assert.throws(() => analyze(input), { code: 'CPUPROF_UNKNOWN_FORMAT', message: /later release.*version 99/ });
  }
});

test('a recording opens though one of its parts has a hit and no sample', () => {
  const part = (startTime, functionName, samples) => ({
    nodes: [
      { id: 1, callFrame: { functionName: '(root)' }, children: [2] },
      { id: 2, callFrame: { functionName }, hitCount: samples.length || 1 },
    ],
    samples,
    timeDeltas: samples.map((_, index) => index && 1000),
    startTime,
    endTime: startTime + samples.length * 1000,
  });
  const earlier = [part(1000, 'first', [2, 2]), part(3000, 'stray', []), part(3000, 'second', [2, 2])];
  const profile = analyze({ ...part(5000, 'stray', []), x_cpuprof: { version: 2, earlier } });
  assert.deepEqual(timesOf(profile), { first: [2, 2], second: [2, 2] });
  assert.deepEqual(profile.warnings, []);
});
