// A reporter leaves the runner's coverage as it is without it.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { runSuite, suite } = require('./support/suites');

const testOf = (call) => `const price = require('../src/price.js');
  (globalThis.it ?? require('node:test').it)('${call}', () => { price.${call}; });`;

/** Two files, since a recording ends between them. */
const FILES = {
  'src/price.js': `exports.net = function net(gross) {
      if (gross < 0) {
        throw new Error('never');
      }
      return gross / 1.2;
    };
    exports.tax = function tax(gross) {
      if (gross > 100) {
        return 20;
      }
      return 0;
    };
    exports.unused = function unused() {
      return 1;
    };`,
  'test/a.test.js': testOf('net(1)'),
  'test/b.test.js': testOf('tax(1)'),
};

const readJson = (...path) => JSON.parse(fs.readFileSync(join(...path), 'utf8'));

/** `read` gives the coverage of a run. */
async function assertSameCoverage({ args, added, env, read }) {
  const [plain, reported] = await Promise.all(
    [[], added].map(async (more) => {
      const folder = suite(FILES, { jest: 'jest', mocha: 'mocha' });
      const run = await runSuite(folder, [...args, ...more], { env });
      assert.equal(run.status, 0, run.output);
      return { ...run, coverage: read(folder, run.output) };
    }),
  );
  assert.deepEqual(reported.coverage, plain.coverage);
  assert.equal(reported.list.filter(({ wall }) => wall > 0).length, 2, reported.output);
  assert.doesNotMatch(reported.output, /warning|Cannot retrieve/);
  return plain.coverage;
}

test('Mocha under NODE_V8_COVERAGE, which is what c8 reads', async () => {
  const functions = await assertSameCoverage({
    args: ['node_modules/mocha/bin/mocha.js'],
    added: ['--reporter', require.resolve('cpuprof-native/mocha')],
    env: { NODE_V8_COVERAGE: 'raw' },
    read: (folder) =>
      fs
        .readdirSync(join(folder, 'raw'))
        .flatMap((name) => readJson(folder, 'raw', name).result)
        .find(({ url }) => url.endsWith('price.js')).functions,
  });
  const counts = functions.slice(1).map(({ ranges }) => ranges.map(({ count }) => count));
  assert.deepEqual(counts, [[1, 0], [1, 0], [0]]);
});

test('node --test --experimental-test-coverage', async () => {
  const spec = ['--test-reporter=spec', '--test-reporter-destination=stdout'];
  const ours = ['--test-reporter=cpuprof-native/node-test', '--test-reporter-destination=stdout'];
  const row = await assertSameCoverage({
    args: ['--test', '--experimental-test-coverage', ...spec],
    added: ['--import', 'cpuprof-native/node-test/hooks', ...ours],
    read: (_, output) => /price\.js.*/.exec(output)[0].replace(/ +/g, ' ').trim(),
  });
  assert.match(row, /3-4 9-10 14$/);
});

test("Jest's v8 provider", async () => {
  const coverage = ['--coverage', '--coverageProvider=v8', '--coverageReporters=json-summary'];
  const total = await assertSameCoverage({
    args: ['node_modules/jest/bin/jest.js', '-i', '--cacheDirectory=.cache', '--no-watchman', ...coverage],
    added: ['--reporters=default', '--reporters=cpuprof-native/jest'],
    read: (folder) => readJson(folder, 'coverage/coverage-summary.json').total,
  });
  assert.deepEqual([total.functions.covered, total.functions.total], [2, 3]);
});
