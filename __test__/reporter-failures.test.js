// However a reporter is set up, a failing test is shown, and only once.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { runSuite, suite } = require('./support/suites');

const FAILS = "it('breaks', () => { throw new Error(['out of', 'stock'].join(' ')); });";
const FILES = { 'test/a.test.js': `const { it } = require('node:test'); ${FAILS}` };
const OURS = 'cpuprof-native/node-test';
const HOOKS = ['--import', `${OURS}/hooks`];
const to = (name, destination) => [`--test-reporter=${name}`, `--test-reporter-destination=${destination}`];

function assertShown({ status, output }, once = /failing tests:/g) {
  assert.deepEqual([status, output.match(once)?.length], [1, 1], output);
  assert.match(output, /Error: out of stock/);
  assert.match(output, /cpuprof: report/);
}

for (const [name, args, env] of [
  ['alone', ['--test', ...HOOKS, '--test-reporter', OURS]],
  ['in NODE_OPTIONS', ['--test'], { NODE_OPTIONS: `${HOOKS.join(' ')} --test-reporter "${OURS}"` }],
  ['beside spec', ['--test', ...HOOKS, ...to('spec', 'stdout'), ...to(OURS, 'stdout')]],
  ['beside one that writes a file', ['--test', ...HOOKS, ...to('tap', 'out.tap'), ...to(OURS, 'stdout')]],
  ['beside one that prints nothing', ['--test', ...HOOKS, ...to('./mute.js', 'stdout'), ...to(OURS, 'stderr')]],
]) {
  test(`node:test shows a failure with the reporter ${name}`, async () => {
    const mute = 'module.exports = async function* (events) { for await (const _ of events); };';
    assertShown(await runSuite(suite({ ...FILES, 'mute.js': mute }), args, { env }));
  });
}

const hasConfigFile = Number.parseInt(process.versions.node, 10) >= 22;

test('node:test shows a failure with the reporter in a config file', { skip: !hasConfigFile }, async () => {
  const config = { nodeOptions: { import: [HOOKS[1]], 'test-reporter': [OURS] } };
  const folder = suite({ ...FILES, 'node.config.json': JSON.stringify(config) });
  for (const flag of ['--experimental-default-config-file', '--experimental-config-file=node.config.json']) {
    const run = await runSuite(folder, [flag, '--test']);
    assertShown(run);
    assert.ok(run.tests.breaks.wall > 0, run.output);
  }
});

test('node:test shows a failure with the reporter composed by a script', async () => {
  const script = `require('node:test').run({ files: ['test/a.test.js'] }).on('test:fail', () => { process.exitCode = 1; })
    .compose(require('${OURS}')).pipe(process.stdout);`;
  assertShown(await runSuite(suite({ ...FILES, 'run.js': script }), [...HOOKS, 'run.js']));
});

test('node:test says where the failures are when the reporter writes to a file', async () => {
  const { status, output } = await runSuite(suite(FILES), ['--test', ...HOOKS, ...to(OURS, 'out.txt')]);
  assert.deepEqual([status, /tests failed; see out.txt/.test(output)], [1, true], output);
});

for (const [runner, command, flag] of [
  ['jest', ['node_modules/jest/bin/jest.js', '--cacheDirectory=.cache', '--no-watchman'], '--reporters'],
  ['vitest', ['node_modules/vitest/vitest.mjs', 'run', '--globals'], '--reporter'],
]) {
  for (const others of [[], ['default']]) {
    test(`${runner} shows a failure with the reporter ${others.length > 0 ? 'beside its own' : 'alone'}`, async () => {
      const folder = suite({ 'test/a.test.js': FAILS }, { [runner]: runner });
      const flags = [...others, `cpuprof-native/${runner}`].map((name) => `${flag}=${name}`);
      const { status, output } = await runSuite(folder, [...command, ...flags]);
      assert.deepEqual([status, output.match(/out of stock/g)?.length], [1, 1], output);
    });
  }
}
