const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { Session } = require('node:inspector/promises');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeFile } = require('..');
const { assertClose, scratchFolder } = require('./support/checks');
const { randomProfile } = require('./support/profiles');

const folder = scratchFolder();

function add(times, key, time) {
  if (time > 1e-5) times[key] = (times[key] ?? 0) + time;
}

async function assertSameAsDevTools(profile, raw) {
  const { CPUProfileDataModel } = await import('@paulirish/trace_engine/models/cpu_profile/CPUProfileDataModel.js');
  const [expected, actual] = [{}, {}];
  new CPUProfileDataModel(structuredClone(raw)).forEachFrame(
    () => {},
    (_depth, { callFrame }, _index, _start, _duration, self) => {
      const { functionName, lineNumber, columnNumber } = callFrame;
      add(expected, `${functionName || '(anonymous)'} ${lineNumber + 1}:${columnNumber + 1}`, self);
    },
  );
  for (const { name, line, column, self } of profile.functions())
    add(actual, `${name} ${line ?? 0}:${column ?? 0}`, self);
  // DevTools subtracts large clock readings in milliseconds, which costs it a few digits.
  assertClose(actual, expected, 1e-3);
}

/** Recursion, garbage, a regular expression and idle time. */
async function workload() {
  const nest = (depth) => (depth === 0 ? [] : [nest(depth - 1), nest(depth - 1)]);
  for (let round = 0; round < 6; round++) {
    for (const end = Date.now() + 25; Date.now() < end; ) JSON.stringify(nest(11)).replace(/\[+\]/g, '');
    await new Promise((resolve) => setTimeout(resolve, 4));
  }
}

test('self times equal those of DevTools on random profiles', async () => {
  for (let seed = 200; seed < 240; seed++) {
    // DevTools compares outermost frames by node, and we by function.
    const raw = randomProfile(seed, { outerTwins: false });
    await assertSameAsDevTools(analyze(raw), raw);
  }
});

test('self times equal those of DevTools on a recording by node:inspector', async () => {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.setSamplingInterval', { interval: 200 });
  await session.post('Profiler.start');
  await workload();
  const result = await session.post('Profiler.stop');
  session.disconnect();

  const profile = analyze(result);
  assert.equal(profile.functions().find(({ name }) => name === 'nest').file, __filename.replaceAll('\\', '/'));
  await assertSameAsDevTools(profile, result.profile);
});

test('self times equal those of DevTools on a recording by node --cpu-prof', async () => {
  fs.writeFileSync(join(folder, 'work.js'), `(${workload})();`);
  const flags = ['--cpu-prof', '--cpu-prof-interval=200', '--cpu-prof-name=work.cpuprofile'];
  execFileSync(process.execPath, [...flags, 'work.js'], { cwd: folder });

  const path = join(folder, 'work.cpuprofile');
  const profile = analyzeFile(path);
  assert.equal(profile.functions().find(({ name }) => name === 'nest').line, 2);
  await assertSameAsDevTools(profile, JSON.parse(fs.readFileSync(path, 'utf8')));
});

test('DevTools finds our self times in an exported cpuprofile', async () => {
  for (let seed = 300; seed < 320; seed++) {
    // DevTools would repair a (program) sample beside a collection, once that has moved onto its caller.
    const whole = analyze(JSON.stringify(randomProfile(seed)).replace('(program)', 'outside'));
    await assertSameAsDevTools(whole, JSON.parse(whole.export('cpuprofile')));
    // It knows no `x_` members, so it gives a slice's last sample the mean duration.
    const sliced = JSON.parse(whole.slice(20.5, 130.25).export('cpuprofile'));
    await assertSameAsDevTools(
      analyze({ ...sliced, x_cpuprof: { ...sliced.x_cpuprof, lastDuration: undefined } }),
      sliced,
    );
  }
});
