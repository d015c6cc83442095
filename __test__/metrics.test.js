const assert = require('node:assert/strict');
const { join } = require('node:path');
const { test } = require('node:test');
const { ProfileBuilder, analyze, analyzeFile } = require('..');
const { cpuprof, project } = require('./support/cli');

const exported = (unit, name, weight) =>
  new ProfileBuilder({ unit }).appendSample([{ name }], weight).build().export('speedscope');
const folder = project({
  'a.json': exported('bytes', 'allocate', 4096),
  'b.json': exported('milliseconds', 'work', 3),
});
const both = ['a.json', 'b.json'].map((name) => join(folder, name));
const figuresOf = (profile) => [profile.metric, profile.unit, profile.summary().total];

test('an input with one metric names it', () => {
  const timed = analyzeFile(both[1], { metric: 'time' });
  assert.deepEqual([timed.metric, timed.metrics], ['time', ['time']]);
  assert.deepEqual(figuresOf(analyzeFile(both[0])), ['bytes', 'bytes', 4096]);
  assert.deepEqual(analyze('main;work 2\n').metrics, ['count']);
});

test('time is the default among several, and the option chooses another', () => {
  assert.deepEqual(figuresOf(analyzeFile(folder)), ['time', 'milliseconds', 3]);
  const bytes = analyzeFile(folder, { metric: 'bytes' });
  assert.deepEqual(figuresOf(bytes), ['bytes', 'bytes', 4096]);
  for (const profile of [bytes, bytes.filter({ focus: 'allocate' }), bytes.thread(0)]) {
    assert.deepEqual([profile.metric, profile.metrics], ['bytes', ['bytes', 'time']]);
  }
});

test('an unknown metric is refused with the known ones', () => {
  const code = 'CPUPROF_INVALID_ARGUMENT';
  assert.throws(() => analyzeFile(folder, { metric: 'joules' }), { code, message: /"joules".*bytes, time/ });
  assert.throws(() => analyzeFile(folder, { metric: 1 }), { code });
});

test('--metric does the same', async () => {
  const { stdout } = await cpuprof(folder, ['.', '--metric', 'bytes', '--json']);
  assert.equal(JSON.parse(stdout).total, 4096);
  const { status, stderr } = await cpuprof(folder, ['.', '--metric', 'joules']);
  assert.equal(status, 2);
  assert.match(stderr, /"joules".*bytes, time/);
});
