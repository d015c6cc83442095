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

test('a function is blamed though V8 loses its frame in a built-in', () => {
  const count = (list) => dedupe(list).length;
  const input = (size) => Array.from({ length: size }, (_, index) => index);
  assert.equal(scaling(count, { sizes: [500, 2000], input }).blame.name, 'dedupe');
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
