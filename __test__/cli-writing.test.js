// The files that the commands write: over no input, whole or not at all, and with errors that name them.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { analyze } = require('..');
const { writeOutputAsync } = require('../lib/output/async-files.js');
const { cpuprof, project } = require('./support/cli');
const { contentsOf, withFaults } = require('./support/disk');
const { fromText } = require('./support/profiles');

const text = JSON.stringify(fromText('a\nb'));
const FILES = { 'a.json': text, 'runs/run-1/b.json': text, 'maps/main.js.map': '{}', 'app.js': '', old: 'earlier' };
const WRITERS = [
  ['report', 'a.json', '-n', '-f'],
  ['convert', 'a.json', '--format', 'folded', '-f'],
  ['compare', '--base', 'a.json', '--head', 'a.json', '--report'],
];

describe('writing', { concurrency: 2 }, () => {
  for (const args of [
    ...WRITERS.map((writer) => [...writer, './a.json']),
    ['report', 'a.json', '-n', '-f', 'link'],
    ['report', 'link', '-n', '-o', 'runs', '-f', '../a.json'],
    ['report', 'runs', '-n', '-f', 'runs/run-1/b.json'],
    ['report', 'a.json', '-n', '--source-maps', 'maps', '-f', 'maps/main.js.map'],
    ['run', '-n', '-o', '.', '-f', 'app.js', 'node', 'app.js'],
  ]) {
    test(`overwrites no input: ${args.join(' ')}`, async () => {
      const cwd = project(FILES);
      fs.symlinkSync('a.json', join(cwd, 'link'));
      const before = contentsOf(cwd, '.');
      const { status, stderr } = await cpuprof(cwd, args);
      assert.match(stderr, /is an input of this command/);
      assert.deepEqual([status, contentsOf(cwd, '.')], [2, before]);
    });
  }

  test('a report in the folder that is read can be written again', async () => {
    const cwd = project(FILES);
    const args = ['report', 'runs/run-1', '-n', '-f', 'runs/run-1/report.html'];
    assert.deepEqual([(await cpuprof(cwd, args)).status, (await cpuprof(cwd, args)).status], [0, 0]);
  });

  for (const writer of WRITERS) {
    test(`${writer[0]} on a full disk names the file, and leaves it as it was`, async () => {
      const cwd = project(FILES);
      const before = contentsOf(cwd, '.');
      const bin = withFaults([{ call: 'writeFileSync', code: 'ENOSPC' }]);
      const { status, stderr } = await cpuprof(cwd, [...writer, 'old'], { bin });
      assert.ok(stderr.endsWith(`cannot write ${join(cwd, 'old')}: no space left on device (ENOSPC)\n`), stderr);
      assert.deepEqual([status, contentsOf(cwd, '.')], [2, before]);
    });

    test(`${writer[0]} leaves no draft when it is interrupted`, async () => {
      const cwd = project(FILES);
      const before = fs.readdirSync(cwd);
      const bin = withFaults([{ call: 'writeFileSync', signal: 'SIGTERM' }]);
      const { signal } = await cpuprof(cwd, [...writer, 'old'], { bin });
      assert.deepEqual([signal, fs.readdirSync(cwd)], ['SIGTERM', before]);
    });
  }

  test('the next write clears the draft of a process that was killed', async () => {
    const cwd = project(FILES);
    const count = fs.readdirSync(cwd).length;
    await cpuprof(cwd, [...WRITERS[1], 'old'], { bin: withFaults([{ call: 'writeFileSync', signal: 'SIGKILL' }]) });
    assert.deepEqual([fs.readdirSync(cwd).length, contentsOf(cwd, 'old')], [count + 1, { old: 'earlier' }]);
    await cpuprof(cwd, [...WRITERS[1], 'old']);
    assert.equal(fs.readdirSync(cwd).length, count);
  });

  test('a folder that cannot be made gives its true cause', async () => {
    const bin = withFaults([{ call: 'mkdirSync', code: 'EROFS' }]);
    const { stderr } = await cpuprof(project(FILES), [...WRITERS[0], 'new/er/r.html'], { bin });
    assert.match(stderr, /cannot write .*r\.html: read-only file system \(EROFS\)/);
  });

  test("the library's errors keep their code, and name the caller's path", async () => {
    const path = join(project(FILES), 'a.json/report.html');
    const expected = { code: 'ENOTDIR', path, message: `cannot write ${path}: not a directory (ENOTDIR)` };
    assert.throws(() => analyze(text).writeReport(path), expected);
    await assert.rejects(
      writeOutputAsync(path, '', () => ['text']),
      expected,
    );
  });
});
