const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze } = require('cpuprof-native');
const { scratchFolder } = require('./support/checks.js');
const { fromText } = require('./support/profiles.js');

const CLI = join(__dirname, '../lib/cli/cpuprof.js');
const named = (profile, name) => profile.functions().find((row) => row.name === name);

/** `work` runs for 8 ms under two callers and calls `round` for 2 ms. Its ticks are 3 on line 3 and 1 on line 2. */
function recording(file = '/app/a.js') {
  const work = `work@${file}:1:14`;
  const raw = fromText(
    [
      ...Array(6).fill(`a > ${work}`),
      `a > ${work} > round@`,
      `a > ${work} > round@`,
      `b > ${work}`,
      `b > ${work}`,
    ].join('\n'),
  );
  const [first, second] = raw.nodes.filter(({ callFrame }) => callFrame.functionName === 'work');
  first.positionTicks = [
    { line: 3, ticks: 1 },
    { line: 3, ticks: 2 },
  ];
  second.positionTicks = [{ line: 2, ticks: 1 }];
  return raw;
}

test('ticks are scaled to the self time, of the whole or of a part', () => {
  const profile = analyze(recording());
  const work = named(profile, 'work');
  assert.deepEqual(profile.lines(work), [
    { line: 3, self: 6 },
    { line: 2, self: 2 },
  ]);
  assert.deepEqual(profile.slice(8.5).lines(work.id), [{ line: 2, self: 1.5 }]);
  assert.deepEqual(profile.lines(named(profile, 'round')), []);
});

test('per-sample lines are exact, and a hidden callee is on no line', () => {
  const profile = analyze({ ...recording(), lines: [7, 7, 7, 7, 7, 7, 90, 90, 8, 8] });
  const work = named(profile, 'work');
  assert.deepEqual(profile.slice(5).lines(work), [
    { line: 8, self: 2 },
    { line: 7, self: 1 },
  ]);
  assert.deepEqual(profile.filter({ hide: 'round' }).lines(work), [
    { line: 7, self: 6 },
    { line: null, self: 2 },
    { line: 8, self: 2 },
  ]);
  assert.deepEqual(
    analyze(recording())
      .filter({ hide: 'round' })
      .lines(work)
      .map(({ line }) => line),
    [3, null, 2],
  );
});

function project(script) {
  const root = fs.realpathSync(scratchFolder());
  fs.writeFileSync(join(root, script), 'function work() {\r\n  cheap();\r\n\tcostly(\x1b);\r\n}');
  fs.writeFileSync(join(root, 'p.cpuprofile'), JSON.stringify(recording(join(root, script))));
  return {
    root,
    run: (...args) => execFileSync(process.execPath, [CLI, 'p.cpuprofile', ...args], { cwd: root, encoding: 'utf8' }),
  };
}

test('--function prints callers, callees and the hot lines with their source', () => {
  const { root, run } = project('a.js');
  const text = run('--function', 'work');
  assert.match(text, /^work {2}a\.js:1\n8\.00ms self \(80\.0% of busy\), 10\.00ms total/);
  assert.match(text, /Callers\n.*\n +8\.00ms +80\.0% +a .*\n +2\.00ms +20\.0% +b /);
  assert.match(text, /Callees\n.*\n +2\.00ms +20\.0% +round\n/);
  assert.match(text, /25\.0% +2 {2}cheap\(\);\n +6\.00ms +75\.0% +3 {2}costly\(\\u\{1b\}\);/);
  assert.equal(run('--function', 'a.js:1'), text);
  assert.equal(run('--function', 'WOR'), text);
  assert.deepEqual(JSON.parse(run('--function', 'work', '--json', '--focus', 'name=/^b/')).lines, [
    { line: 2, self: 2 },
  ]);
  assert.equal(spawnSync(process.execPath, [CLI, 'p.cpuprofile', '--function', 'nothing'], { cwd: root }).status, 2);
});

test('source is read only from scripts under the root', () => {
  assert.doesNotMatch(project('secret.env').run('--function', 'work'), /costly/);
  assert.doesNotMatch(project('a.js').run('--function', 'work', '--root', scratchFolder()), /costly/);
  const linked = project('a.js');
  fs.renameSync(join(linked.root, 'a.js'), join(linked.root, '.env'));
  fs.symlinkSync('.env', join(linked.root, 'a.js'));
  assert.doesNotMatch(linked.run('--function', 'work'), /costly/);
});

test('the narrowing flags, and the drill-down that repeats them', () => {
  const { run } = project('a.js');
  const summary = JSON.parse(
    run('--json', '--ignore', 'name=b', '--hide', '/^ROUND$/i', '--hide', 'name=a', '--from', '1'),
  );
  assert.deepEqual(
    summary.functions.map(({ name, self }) => [name, self]),
    [['work', 7]],
  );
  assert.match(run('--focus', 'name=b'), /cpuprof p\.cpuprofile --focus name=b --function work\n$/);
});
