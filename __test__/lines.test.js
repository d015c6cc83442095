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

/** `f` calls `g` for 10 ms, and then runs for 100 ms on line 2. */
function calleeFirst() {
  const raw = fromText('f > g\n'.repeat(10) + 'f\n'.repeat(100));
  const [f, g] = ['f', 'g'].map((name) => raw.nodes.find(({ callFrame }) => callFrame.functionName === name));
  Object.assign(f, { hitCount: 100, positionTicks: [{ line: 2, ticks: 100 }] });
  Object.assign(g, { hitCount: 10, positionTicks: [{ line: 9, ticks: 10 }] });
  return raw;
}

const linesOfF = (profile) =>
  Object.fromEntries(profile.lines(named(profile, 'f')).map(({ line, self }) => [line, self]));
const withExports = (profile) => [profile, ...['cpuprofile', 'jsonxl'].map((it) => analyze(profile.export(it)))];

test('the time of a hidden callee is exact in a slice, whichever comes first', () => {
  const profile = analyze(calleeFirst());
  for (const [from, to, expected] of [
    [0, 20, { 2: 10, null: 10 }],
    [0, 10, { null: 10 }],
    [10, 30, { 2: 20 }],
  ]) {
    const both = [profile.slice(from, to).filter({ hide: 'g' }), profile.filter({ hide: 'g' }).slice(from, to)];
    for (const narrowed of both.flatMap(withExports)) assert.deepEqual(linesOfF(narrowed), expected);
  }
});

test('without samples, a hidden callee counts by its hits', () => {
  const raw = { ...calleeFirst(), samples: [], timeDeltas: [], startTime: 0, endTime: 110_000 };
  for (const profile of withExports(analyze(raw).filter({ hide: 'g' })))
    assert.deepEqual(linesOfF(profile), { 2: 100, null: 10 });
});

function project(script, source = 'function work() {\r\n  cheap();\r\n\tcostly(\x1b);\r\n}') {
  const root = fs.realpathSync(scratchFolder());
  fs.writeFileSync(join(root, script), source);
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

test('source lines end where JavaScript ends them', () => {
  for (const end of ['\r', '\u2028', '\u2029']) {
    const { run } = project('a.js', `function work() {${end}cheap();\r\ncostly();\nother();\n}`);
    assert.match(run('--function', 'work'), / 2 {2}cheap\(\);\n.* 3 {2}costly\(\);/);
  }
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
