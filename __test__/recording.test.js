const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const cpuprof = require('..');
const { jsonPieces } = require('../lib/output/json.js');
const { byName, scratchFolder } = require('./support/checks');
const { runProgram } = require('./support/programs');
const { spin } = require('./support/spin');

const { analyzeFile, createReport, mark, measure, profile, profileEnd } = cpuprof;
const folder = scratchFolder();
const LOAD = "const profiler = require('cpuprof-native');";
const INVALID = { code: 'CPUPROF_INVALID_ARGUMENT' };

const first = () => spin(30);
const second = () => spin(30);
const ran = (result) => ['first', 'second'].filter((name) => byName(result, 'total')[name] > 0);
const assertPage = (path) => assert.ok(/^<!doctype html>.*<\/script>\s*$/is.test(fs.readFileSync(path, 'utf8')), path);

test('captures overlap, and a running name gives its capture', () => {
  const outer = profile('outer');
  assert.equal(profile('outer'), outer);
  first();
  profile('inner', { interval: 0.5 });
  second();
  assert.deepEqual(ran(profileEnd('inner').profile), ['second']);
  const recording = profileEnd('outer');
  assert.deepEqual(ran(recording.profile), ['first', 'second']);
  assert.equal(outer.profileEnd(), recording);
  assert.equal(recording.summary().name, 'outer');
  assert.throws(() => profileEnd('outer'), INVALID);
});

test('marks survive each kind of file and name the ends of a slice', async () => {
  const capture = profile();
  first();
  mark('half');
  second();
  const recording = capture.mark('done').profileEnd();
  capture.mark('late');
  for (const writer of ['writeToFile', 'writeToFileAsync', 'writeJsonxlToFile']) {
    const read = analyzeFile(await recording[writer](join(folder, 'not', 'there', writer)));
    assert.deepEqual(read.marks, recording.profile.marks);
    assert.deepEqual(
      read.marks.map(({ name }) => name),
      ['half', 'done'],
    );
    assert.equal(byName(read.slice(undefined, 'half'), 'total').second, undefined);
    assert.ok(ran(read.slice('half', 'done')).includes('second'));
  }
});

test('starting, stopping and writing go to (profiler), not to the caller', () => {
  profile('outer', { interval: 0.2 });
  (function caller() {
    for (let round = 0; round < 5; round++) profile('inner').profileEnd().writeReport(join(folder, 'inner.html'));
  })();
  const { data, profile: result } = profileEnd('outer');
  const own = data.nodes.filter(({ callFrame }) => callFrame.functionName === '(profiler)');
  assert.equal(own.length, 1);
  assert.ok(data.nodes[0].children.includes(own[0].id));
  assert.equal(data.samples.length, data.timeDeltas.length);
  // Only a busy machine may give a warning.
  assert.deepEqual(
    result.warnings.filter(({ code }) => code !== 'long-gaps'),
    [],
  );
  const names = data.nodes.map(({ callFrame }) => callFrame.functionName);
  for (const name of ['post', 'writeOutput', 'analyze']) assert.ok(!names.includes(name), name);
  const { caller = 0, '(profiler)': profiler } = byName(result, 'total');
  assert.ok(caller < profiler, `${caller} against ${profiler}`);
});

test('every action runs, in order, before the first failure is thrown', () => {
  const calls = [];
  const capture = profile('failing')
    .onEnd(() => assert.fail('broken'))
    .writeToFile(join(folder, 'kept'))
    .onEnd(() => calls.push(fs.existsSync(join(folder, 'kept'))));
  assert.throws(capture.profileEnd, /broken/);
  capture.onEnd((recording) => calls.push(recording === capture.profileEnd()));
  assert.deepEqual(calls, [true, true]);
});

test('measure gives the value of sync and async work, and passes failures on', async () => {
  const sync = measure(() => first() ?? 7);
  assert.deepEqual([sync.value, ran(sync.profile)], [7, ['first']]);
  const later = await measure(async () => {
    await sleep(5);
    mark('awake');
    return second() ?? 8;
  });
  assert.deepEqual([later.value, ran(later.profile), later.profile.marks[0].name], [8, ['second'], 'awake']);
  assert.throws(() => measure(() => assert.fail('sync')), /sync/);
  await assert.rejects(
    measure(async () => assert.fail('async')),
    /async/,
  );
  assert.equal(mark('nothing runs now'), undefined);
});

test('createReport takes an object, bytes or text', async () => {
  const { data } = measure(first);
  for (const form of [data, JSON.stringify(data), Buffer.from(JSON.stringify(data))]) {
    const report = createReport(form, 'titled.cpuprofile');
    const path = report.writeToFile(join(folder, 'sync.html'));
    assertPage(path);
    assert.match(fs.readFileSync(path, 'utf8'), /<title>[^<]*titled\.cpuprofile/);
    assert.ok(fs.readFileSync(await report.writeToFileAsync(join(folder, 'async.html'))).equals(fs.readFileSync(path)));
  }
});

test('bad arguments are refused at the call', async () => {
  for (const interval of [0, -1, NaN, Infinity, '1']) assert.throws(() => profile('bad', { interval }), INVALID);
  const capture = profile('strict');
  for (const call of [
    () => profile({}),
    () => mark('a', 'unknown'),
    () => measure(1),
    () => capture.mark(),
    () => capture.onEnd('a'),
    () => capture.writeToFile(3),
    () => capture.writeReport('a.html', { source: false }),
  ]) {
    assert.throws(call, INVALID);
  }
  await assert.rejects(capture.profileEnd().writeToFileAsync(3), INVALID);
  const circular = { version: 3 };
  circular.self = circular;
  assert.throws(() => cpuprof.analyze(measure(first).data, { sourceMaps: () => circular }), INVALID);
});

test('a write that fails half way leaves the older file whole', async () => {
  const own = fs.mkdtempSync(join(folder, 'own-'));
  const recording = measure(() => {});
  const path = recording.writeToFile(join(own, 'profile'));
  const before = fs.readFileSync(path);
  Object.assign(recording.data, { long: Array(1e6).fill(1), unwritable: 1n });
  assert.throws(() => recording.writeToFile(path), TypeError);
  await assert.rejects(recording.writeToFileAsync(path), TypeError);
  assert.deepEqual([fs.readdirSync(own), fs.readFileSync(path)], [['profile'], before]);
});

test("a write follows a link that leads to no file yet, and keeps a file's mode", async () => {
  const recording = measure(() => {});
  for (const write of [recording.writeToFile, recording.writeToFileAsync]) {
    const own = fs.mkdtempSync(join(folder, 'own-'));
    const [link, file] = [join(own, 'link'), join(own, 'file')];
    fs.symlinkSync('file', link);
    await write(link);
    fs.chmodSync(file, 0o666);
    await write(link);
    assert.deepEqual([fs.readlinkSync(link), fs.statSync(file).mode & 0o777], ['file', 0o666]);
  }
});

test('JSON comes in short pieces that add up to JSON.stringify', () => {
  const nodes = Array.from({ length: 3000 }, (_, id) => ({ id, url: '"é'.repeat(500) }));
  const data = { gone: undefined, nodes, none: [], samples: Array.from({ length: 5e5 }, (_, at) => at), title: 'a' };
  const pieces = [...jsonPieces(data)];
  assert.ok(pieces.join('') === JSON.stringify(data));
  assert.ok(pieces.every((piece) => piece.length < 2 ** 21));
});

describe('in a process of its own', { concurrency: 2 }, () => {
  test("cpupro's ways: by name, by reference, and chained until exit", async () => {
    const run = await runProgram(`${LOAD}
      profiler.profile('job');
      first();
      const job = profiler.profileEnd('job');
      job.writeToFile('./deep/down/job.cpuprofile');
      job.report.writeToFile('job.html');
      job.report.open();
      profiler.profile().profileEnd().openReport();
      profiler.profile().writeToFile('./rest.cpuprofile');
      second();`);
    assert.equal(run.status, 0, run.stderr);
    assert.deepEqual(ran(analyzeFile(run.path('deep/down/job.cpuprofile'))), ['first']);
    assert.deepEqual(ran(analyzeFile(run.path('rest.cpuprofile'))), ['second']);
    const printed = Array.from(run.stderr.matchAll(/the report is at (.*)/g), (match) => match[1]);
    assert.equal(printed.length, 2);
    for (const path of [run.path('job.html'), ...printed]) assertPage(path);
  });

  for (const [ending, status] of [
    ['process.exit(3)', 3],
    ['throw new Error()', 1],
    ['Promise.reject(new Error())', 1],
    ['profiler.profileEnd()', 4],
  ]) {
    test(`writes after ${ending}, past a failing action`, async () => {
      const action = status === 4 ? 'process.exit(4)' : 'missing()';
      const run = await runProgram(`${LOAD} profiler.profile().onEnd(() => ${action}).writeToFile('out');
        first(); process.chdir('..'); ${ending};`);
      assert.equal(run.status, status);
      assert.equal(run.stderr.includes('cpuprof: missing is not defined'), status !== 4);
      assert.deepEqual(ran(analyzeFile(run.path('out'))), ['first']);
    });
  }

  test('async writes finish at exit, and an exit handler can still end a capture', async () => {
    const run = await runProgram(`${LOAD}
      profiler.profile('a').onEnd((ended) => ended.writeToFileAsync('a'));
      profiler.profile('b');
      process.on('exit', () => profiler.profileEnd('b').writeToFile('b'));
      profiler.measure(first).writeToFileAsync('c');
      process.exit();`);
    assert.deepEqual([run.stderr, run.written], ['', ['a', 'b', 'c']]);
    for (const file of run.written) assert.deepEqual(ran(analyzeFile(run.path(file))), ['first']);
  });

  test('ESM named imports, workers and many captures, all with default names', async () => {
    const run = await runProgram(
      `import { ${Object.keys(cpuprof)} } from 'cpuprof-native';
      import { Worker, isMainThread } from 'node:worker_threads';
      writeToFile();
      if (isMainThread) {
        new Worker(new URL(import.meta.url));
        for (let name = 0; name < 11; name++) profile('n' + name, { interval: 50 }).writeToFile();
      }`,
      { name: 'main.mjs' },
    );
    assert.deepEqual([run.stderr, run.written.length], ['', 13]);
    const threads = run.written.map((file) => analyzeFile(run.path(file)).threads[0].name);
    assert.deepEqual(new Set(threads), new Set(['main', 'worker 1']));
  });

  for (const [clock, fake] of [
    ['is an hour ahead of V8', '() => real() + 3600_000_000_000n'],
    ['stands still', '() => 0n'],
  ]) {
    test(`marks hold when hrtime ${clock}`, async () => {
      const run = await runProgram(`const real = process.hrtime.bigint; process.hrtime.bigint = ${fake}; ${LOAD}
        profiler.writeToFile('out'); spin(100); first(); profiler.mark('half'); second(); spin(100);`);
      const read = analyzeFile(run.path('out'));
      assert.ok(ran(read.slice(undefined, 'half')).includes('first'));
      assert.ok(ran(read.slice('half')).includes('second'));
    });
  }

  test('BROWSER gets the path untouched, from an exit handler', { skip: process.platform === 'win32' }, async () => {
    const temporary = join(folder, 'a b; $(c) %s');
    const run = await runProgram(`${LOAD} profiler.openReport();`, {
      files: { browser: '#!/bin/sh\nprintf "%s\\n" "$@" > draft && /bin/mv draft opened' },
      env: { BROWSER: 'not-installed:./browser --new %s', TMPDIR: temporary },
    });
    assert.equal(run.stderr, '');
    for (let tries = 0; tries < 1000 && !fs.existsSync(run.path('opened')); tries++) await sleep(20);
    const [flag, path] = fs.readFileSync(run.path('opened'), 'utf8').split('\n');
    assert.deepEqual([flag, path.startsWith(temporary)], ['--new', true]);
    assertPage(path);
  });
});
