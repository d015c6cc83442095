const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { buildSync } = require('esbuild');
const { analyze, analyzeFile, merge } = require('..');
const { payloadOf } = require('./support/report');
const { stacksOf } = require('./support/checks');
const { cpuprof, project } = require('./support/cli');
const { assertSurvivesMutations } = require('./support/mutations');

const logOf = (...lines) => ['v8-version,11,3,244,8,-node.38,0', ...lines.flat(), ''].join('\n');
const read = (...lines) => analyze(Buffer.from(logOf(...lines)), { root: '/app' });
const code = (start, text, mark, shared = '0xf00') => `code-creation,JS,10,0,${start},16,${text},${shared},${mark}`;
const tick = (ms, pc, ...callers) => ['tick', pc, ms * 1000, 0, '0x0', 0, ...callers].join(',');
const ticks = (from, count, ...stack) => Array.from({ length: count }, (_, index) => tick(from + index, ...stack));
const deopt = (ms, start, places, reason, inlining = -1) =>
  `code-deopt,${ms * 1000},64,${start},${inlining},9,deopt-eager,${places},${reason}`;
const tiersOf = (profile, name) => Object.fromEntries(profile.tiers(name).map(({ tier, self }) => [tier, self]));
const deoptsOf = (profile) =>
  profile.deopts().map((it) => `${it.fn.name} ${it.line}:${it.column} ${it.reason} ×${it.count}`);

const WORK = 'work /app/a.js:5:14';
const CODE = [
  code('0x100', 'main /app/a.js:1:14', '~', '0xe00'),
  code('0x200', WORK, '~'),
  code('0x300', WORK, '^'),
  code('0x400', WORK, "o+'"),
  code('0x500', WORK, '*'),
  code('0x600', 'area /app/b.js:2:14', '~', '0xd00'),
  'code-creation,Builtin,2,0,0x700,16,Add_Baseline',
  'shared-library,/usr/bin/node,0x900,0xa00,0',
  'code-creation,BytecodeHandler,0,0,0x900,16,Add',
];
const LOG = [
  ...CODE,
  'sfi-move,0xd00,0xd80',
  'code-source-info,0x500,1,0,99,C1O2I0,F0O87,S0xd80',
  tick(1, '0x101'),
  tick(2, '0x201', '0x101'),
  ticks(3, 2, '0x301', '0x101'),
  ticks(5, 3, '0x401', '0x101'),
  deopt(7.5, '0x400', '</app/a.js:6:3>', 'overflow'),
  ticks(8, 4, '0x501', '0x101'),
  deopt(9.5, '0x500', '</app/b.js:3:9> inlined at </app/a.js:7:5>', 'wrong map', 0),
  deopt(10.5, '0x500', '</app/b.js:3:9> inlined at </app/a.js:7:5>', 'wrong map', 0),
  tick(12, '0x701', '0x301', '0x101'),
].flat();
const ALL = ['work 6:3 overflow ×1', 'area 3:9 wrong map ×2'];

test('self time by tier, and each deoptimisation in the function that holds it', () => {
  const profile = read(LOG);
  assert.deepEqual(tiersOf(profile, 'work'), { interpreted: 1, baseline: 2, maglev: 3, turbofan: 4 });
  assert.deepEqual(profile.tiers('Builtin: Add_Baseline'), []);
  assert.deepEqual(deoptsOf(profile), ALL);
  assert.deepEqual(profile.tiers(profile.deopts()[1].fn), []);
  const unnamed = read(LOG.filter((line) => !line.startsWith('code-source-info')));
  assert.deepEqual(deoptsOf(unnamed), ['work 7:5 wrong map ×2', ALL[0]]);
  const other = analyze(profile.export('cpuprofile'));
  assert.deepEqual([other.tiers('work'), other.deopts()], [[], []]);
});

test('they stay right in a slice, a filter, a thread and a merge', () => {
  const profile = read(LOG);
  assert.deepEqual(tiersOf(profile.slice(5.5, 9), 'work'), { maglev: 1.5, turbofan: 2 });
  assert.deepEqual(deoptsOf(profile.slice(7, 9)), ['area 3:9 wrong map ×1']);
  assert.deepEqual(deoptsOf(profile.filter({ focus: 'main' })), ALL);
  assert.deepEqual(deoptsOf(profile.filter({ ignore: 'main' })), []);
  assert.deepEqual(deoptsOf(profile.filter({ hide: 'area' })), [ALL[0]]);
  assert.deepEqual(tiersOf(profile.filter({ hide: 'work' }), 'main'), { interpreted: 1 });
  assert.equal(tiersOf(profile.filter({ hide: /^Builtin/ }), 'work').baseline, 3);
  const first = read(code('0x100', 'other /app/c.js:1:1', '*'), tick(1, '0x101'));
  const merged = merge([first, profile, profile]);
  assert.deepEqual(deoptsOf(merged), ['work 6:3 overflow ×2', 'area 3:9 wrong map ×4']);
  assert.equal(tiersOf(merged, 'work').turbofan, 8);
  assert.deepEqual([deoptsOf(merged.thread(0)), deoptsOf(merged.thread(2))], [[], ALL]);
});

test('the summary names a hot function that V8 does badly with, and no other', () => {
  const sentence = (...lines) => /^.*unoptimised.*$/m.exec(read(CODE, ...lines).toText())?.[0];
  const deopts = (count, reason) => Array(count).fill(deopt(1, '0x500', '</app/a.js:6:3>', reason));
  const halves = [...ticks(1, 50, '0x201'), ...ticks(51, 50, '0x501')];
  assert.equal(
    sentence(halves, deopts(6, 'wrong map'), deopts(1, 'overflow')),
    'work was deoptimised 7 times, most often for "wrong map" at a.js:6, and ran unoptimised for 50% of its 100.00ms.',
  );
  assert.equal(
    sentence(ticks(1, 150, '0x901', '0x201'), ticks(151, 50, '0x501')),
    'work at a.js:5 ran unoptimised for 75% of its 200.00ms.',
  );
  assert.equal(sentence(halves, deopts(3, 'wrong map')), undefined);
  assert.equal(sentence(halves, deopts(30, 'Insufficient type feedback for call')), undefined);
  assert.equal(sentence(halves, deopts(30, 'prepare for on stack replacement (OSR)')), undefined);
  assert.equal(sentence(ticks(1, 100, '0x501'), deopts(6, 'wrong map')), undefined);
  assert.equal(sentence(ticks(1, 60, '0x201')), undefined);
  assert.equal(sentence(ticks(1, 300, '0x701', '0x201')), undefined);
  assert.equal(sentence(ticks(1, 2, '0x201'), ticks(3, 98, '0x701'), deopts(30, 'wrong map')), undefined);
});

test('the command and the report have them', async () => {
  const cwd = project({ 'v8.log': logOf(LOG), 'slow.log': logOf(CODE, ticks(1, 200, '0x201')) });
  const run = async (...args) => (await cpuprof(cwd, args)).stdout;
  const text = await run('v8.log', '--function', 'work');
  assert.match(text, /40\.0% +turbofan\n/);
  assert.match(text, /2 +wrong map +\S*b\.js:3:9 \(inlined area\)/);
  const { tiers, deopts } = JSON.parse(await run('v8.log', '--function', 'work', '--json'));
  assert.deepEqual([tiers.length, deopts[0].reason], [4, 'overflow']);
  const { unoptimised } = JSON.parse(await run('slow.log', '--json'));
  assert.deepEqual([unoptimised.fn.name, unoptimised.unoptimised], ['work', 200]);

  const profile = read(LOG);
  const payload = payloadOf(profile, { sources: false });
  const length = (payload[0] & 127) + payload[1] * 128;
  const header = JSON.parse(payload.subarray(2, 2 + length));
  assert.deepEqual(header.tiers[profile.functions()[0].id], profile.tiers('work'));
  assert.deepEqual(
    header.deopts.map(({ under, fn, reason, count }) =>
      [under, fn].map((id) => header.functions.name[id]).concat(reason, count),
    ),
    [
      ['area', 'area', 'wrong map', 2],
      ['work', 'area', 'wrong map', 2],
      ['work', 'work', 'overflow', 1],
    ],
  );
});

const SHAPES = `type Shape = { width: number; height: number };

function area(shape: Shape) {
  return shape.width * shape.height;
}
function outer(shape: Shape) {
  return area(shape) + 1;
}
function hot() {
  let sum = 0;
  for (let i = 0; i < 2e7; i++) sum += i % 7;
  return sum;
}
const [prepare, optimise] = ['PrepareFunctionForOptimization', 'OptimizeFunctionOnNextCall'].map((name) =>
  Function('f', '%' + name + '(f)'));
[area, outer].forEach(prepare);
for (const key of 'abc') {
  for (let i = 0; i < 50; i++) outer({ [key]: 0, width: 1, height: 2 });
  optimise(outer);
  outer({ [key]: 0, width: 1, height: 2 });
}
console.log(hot(), hot());
`;

/** This Node, and those that `CPUPROF_TEST_NODES` lists. */
for (const node of [process.execPath, ...(process.env.CPUPROF_TEST_NODES?.split(',') ?? [])]) {
  test(`a real log of ${node}, source-mapped and preprocessed`, () => {
    const cwd = project({ 'package.json': '{}', 'shapes.ts': SHAPES });
    buildSync({ absWorkingDir: cwd, entryPoints: ['shapes.ts'], outfile: 'out.js', sourcemap: true });
    const run = (...args) => execFileSync(node, args, { cwd, stdio: 'pipe', maxBuffer: 1 << 28 });
    run('--allow-natives-syntax', '--prof', '--log-deopt', '--no-logfile-per-isolate', '--logfile=v8.log', 'out.js');
    const lines = fs.readFileSync(join(cwd, 'v8.log'), 'utf8').match(/^code-deopt,.*/gm);
    const profile = analyzeFile(join(cwd, 'v8.log'), { root: cwd });
    const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
    assert.equal(sum(profile.deopts(), 'count'), lines.length);
    const { fn, line, reason, count } = profile.deopts().find((row) => row.fn.name === 'area');
    const inArea = lines.filter((text) => /,<[^>]*out\.js:2:\d+> inlined at/.test(text));
    assert.deepEqual([fn.file.endsWith('shapes.ts'), fn.line, line], [true, 3, 4]);
    assert.deepEqual([reason, count], ['wrong map', inArea.length]);
    const hot = profile.functions().find((row) => row.name === 'hot');
    assert.ok(Math.abs(sum(profile.tiers(hot), 'self') - hot.self) < 1e-6);

    // C++ symbols take seconds to load, and change no JavaScript figure.
    const json = run(
      '--prof-process',
      '--preprocess',
      ...(process.platform === 'linux' ? ['--nm=true'] : []),
      'v8.log',
    );
    const again = analyze(json, { root: cwd });
    assert.deepEqual(again.tiers('hot'), profile.tiers('hot'));
    for (const key of ['samples', 'busy', 'idle', 'gc']) assert.equal(again.summary()[key], profile.summary()[key]);
    assert.ok(deoptsOf(again).includes(deoptsOf(profile).find((row) => row.startsWith('area'))));
  });
}

const PREPROCESSED = JSON.stringify({
  code: [
    { name: '/usr/bin/node', type: 'SHARED_LIB' },
    { name: 'Add', type: 'CODE', kind: 'BytecodeHandler' },
    { name: 'v8::Scavenge()', type: 'CPP' },
    { name: 'Sub', type: 'CODE', kind: 'BytecodeHandler' },
    { name: WORK, type: 'JS', kind: 'Unopt' },
  ],
  ticks: [
    [1, 0, 4, 0],
    [3, 0, 4, 0],
    [2, 0, 2, 8, 4, 0],
    [-1, 99],
  ].map((s, ms) => ({ tm: ms * 1000, vm: 0, s })),
});

test('a preprocessed log has the rows of its log, and is checked', () => {
  const stacks = ['work > BytecodeHandler: Add', 'work', 'work > node', '(unknown)'];
  assert.deepEqual(stacksOf(analyze(Buffer.from(PREPROCESSED))), stacks);
  assert.throws(() => analyze(Buffer.from(PREPROCESSED), { limits: { samples: 3 } }), { code: 'CPUPROF_LIMIT' });
  assert.throws(() => analyze(Buffer.from(PREPROCESSED.replace('[3,', '[30,'))), { code: 'CPUPROF_MALFORMED' });
  assertSurvivesMutations(PREPROCESSED, [',', '-1', '1e99', 'null', '"'], 500);
  assertSurvivesMutations(logOf(LOG), [',', 'F', 'S', '>', 'é', '-', '18446744073709551615'], 500);
});
