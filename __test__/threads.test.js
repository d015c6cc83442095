const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze, merge } = require('cpuprof-native');
const { fromText } = require('./support/profiles.js');

const first = () => analyze({ ...fromText('main > a\nmain > a\n(idle)'), x_threadName: 'server', x_pid: 7, x_tid: 0 });
function second() {
  const raw = fromText('main > b\nmain > a');
  const startTime = raw.startTime + 10_000;
  return analyze({ ...raw, startTime, x_marks: [{ name: 'ready', timestamp: startTime + 1700 }] }, { name: 'job' });
}
const costs = (profile) => profile.functions().map(({ name, self, total }) => [name, self, total]);

test('a merge sums the figures and lines the threads up on one clock', () => {
  const both = merge([second(), first()]);
  assert.deepEqual(both.threads, [
    { name: 'job', pid: null, tid: null, start: 10, total: 2, busy: 2 },
    { name: 'server', pid: 7, tid: 0, start: 0, total: 3, busy: 2 },
  ]);
  assert.deepEqual(costs(both), [
    ['a', 3, 3],
    ['(idle)', 1, 1],
    ['b', 1, 1],
    ['main', 0, 4],
  ]);
  assert.deepEqual(both.marks, [{ name: 'ready', time: 11 }]);
  assert.equal(both.summary().duration, 12);
  assert.deepEqual(costs(both.slice('ready')), [
    ['a', 1, 1],
    ['main', 0, 1],
  ]);
});

test('a thread is chosen by index or name, and keeps its place and the ids', () => {
  const both = merge([first(), second()]);
  assert.deepEqual(costs(both.thread('job')), costs(second()));
  assert.equal(both.thread(1).threads[0].start, 10);
  assert.equal(both.thread(0).functions()[0].id, both.functions()[0].id);
});

test('wrong choices name the threads that there are', () => {
  const code = 'CPUPROF_INVALID_ARGUMENT';
  assert.throws(() => merge([first(), second()]).thread(2), { code, message: /0 "server", 1 "job"/ });
  assert.throws(() => merge([first(), first()]).thread('server'), { code, message: /choose by index/ });
  for (const wrong of [[], [{}], first()]) assert.throws(() => merge(wrong), { code });
});
