// On a Node that is not in the addon's table, the inspector takes the samples.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { analyzeFile } = require('..');
const { byName } = require('./support/checks');
const { runProgram } = require('./support/programs');
const { assertRan } = require('./support/runs');

const files = { 'future.js': "Object.defineProperty(process.versions, 'node', { value: '99.0.0' });" };
const runInFuture = (source, { preload, ...options } = {}) => {
  const flags = ['--require', './future.js', ...(preload ? ['--require', `cpuprof-native/${preload}`] : [])];
  return runProgram(source, { ...options, files, flags });
};
const profilesOf = (run) => run.written.map((file) => analyzeFile(run.path(file)));
const CHAIN = "require('cpuprof-native').profile().writeToFile('out.cpuprofile'); first();";

describe('the inspector as the source', { concurrency: 2 }, () => {
  test('gives captures that overlap their own samples and marks, and no CPU time', async () => {
    const run = await runInFuture(`const { profile, mark } = require('cpuprof-native');
      profile('a').writeToFile('a.cpuprofile'); first(); mark('half');
      const inner = profile('b').writeToFile('b.cpuprofile'); second(); inner.profileEnd();`);
    const [outer, inner] = profilesOf(run);
    assertRan(outer, 'first', 'second');
    assertRan(inner, 'second');
    assert.equal(byName(inner, 'total').first, undefined);
    assert.deepEqual([outer.marks.map(({ name }) => name), outer.summary().cpu ?? null], [['half'], null]);
  });

  for (const [how, source] of Object.entries({
    exits: 'process.exit(3);',
    throws: "throw new Error('no');",
    'sends itself a harmless signal': "process.kill(process.pid, 'SIGWINCH');",
  })) {
    test(`keeps a program that ${how}`, { skip: process.platform === 'win32' }, async () => {
      const run = await runInFuture(CHAIN + source);
      assert.deepEqual(run.written, ['out.cpuprofile'], run.stderr);
      assertRan(profilesOf(run)[0], 'first');
    });
  }

  test('keeps a program that gets SIGINT while it waits', { skip: process.platform === 'win32' }, async () => {
    const run = await runInFuture(`${CHAIN} console.log('ready'); setInterval(() => {}, 1000);`, { signal: 'SIGINT' });
    assert.equal(run.signal, 'SIGINT');
    assertRan(profilesOf(run)[0], 'first');
  });

  test('says why a program that never waits has no file', { skip: process.platform === 'win32' }, async () => {
    const run = await runInFuture(`${CHAIN} console.log('ready'); for (;;);`, { signal: 'SIGINT' });
    assert.deepEqual([run.signal, run.written], ['SIGINT', []]);
    assert.match(run.stderr, /^cpuprof: .*inspector/);
  });

  test('says why a program without exit listeners has no file', async () => {
    const run = await runInFuture(`${CHAIN} process.removeAllListeners('exit');`);
    assert.match(run.stderr, /^cpuprof: .*inspector.*\n$/);
  });

  test('records a worker under a preload', async () => {
    const source =
      "const { Worker, parentPort } = require('worker_threads'); parentPort ? second() : new Worker(__filename);";
    const run = await runInFuture(source, { preload: 'file/data' });
    assert.equal(run.written.length, 2, run.stderr);
    assert.ok(profilesOf(run).some((profile) => byName(profile, 'total').second));
  });

  test('finds a stall', async () => {
    const run = await runInFuture('setTimeout(function block() { spin(250); }, 50);', { preload: 'watch' });
    assert.ok(
      profilesOf(run).some((profile) => profile.longTasks()[0].entry?.name === 'block'),
      run.stderr,
    );
  });
});
