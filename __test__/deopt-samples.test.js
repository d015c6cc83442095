// V8 samples each deoptimisation. Where ticks are far apart, that must give the function no time.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { test } = require('node:test');
const { analyzeFile, attach } = require('..');
const { byName } = require('./support/checks');
const { PACKAGE, SPIN, project } = require('./support/cli');
const { runProgram } = require('./support/programs');

/** `rebuild` takes 800 ms, in which 80 functions named `tiny` meet a new shape. */
const PROGRAM = `const api = require(${JSON.stringify(PACKAGE)});
  require('node:v8').setFlagsFromString('--allow-natives-syntax');
  const optimise = eval(\`(tiny) => { %PrepareFunctionForOptimization(tiny); tiny({ a: 1 });
    %OptimizeFunctionOnNextCall(tiny); tiny({ a: 1 }); return tiny; }\`);
  let count = 0;
  const tinyFunctions = () =>
    Array.from({ length: 80 }, () => optimise(eval(\`(function tiny(it) { return it.a + \${count++}; })\`)));
  function rebuild(all) { for (const tiny of all) { tiny({ b: 1, a: 0.5 }); spin(10); } }`;

function assertTinyIsSmall(profile) {
  const { tiny = 0, rebuild } = byName(profile, 'total');
  assert.ok(tiny < rebuild / 4, `${tiny} of ${rebuild}`);
}

test('in a stall', async () => {
  const run = await runProgram(`${PROGRAM}
    api.watch({ threshold: 350 });
    setTimeout(rebuild, 20, tinyFunctions());
    setTimeout(() => {}, 2000);`);
  assertTinyIsSmall(analyzeFile(run.path('cpuprof-stalls')));
});

test('in a capture', async () => {
  const run = await runProgram(`${PROGRAM}
    const all = tinyFunctions();
    api.profile('job', { interval: 25 }).writeToFile('job.cpuprofile');
    rebuild(all);`);
  assertTinyIsSmall(analyzeFile(run.path('job.cpuprofile')));
});

test('in a running process', async (t) => {
  const cwd = project({
    'main.js': `${PROGRAM} ${SPIN} console.log('up'); setInterval(() => rebuild(tinyFunctions()));`,
  });
  const child = spawn(process.execPath, ['--inspect-port=0', 'main.js'], { cwd });
  t.after(() => child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  assertTinyIsSmall(await attach(child.pid, { duration: 2000, interval: 25 }));
});
