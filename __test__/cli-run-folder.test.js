// What `cpuprof run` does to its folder when something goes wrong.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { cpuprof, project, start } = require('./support/cli');
const { contentsOf, withFaults } = require('./support/disk');
const { fromText } = require('./support/profiles');

const RUN = ['run', '-n', '-o', 'out'];
const EARLIER = {
  'out/report.html': 'the earlier report',
  'out/run-1/thread-0.pid-1.cpuprofile': JSON.stringify(fromText('first\nfirst')),
  'out/run-2/thread-0.pid-2.cpuprofile': JSON.stringify(fromText('second\nsecond')),
};
const FILES = {
  ...EARLIER,
  'tmp/.keep': '',
  'app.js': "console.error('it ran');",
  'waits.js': "console.error('waiting'); process.stdin.resume();",
};

const listing = (...path) => fs.readdirSync(join(...path)).sort();
const inside = (cwd, more) => ({ env: { TMPDIR: join(cwd, 'tmp') }, ...more });
const assertUntouched = (cwd) => assert.deepEqual(contentsOf(cwd, 'out'), EARLIER);

/** The runs that stderr points to, and their summary. */
async function rescued(cwd, stderr) {
  const [, place] = /nothing in out was replaced; the new recording is in (.*)/.exec(stderr) ?? assert.fail(stderr);
  const { stdout } = await cpuprof(cwd, [place, '--json']);
  return { runs: listing(place).length, samples: JSON.parse(stdout).samples };
}

describe('the folder of cpuprof run', { concurrency: 2 }, () => {
  for (const [code, call, reason] of [
    ['EROFS', 'mkdirSync', 'read-only file system'],
    ['ENOSPC', 'writeFileSync', 'no space left on device'],
  ]) {
    test(`${code} is found before the command starts`, async () => {
      const cwd = project(FILES);
      const bin = withFaults([{ call, code }]);
      const { status, stderr } = await cpuprof(cwd, [...RUN, 'node', 'app.js'], inside(cwd, { bin }));
      assert.deepEqual([status, stderr], [2, `cpuprof: cannot write out: ${reason} (${code})\n`]);
      assertUntouched(cwd);
    });
  }

  for (const [title, args, message] of [
    ['the folder', ['-o', 'app.js'], /cannot write app\.js: not a directory/],
    ["a run's folder", ['-o', 'taken'], /cannot write taken.run-1: not a directory/],
    ["the report's folder", ['-o', 'out', '-f', '../app.js/report.html'], /cannot write .*report\.html: not a dir/],
  ]) {
    test(`a file in the place of ${title} is found before the command starts`, async () => {
      const cwd = project({ ...FILES, 'taken/run-1': '' });
      const { status, stderr } = await cpuprof(cwd, ['run', '-n', ...args, 'node', 'app.js']);
      assert.match(stderr, message);
      assert.deepEqual([status, stderr.includes('it ran')], [2, false]);
      assertUntouched(cwd);
    });
  }

  for (const [title, fault, runs] of [
    ['the first run', { call: 'openSync', path: 'run-1.\\.thread' }, 1],
    ['the second run', { call: 'openSync', path: 'run-2.\\.thread' }, 2],
    ['the last move', { call: 'renameSync', path: 'lock.run-2.thread' }, 2],
  ]) {
    test(`a disk that is full at ${title} costs neither the earlier runs nor the new ones`, async () => {
      const cwd = project(FILES);
      const bin = withFaults([{ ...fault, code: 'ENOSPC' }]);
      const args = [...RUN, '--json', '--runs', '2', 'node', 'app.js'];
      const { status, stdout, stderr } = await cpuprof(cwd, args, inside(cwd, { bin }));
      assert.match(stderr, /cannot write out: no space left on device \(ENOSPC\)\n$/);
      assertUntouched(cwd);
      assert.deepEqual([status, await rescued(cwd, stderr)], [2, { runs, samples: JSON.parse(stdout).samples }]);
    });
  }

  test('a report that cannot be written costs neither the runs nor the summary', async () => {
    const cwd = project(FILES);
    const bin = withFaults([{ call: 'renameSync', path: 'report', code: 'ENOSPC' }]);
    const { status, stdout, stderr } = await cpuprof(cwd, [...RUN, '--json', 'node', 'app.js'], inside(cwd, { bin }));
    assert.match(stderr, /profiles: out\n.*cannot write .*report\.html: no space/s);
    assert.deepEqual([status, JSON.parse(stdout).name], [2, 'node app.js']);
    assert.deepEqual([listing(cwd, 'out'), listing(cwd, 'tmp')], [['report.html', 'run-1'], ['.keep']]);
  });

  for (const selection of [
    ['--thread', '7'],
    ['--thread', 'absent'],
    ['--from', 'no such mark'],
    ['--source-maps', 'absent'],
  ]) {
    test(`${selection.join(' ')} costs neither the earlier runs nor the new one`, async () => {
      const cwd = project(FILES);
      const { status, stderr } = await cpuprof(cwd, [...RUN, ...selection, 'node', 'app.js'], inside(cwd));
      assertUntouched(cwd);
      assert.deepEqual([status, (await rescued(cwd, stderr)).runs], [2, 1]);
    });
  }

  test('a second writer is refused, and the earlier runs stay until the first is done', async () => {
    const cwd = project(FILES);
    const first = start(cwd, [...RUN, 'node', 'waits.js'], inside(cwd, { input: null }));
    await first.printed('waiting');
    const second = await cpuprof(cwd, [...RUN, 'node', 'app.js']);
    const meanwhile = await cpuprof(cwd, ['out']);
    first.child.stdin.end();
    assert.ok(second.stderr.startsWith(`cpuprof: another cpuprof run (pid ${first.child.pid}) is writing to out`));
    assert.deepEqual([second.status, (await first.ended).status], [2, 0]);
    assert.match(meanwhile.stdout, /sum of 2 runs.*first/s);
    assert.deepEqual([listing(cwd, 'out'), listing(cwd, 'out/run-1').length], [['report.html', 'run-1'], 1]);
    assert.deepEqual(listing(cwd, 'tmp'), ['.keep']);
  });

  test('a run that was killed leaves the earlier runs, and keeps nobody out', async () => {
    const cwd = project(FILES);
    const first = start(cwd, [...RUN, 'node', 'waits.js'], inside(cwd, { input: null }));
    await first.printed('waiting');
    process.kill(-first.child.pid, 'SIGKILL');
    await first.ended;
    assert.match((await cpuprof(cwd, ['out'])).stdout, /sum of 2 runs.*first/s);
    assert.equal((await cpuprof(cwd, [...RUN, 'node', 'app.js'])).status, 0);
    assert.deepEqual(listing(cwd, 'out'), ['report.html', 'run-1']);
  });

  test('a signal while the runs are replaced takes effect afterwards', async () => {
    const cwd = project(FILES);
    const bin = withFaults([{ call: 'renameSync', path: 'pid-2\\.cpu', signal: 'SIGINT' }]);
    const { signal, stdout } = await cpuprof(cwd, [...RUN, 'node', 'app.js'], inside(cwd, { bin }));
    assert.match(stdout, /busy/);
    assert.deepEqual(
      [signal, listing(cwd, 'out'), listing(cwd, 'out/run-1').length],
      ['SIGINT', ['report.html', 'run-1'], 1],
    );
  });
});
