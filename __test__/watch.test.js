const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { analyzeFile, watch } = require('..');
const { byName } = require('./support/checks');
const { PACKAGE, SPIN, cpuprof, project } = require('./support/cli');
const { runProgram } = require('./support/programs');

const WATCH = `const { watch } = require(${JSON.stringify(PACKAGE)});`;
/** Calls each in a turn of its own. */
const inTurns = (...calls) => `(async () => { for (const call of [${calls}]) {
  await new Promise((resolve) => setTimeout(resolve, 20)); call(); } })();`;
const BLOCKS = 'function rebuild() { spin(400); } function reindex() { spin(400); }';
const stallsOf = (run) => run.written.filter((file) => /stall\..*cpuprofile$/.test(file));

async function started(source) {
  const cwd = project({ 'main.js': `${WATCH} ${SPIN} ${source}` });
  const child = spawn(process.execPath, ['main.js'], { cwd, timeout: 60_000, killSignal: 'SIGKILL' });
  await once(child.stdout, 'data');
  return { child, folder: join(cwd, 'cpuprof-stalls') };
}

test('bad options are refused at the call', () => {
  for (const options of [{ threshold: 0 }, { keep: 0 }, { dir: 1 }, { onStall: 'a' }, { treshold: 1 }])
    assert.throws(() => watch(options), { code: 'CPUPROF_INVALID_ARGUMENT' });
});

describe('watch', { concurrency: 2 }, () => {
  test('writes one file for each block, with the time before it, and lists them by cause', async () => {
    const run = await runProgram(`${WATCH} ${BLOCKS}
      watch({ threshold: 350, onStall: (stall) => console.log(JSON.stringify(stall)) });
      ${inTurns('first', 'first', 'rebuild', 'reindex', 'rebuild')} setTimeout(() => {}, 2500);`);
    const told = run.stdout.trim().split('\n').map(JSON.parse);
    assert.deepEqual([run.stderr, told.map(({ path }) => path).sort()], ['', stallsOf(run).map(run.path)]);
    const named = told.filter(({ path }) => byName(analyzeFile(path), 'total').rebuild > 0);
    assert.deepEqual([named.length, named[0].duration >= 350, named[0].entry.category], [2, true, 'app']);
    assert.ok(byName(analyzeFile(run.path('cpuprof-stalls')), 'total').first > 0);
    const age = Date.now() - JSON.parse(require('node:fs').readFileSync(told[0].path, 'utf8')).x_cpuprof.stalledAt;
    assert.ok(age > told[0].duration && age < 120_000, `the stall began ${age} ms ago`);
    const { stdout } = await cpuprof(run.path('.'), ['cpuprof-stalls']);
    assert.match(stdout, /Stalls by cause\n.*\n +2 .* rebuild.*\n +1 .* reindex/);
  });

  test('finds the one block of a loop that never waits, and its length', async () => {
    // A busy machine may pause the process, which is no part of a stall. So the stopwatch leaves pauses out.
    const run = await runProgram(`${WATCH}
      function timedBlock() {
        let ran = 0;
        for (let last = performance.now(), now; ran < 400; last = now) {
          now = performance.now();
          if (now - last < 350) ran += now - last;
        }
        return ran;
      }
      watch({ threshold: 350, onStall: ({ duration }) => console.log(duration) });
      const end = performance.now() + 1600;
      (function piece(count) {
        const from = performance.now();
        if (count === 100) console.log(timedBlock());
        else spin(0.5);
        if (from < end || count < 200) setImmediate(piece, count + 1);
        else setTimeout(() => {}, 1500);
      })(0);`);
    const [truth, ...told] = run.stdout.trim().split('\n').map(Number);
    assert.equal(told.length, 1);
    assert.ok(Math.abs(told[0] - truth) < truth * 0.2, `${told} for ${truth}`);
  });

  test('a worker can be terminated while it is watched, and its blocks are kept', async () => {
    const run = await runProgram(`${WATCH} ${BLOCKS}
      const { Worker, isMainThread, parentPort } = require('node:worker_threads');
      if (isMainThread) {
        const worker = new Worker(__filename).on('message', () => worker.terminate().then(console.log));
      } else {
        watch({ threshold: 350 }).stop();
        watch({ threshold: 350, onStall: () => parentPort.postMessage(0) });
        setImmediate(rebuild);
        setInterval(() => {}, 50);
      }`);
    assert.deepEqual([run.status, run.stdout, run.stderr], [0, '1\n', '']);
    assert.ok(byName(analyzeFile(run.path('cpuprof-stalls')), 'total').rebuild > 0);
  });

  test('keeps the longest stall, and deletes only its own', async () => {
    const run = await runProgram(
      `${WATCH} ${BLOCKS} watch({ dir: '.', keep: 1, threshold: 350 });
      ${inTurns('() => { reindex(); reindex(); reindex(); reindex(); }', 'rebuild')}`,
      { files: { 'stall.mine.cpuprofile': '' } },
    );
    assert.equal(run.written.length, 1);
    assert.ok(byName(analyzeFile(run.path(run.written[0])), 'total').reindex > 0);
    assert.ok(fs.existsSync(run.path('stall.mine.cpuprofile')));
  });

  test('the preload takes its options from variables, and keeps no process alive', async () => {
    const env = { CPUPROF_WATCH_DIR: 'slow', CPUPROF_WATCH_THRESHOLD: '350' };
    const run = await runProgram(`${BLOCKS} rebuild();`, { flags: ['--require', 'cpuprof-native/watch'], env });
    assert.deepEqual([run.status, stallsOf(run).map((file) => file.slice(0, 4))], [0, ['slow']]);
  });

  test('a folder that cannot be written and an onStall that throws do not harm the host', async () => {
    const run = await runProgram(`${WATCH} ${BLOCKS} watch({ dir: 'main.js/in', threshold: 350 });
      watch({ threshold: 350, onStall: async () => { throw new Error('mine'); } });
      ${inTurns('rebuild', 'reindex', '() => console.log("alive")')}`);
    assert.deepEqual([run.status, run.stdout, run.stderr.match(/cpuprof: watch/g).length], [0, 'alive\n', 2]);
  });

  test('after stop nothing is written', async () => {
    const run = await runProgram(`${WATCH} ${BLOCKS} watch({ threshold: 350 }).stop().then(rebuild);`);
    assert.deepEqual([run.status, run.written], [0, []]);
  });

  test('a block that never ends is written while it runs', async () => {
    const { child, folder } = await started(
      "watch(); setTimeout(function stuck() { fs.writeSync(1, '.'); for (;;); }, 50); const fs = require('fs');",
    );
    const isKept = () => fs.existsSync(folder) && fs.readdirSync(folder).some((name) => name.startsWith('stall.'));
    while (child.signalCode === null && !(isKept() && byName(analyzeFile(folder), 'total').stuck > 0)) await sleep(50);
    child.kill('SIGKILL');
    assert.match(analyzeFile(folder).toText(), /Stalls by cause\n.*\n +1 +≥ .* stuck/);
  });

  test('a paused process has no stall', { skip: process.platform === 'win32' }, async () => {
    const { child, folder } = await started(`watch({ threshold: 1000 }); console.log();
      let left = 100; (function step() { spin(5); if (--left) setImmediate(step); })();`);
    child.kill('SIGSTOP');
    await sleep(1600);
    child.kill('SIGCONT');
    await once(child, 'exit');
    assert.equal(fs.existsSync(folder), false);
  });
});
