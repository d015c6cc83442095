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
