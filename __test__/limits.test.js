// Small profiles whose answers grow as a square. Each is refused at its limit, and stays usable.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze, ProfileBuilder } = require('..');
const { deepProfile } = require('./support/profiles');

const overLimit = (message) => ({ code: 'CPUPROF_LIMIT', message });

/** One stack whose tip takes turns with idle time. */
function deepTasks(depth, count) {
  const raw = deepProfile(depth, (level) => `f${level % 2}`);
  const idle = { ...raw.nodes[0], id: depth + 2, callFrame: { functionName: '(idle)', url: '' }, children: [] };
  raw.nodes[0].children.push(idle.id);
  const samples = Array(count)
    .fill([depth + 1, idle.id])
    .flat();
  return analyze({ ...raw, nodes: [...raw.nodes, idle], samples, timeDeltas: samples.map(() => 60_000) });
}

test('rows stop at 500 MiB of JSON', () => {
  const builder = new ProfileBuilder();
  const file = `https://example.com/${'x'.repeat(2 ** 20)}.js`;
  for (let index = 0; index < 510; index++) builder.appendSample([{ name: `f${index}`, file }], 1);
  const profile = builder.build();
  assert.throws(() => profile.summary({ top: 510 }), overLimit(/500 MiB.*fewer rows/));
  assert.equal(profile.summary({ top: 2 }).functions.length, 2);
});

test('tasks and waits have no limit on their frames', () => {
  const profile = deepTasks(20_000, 5100);
  assert.deepEqual([profile.longTasks().length, profile.waits({ threshold: 50 }).length], [5100, 5100]);
});

test('a flame chart and a bottom-up tree are refused before they are built', () => {
  assert.throws(() => deepTasks(20_000, 2600).flameChart(), overLimit(/50000000 calls/));
  const depth = 4000;
  const raw = deepProfile(depth, (level) => `f${level}`);
  const samples = Array.from({ length: depth }, (_, level) => level + 2);
  const profile = analyze({ ...raw, samples, timeDeltas: samples.map(() => 1000) });
  assert.throws(
    () => profile.bottomUp().traverse(() => assert.fail('a node was made')),
    overLimit(/too large to unfold/),
  );
  let count = 0;
  profile.bottomUp({ maxDepth: 2 }).traverse(() => count++);
  assert.equal(count, 2 * depth);
});
