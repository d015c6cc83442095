const assert = require('node:assert/strict');
const fs = require('node:fs');
const { extname } = require('node:path');
const { describe, test } = require('node:test');
const { analyzeFile } = require('..');
const { byName } = require('./support/checks');
const { runProgram } = require('./support/programs');

const DATA = ['--require', 'cpuprof-native/file/data'];
const recorded = (run, file = run.written[0]) => byName(analyzeFile(run.path(file)), 'total');

describe('preloads', { concurrency: 2 }, () => {
  for (const flag of ['--require', '--import']) {
    for (const entry of ['/file', '/file/report', '/file/data', '/open', ...(flag === '--require' ? [''] : [])]) {
      test(`${flag} cpuprof-native${entry}`, async () => {
        const run = await runProgram('first(); process.exitCode = 5;', { flags: [flag, `cpuprof-native${entry}`] });
        const isData = entry === '/file/data';
        assert.deepEqual([run.status, run.written.map(extname)], [5, [isData ? '.cpuprofile' : '.html']]);
        if (isData) assert.ok(recorded(run).first > 0);
        if (entry.startsWith('/file')) assert.equal(run.stderr, '');
        else assert.ok(run.stderr.includes(run.written[0]), run.stderr);
      });
    }
  }

  test('another preload that requires the package starts nothing', async () => {
    const files = { 'setup.js': "require('cpuprof-native');" };
    const run = await runProgram('', { flags: ['--require', './setup.js'], files });
    assert.deepEqual([run.status, run.stderr, run.written], [0, '', []]);
  });

  test("the program's marks arrive, and its own default capture does not end the preload's", async () => {
    const source = `const { mark, profile, profileEnd } = require('cpuprof-native');
      mark('early'); profile(); profileEnd(); second();`;
    const run = await runProgram(source, { flags: DATA });
    assert.ok(recorded(run).second > 0);
    assert.equal(analyzeFile(run.path(run.written[0])).marks[0].name, 'early');
  });

  test('workers and forks each leave a file', async () => {
    const source = `const { Worker, isMainThread } = require('node:worker_threads');
      if (isMainThread && !process.send) { new Worker(__filename); require('node:child_process').fork(__filename); }
      first();`;
    const run = await runProgram(source, { flags: DATA });
    assert.equal(run.written.length, 3);
    for (const file of run.written) assert.ok(recorded(run, file).first > 0);
  });

  describe('signals', { skip: process.platform === 'win32', concurrency: 2 }, () => {
    const SERVER = "first(); setInterval(() => {}, 1000); console.log('ready');";

    for (const signal of ['SIGINT', 'SIGTERM']) {
      test(`${signal} writes every capture and still ends the program`, async () => {
        const source = `require('cpuprof-native').profile('own').writeToFile('own'); ${SERVER}`;
        const run = await runProgram(source, { flags: DATA, signal });
        assert.deepEqual([run.signal, run.written.length], [signal, 2]);
        for (const file of run.written) assert.ok(recorded(run, file).first > 0);
      });
    }

    test("the program's own handler runs once and decides", async () => {
      const source = `process.on('SIGTERM', () => { console.log('bye'); setTimeout(process.exit, 50, 7); }); ${SERVER}`;
      const run = await runProgram(source, { flags: DATA, signal: 'SIGTERM' });
      assert.deepEqual([run.status, run.stdout, run.written.length], [7, 'ready\nbye\n', 1]);
    });

    test('a handler that acts only when it is alone still acts', async () => {
      const source = `process.on('SIGTERM', () => process.listenerCount('SIGTERM') === 1 && process.exit(9)); ${SERVER}`;
      const run = await runProgram(source, { flags: DATA, signal: 'SIGTERM' });
      assert.deepEqual([run.status, run.written.length], [9, 1]);
    });

    test('a signal during a script that never waits is not lost', async () => {
      const run = await runProgram("process.kill(process.pid, 'SIGINT'); first();", { flags: DATA });
      assert.equal(run.signal, 'SIGINT');
      assert.ok(fs.statSync(run.path(run.written[0])).size > 0);
    });
  });
});
