const assert = require('node:assert/strict');
const { test } = require('node:test');
const { BUDGET, BURN, TESTS, WORK, assertCart, runSuite, suite } = require('./support/suites');

const IMPORTS = `import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, it } from 'vitest';
import { burn } from '../src/typed.ts';
`;

for (const pool of ['forks', 'threads']) {
  test(`Vitest on ${pool}: blame in the original TypeScript, budgets, overlap and shards`, async () => {
    const config = { pool, testTimeout: 50_000, hookTimeout: 50_000, fileParallelism: false };
    const reporters = ['default', ['cpuprof-native/vitest', { budget: BUDGET }]];
    const files = {
      'vitest.config.mjs': `export default ${JSON.stringify({ cacheDir: '.cache', test: { ...config, reporters } })};`,
      'src/typed.ts': `interface Unused {\n  a: 1;\n}\n${WORK}export { burn };`,
      'src/heavy.ts': "import { burn } from './typed.ts'; burn(200);",
      'test/cart.test.js':
        IMPORTS +
        TESTS.replace("() => { require('../src/heavy.js'); }", "async () => { await import('../src/heavy.ts'); }"),
      'test/b.test.js': `${IMPORTS} it.concurrent.each(['one', 'two'])('%s', async () => { await sleep(20); burn(150); });`,
    };
    const command = ['node_modules/vitest/vitest.mjs', 'run', '--shard=1/1'];
    const run = await runSuite(suite(files, { vitest: 'vitest' }), command, { results: 'cpuprof/results.1.json' });
    assertCart(run, { blamed: { ...BURN, file: 'src/typed.ts', line: 10 } });
    assert.deepEqual([run.tests.one.overlapping, run.tests.two.overlapping], [true, true]);
  });
}

test('a test does not get the figures of a namesake that skipped itself', async () => {
  const source = `import { it } from 'vitest'; import { burn } from '../src/work.js';
    it('same', ({ skip }) => skip()); it('same', () => { burn(100); }, 50_000);`;
  const folder = suite({ 'test/a.test.js': source }, { vitest: 'vitest' });
  const command = ['node_modules/vitest/vitest.mjs', 'run', '--reporter=cpuprof-native/vitest'];
  const { list, output } = await runSuite(folder, command);
  assert.deepEqual(
    list.map(({ status, cpu }) => [status, cpu > 40]),
    [
      ['skipped', false],
      ['passed', true],
    ],
    output,
  );
});

test("a fixture's set-up and tear-down are no part of a body, in any attempt", async () => {
  const source = `import { test } from 'vitest'; import { burn } from '../src/work.js';
    let attempts = 0;
    const it = test.extend({
      table: async ({}, use) => { burn(100); await use([1]); burn(100); },
      server: [async ({}, use) => { burn(100); await use(2); burn(100); }, { scope: 'file', auto: true }],
    });
    it('first', () => {});
    it('again', { retry: 1 }, ({ table, expect }) => { expect([table, attempts++]).toEqual([[1], 1]); });
    test('writes', async (context) => { await 0; burn(100); context.mine = 1; });`;
  const folder = suite({ 'test/a.test.js': source }, { vitest: 'vitest' });
  const command = ['node_modules/vitest/vitest.mjs', 'run', '--testTimeout=50000', '--reporter=cpuprof-native/vitest'];
  const { status, list, hooks, output } = await runSuite(folder, command);
  assert.equal(status, 0, output);
  assert.deepEqual(
    list.map(({ cpu, hooks }) => [cpu > 40, hooks > 40]),
    [
      [false, true],
      [false, true],
      [true, true],
    ],
    output,
  );
  assert.deepEqual(hooks.map(({ name }) => name).sort(), ['fixture server', 'fixture table', 'tear-down']);
  for (const hook of hooks) assert.equal(hook.functions[0].name, 'burn');
});

test('a Vitest that is too old gets a warning, and keeps its own runner', async () => {
  const source = `const Reporter = require('cpuprof-native/vitest');
    for (const version of [undefined, '2.1.9']) new Reporter().onInit({ version, reporters: [{ reportSummary() {} }] });`;
  const { status, output } = await runSuite(suite({ 'old.js': source }), ['old.js']);
  assert.deepEqual([status, output.match(/warning: .*Vitest 4.1 or later/g)?.length], [0, 2], output);
});
