const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { join } = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { scaling } = require('..');
const { suite } = require('./support/suites');

const sizes = [500, 2000, 8000];
const ids = (size) => Array.from({ length: size }, (_, index) => `id${(index * 7919) % size}`);

function dedupe(list) {
  const seen = [];
  for (const id of list) if (!seen.includes(id)) seen.push(id);
  return seen;
}

test('time in a built-in counts, and its caller is blamed', () => {
  const { exponent, blame, points } = scaling((list) => dedupe(list).length, { sizes: [4000, 250, 1000], input: ids });
  assert.ok(exponent > 1.5, `${exponent}`);
  assert.deepEqual([blame.name, blame.file], ['dedupe', __filename]);
  assert.deepEqual(
    points.map(({ size }) => size),
    [250, 1000, 4000],
  );
});

function total(list) {
  let sum = 0;
  for (const id of list) sum += String(id).length;
  return sum;
}
const count = (list) => dedupe(list).length;
const logged = (list) => dedupe(list).length || console.log('empty');
const joined = (list) => dedupe(list).join();
function withSibling(list) {
  const sum = total(list);
  return sum + count(list);
}
function twice(list) {
  for (let round = 0; round < 2; round++) dedupe(list);
}
function searchesItself(list) {
  dedupe(list.slice(0, 20));
  const seen = [];
  for (const id of list) if (!seen.includes(id)) seen.push(id);
}

// From Node 24, optimised code loses its frame while it searches numbers.
for (const [fn, blamed] of [[count], [logged], [joined], [withSibling], [twice], [searchesItself, 'searchesItself']]) {
  test(`the function that searches is blamed though V8 loses its frame: ${fn.name}`, () => {
    const input = (size) => Array.from({ length: size }, (_, index) => index);
    const { blame, ...rest } = scaling(fn, { sizes: [250, 4000], input });
    assert.deepEqual([blame.name, Object.keys(rest)], [blamed ?? 'dedupe', ['exponent', 'points']]);
  });
}

function equalPairs(list) {
  let pairs = 0;
  for (let i = 0; i < list.length; i++) for (let j = 0; j < i; j++) if (list[i] === list[j]) pairs++;
  return pairs;
}
const hasPairs = (list) => equalPairs(list) > 0;

test('a function is blamed though V8 has inlined it before', () => {
  const input = (size) => Array.from({ length: size }, (_, index) => index);
  for (let round = 0; round < 3000; round++) hasPairs(input(100));
  assert.equal(scaling(hasPairs, { sizes: [250, 2000], input }).blame.name, 'equalPairs');
});

test('each call gets a fresh input, whose making is neither timed nor blamed', () => {
  function sortOnce(list) {
    assert.ok(!list.isUsed);
    list.sort().isUsed = true;
  }
  const { exponent, blame } = scaling(sortOnce, { sizes: [100, 400, 1600], input: (size) => dedupe(ids(size)) });
  assert.ok(exponent > 0.6 && exponent < 1.5, `${exponent}`);
  assert.ok(blame === null || blame.name === 'sortOnce', blame?.name);
});

test('work after an await counts, and the wait does not', async () => {
  const later = (list) => sleep(30).then(() => dedupe(list));
  const { exponent, blame, points } = await scaling(later, { sizes: [1000, 4000], input: ids });
  assert.ok(exponent > 1.5 && points[0].cpu < 30, JSON.stringify(points));
  assert.equal(blame.name, 'dedupe');
});

test('failures are passed on, and end the recording', async () => {
  const listeners = process.listenerCount('exit');
  const fail = () => assert.fail('broken');
  assert.throws(() => scaling(fail, { sizes, input: ids }), /broken/);
  assert.throws(() => scaling(dedupe, { sizes, input: fail }), /broken/);
  await assert.rejects(
    scaling(async () => fail(), { sizes, input: ids }),
    /broken/,
  );
  assert.equal(process.listenerCount('exit'), listeners);
});

test('bad arguments are refused', () => {
  const bad = [[5], [5, 5], [0, 5], [1, Infinity], undefined].map((sizes) => ({ sizes, input: ids }));
  for (const options of [...bad, undefined, { sizes }, { sizes, input: ids, size: 1 }])
    assert.throws(() => scaling(dedupe, options), { code: 'CPUPROF_INVALID_ARGUMENT' });
});

test("in Jest's sandbox, under fake timers and our reporter", () => {
  const files = {
    'jest.config.js': "module.exports = { reporters: ['default', 'cpuprof-native/jest'], transform: {} };",
    'a.test.js': `const { scaling } = require('cpuprof-native');
      ${dedupe}
      jest.useFakeTimers();
      test('grows', async () => {
        const { exponent, blame } = await scaling(async (list) => dedupe(list), { sizes: [500, 4000], input: ${ids} });
        expect([exponent > 1.5, blame.name]).toEqual([true, 'dedupe']);
      }, 60000);`,
  };
  const cwd = suite(files, { jest: 'jest' });
  const { status, stderr } = spawnSync(process.execPath, [join(cwd, 'node_modules/jest/bin/jest.js')], { cwd });
  assert.equal(status, 0, `${stderr}`);
});
