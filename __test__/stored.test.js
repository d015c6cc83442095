// Files as earlier releases wrote them. They are never written again: each must keep opening as it is.

const assert = require('node:assert/strict');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyzeFile } = require('..');
const { runSuite, suite } = require('./support/suites');

const stored = (name) => join(__dirname, 'fixtures/stored/1', name);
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
