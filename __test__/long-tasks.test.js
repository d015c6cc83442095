const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze } = require('cpuprof-native');
const { fromText } = require('./support/profiles.js');

const TIMER = 'processTimers@node:internal/timers:1:1';
const READ = 'onStreamRead@node:internal/stream_base_commons:1:1';
const TICKS = 'processTicksAndRejections@node:internal/process/task_queues:1:1';

const profileOf = (...runs) => analyze(fromText(runs.flatMap(([count, stack]) => Array(count).fill(stack)).join('\n')));
const tasksOf = (profile) =>
  profile.longTasks({ threshold: 3 }).map(({ start, duration, entry }) => [start, duration, entry?.name]);

test('what ends a task', () => {
  for (const between of [
    [1, '(idle)'],
    [2, '(program)'],
  ]) {
    const profile = profileOf([4, `${TIMER} > a`], between, [3, `${TIMER} > b`]);
    assert.deepEqual(tasksOf(profile), [
      [0, 4, 'a'],
      [4 + between[0], 3, 'b'],
    ]);
  }
  assert.deepEqual(tasksOf(profileOf([3, `${TIMER} > a`], [4, `${READ} > b`])), [
    [3, 4, 'b'],
    [0, 3, 'a'],
  ]);
  assert.deepEqual(tasksOf(profileOf([3, `${READ} > a`], [1, TICKS], [3, `${READ} > b`])), [
    [0, 4, 'a'],
    [4, 3, 'b'],
  ]);
  assert.deepEqual(tasksOf(profileOf([3, 'a'], [1, 'b'], [3, 'a']).filter({ ignore: { name: 'b' } })), [
    [0, 3, 'a'],
    [4, 3, 'a'],
  ]);
});

test('microtasks, collections, a lone (program) and cut stacks continue it', () => {
  const cut = [READ, ...Array(254).fill('deep')].join(' > ');
  const profile = profileOf(
    [1, `${TIMER} > a`],
    [1, cut],
    [1, `${TIMER} > a`],
    [1, '(program)'],
    [1, `${TICKS} > b`],
    [1, '(garbage collector)'],
    [9, 'resumed > inner'],
  );
  assert.deepEqual(tasksOf(profile), [[0, 15, 'resumed']]);
  const [{ functions, entry, thread }] = profile.longTasks({ threshold: 15 });
  assert.deepEqual([thread, entry.self, entry.total, functions[0].name, functions[0].self], [0, 0, 9, 'inner', 9]);
  assert.deepEqual(profile.longTasks(), []);
});

test('the summary names one long rebuild among many short requests', () => {
  const requests = Array(100)
    .fill([
      [4, `${READ} > handle`],
      [1, '(idle)'],
    ])
    .flat();
  const profile = profileOf(
    ...requests,
    [180, `${TIMER} > @file:///app/main.js:9:1 > rebuildCache > hash@`],
    [1, '(idle)'],
  );
  assert.equal(profile.summary().functions[0].name, 'handle');
  assert.match(profile.toText(), /Longest busy stretches\n.*\n +180\.00ms +500\.00ms +rebuildCache .*\n\n/);
});

test('a block without app code is named after the dependency that holds it', () => {
  const stacks = `compile@/p/node_modules/tool/a.js:3:1 > scan@/p/node_modules/tool/a.js:9:1\n`.repeat(60);
  assert.match(analyze(fromText(stacks)).toText(), /busy stretches\n.*\n.* compile › scan +\S*tool\/a.js:3/);
});

test('an app function that holds little of a block is not named for it, nor for a wait beside it', () => {
  const lint = 'lint@/p/node_modules/tool/a.js:3:1';
  const block = [
    [100, lint],
    [2, `${lint} > tiny`],
  ];
  const profile = profileOf(...block, [200, '(idle)'], ...block);
  assert.deepEqual([profile.longTasks()[0].entry, profile.waits()[0].before], [null, null]);
  assert.match(profile.toText(), /busy stretches\n.*\n.* lint /);
  assert.match(profile.toText(), /Longest waits\n.*\n.* lint +lint\n/);
});

test('the functions that name a block called one another in that order', () => {
  const named = (...runs) => /busy stretches\n.*\n.*ms {2}(.*?) {2}/.exec(profileOf(...runs).toText())[1];
  assert.equal(named([200, 'tick > rebuild > sort'], [2, 'tick > sort']), 'tick › rebuild › sort');
  assert.equal(named([200, 'tick > rebuild > sort'], [2, 'sort']), 'tick › rebuild › sort');
  assert.match(named([50, 'left'], [50, 'right']), /^(left|right)$/);
  assert.equal(profileOf([200, 'tick > sort'], [2, 'sort']).longTasks()[0].entry.name, 'tick');
});

test("a very deep task has the figures of the profile's own rows", () => {
  const frames = Array.from({ length: 900 }, (_, level) => `f${level % 700}`);
  const down = (depth) => frames.slice(0, depth).join(' > ');
  const profile = profileOf([30, down(900)], [20, down(650)], [9, down(300)], [4, 'other > f649'], [2, down(5)]);
  const [{ entry, functions }] = profile.longTasks();
  const rows = new Map(profile.functions().map((row) => [row.id, row]));
  assert.deepEqual([entry.name, functions.length], ['f0', 10]);
  for (const row of [entry, ...functions]) assert.deepEqual(row, rows.get(row.id));
});
