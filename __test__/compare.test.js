const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { ProfileBuilder, analyze, compare } = require('..');
const { cpuprof, project } = require('./support/cli');
const { fromText } = require('./support/profiles');

/** A V8 profile of 1 ms samples, from counts by stack. */
const recorded = (counts) =>
  fromText(
    Object.entries(counts)
      .map(([stack, count]) => `${stack}\n`.repeat(count))
      .join(''),
  );
const run = (counts, options) => analyze(recorded(counts), options);
const five = (make) => Array.from({ length: 5 }, (_, index) => make(index));
const same = (counts, options) => five(() => run(counts, options));
const figures = ({ functions }) => functions.map(({ name, line, base, head }) => [name, line, base, head]);

function normalFrom(seed) {
  const uniform = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

/** Of 200 trials. `f0` has a tenth of a second's run, and 39 functions of falling size share the rest. */
function trials({ factor = 1, noise = 0.1, sharedNoise = 0, renamed = 0 }) {
  const normal = normalFrom(20_240_607);
  const simulated = (first, renamed = 0) => {
    const [builder, speed] = [new ProfileBuilder(), Math.exp(sharedNoise * normal())];
    for (let index = 0; index < 40; index++) {
      const time = (index === 0 ? first : 212 / index) * speed * (1 + noise * normal());
      builder.appendSample(
        [{ name: 'main' }, { name: `${index < renamed ? 'g' : 'f'}${index}`, file: 'a.js' }],
        Math.round(time),
      );
    }
    return builder.build();
  };
  const counts = { regression: 0, improvement: 0, unchanged: 0, inconclusive: 0, found: 0 };
  for (let trial = 0; trial < 200; trial++) {
    const { verdict, functions } = compare(
      five(() => simulated(100)),
      five(() => simulated(100 * factor, renamed)),
    );
    counts[verdict]++;
    if (functions[0].name === 'f0' && functions[0].verdict === 'regression') counts.found++;
  }
  return counts;
}

for (const sharedNoise of [0, 0.1]) {
  test(`false alarms are rare and a doubling is found, with ${sharedNoise} of noise in a run's speed`, (t) => {
    const [unchanged, doubled] = [trials({ sharedNoise }), trials({ sharedNoise, factor: 2 })];
    t.diagnostic(JSON.stringify({ unchanged, doubled }));
    assert.ok(unchanged.regression <= 10);
    assert.ok(doubled.found >= 190);
  });
}

test('renames raise few false alarms in noisy runs', (t) => {
  const counts = [1, 40].map((renamed) => trials({ sharedNoise: 0.1, renamed }));
  t.diagnostic(JSON.stringify(counts));
  for (const { regression, improvement } of counts) assert.ok(regression <= 10 && improvement <= 10);
});

test('quiet runs of unchanged code are unchanged', () => {
  assert.ok(trials({ noise: 0.02 }).unchanged >= 190);
});

test("the interval is Welch's", () => {
  const [base, head] = [1000, 1200].map((mean) => five((index) => run({ a: mean + 20 * (index - 2) })));
  const { total, verdict } = compare(base, head);
  assert.deepEqual([verdict, total.base, total.head, total.delta], ['regression', 1000, 1200, 200]);
  // The standard error is 20, and t is 2.306 for 8 degrees of freedom.
  assert.deepEqual([total.low.toFixed(2), total.high.toFixed(2)], ['153.88', '246.12']);
  assert.equal(compare(head, base).verdict, 'improvement');
  assert.equal(compare(base, head, { threshold: 0.3 }).verdict, 'unchanged');
});

test('a few samples, and idle time, are no change', () => {
  const result = compare(same({ a: 500, b: 3, '(idle)': 10 }), same({ a: 500, b: 4, c: 2, '(idle)': 400 }));
  assert.equal(result.verdict, 'unchanged');
  assert.deepEqual(
    result.functions.map(({ name }) => name),
    ['c', 'b', 'a'],
  );
});

test('one function regresses while the total holds, and new and vanished ones are listed', () => {
  const result = compare(same({ a: 100, b: 800, old: 3 }), same({ a: 200, b: 700, fresh: 3 }));
  assert.deepEqual([result.verdict, result.total.verdict, result.functions[0].name], ['regression', 'unchanged', 'a']);
  assert.match(result.toText(), /Slower\n.*\n.* a .*Faster\n.* b .*New\n.*fresh.*Gone\n.*old/s);
});

/** Five runs that differ a little, with `changed` called from `main` beside other work. */
const program = (changed) =>
  five((index) => {
    const own = Object.entries(changed).map(([stack, count]) => [`main > ${stack}`, count + index - 2]);
    return run({ ...Object.fromEntries(own), 'main > other': 200 });
  });
const regressed = ({ functions }) => functions.filter((it) => it.verdict === 'regression').map((it) => it.name);

for (const [change, [before, after]] of Object.entries({
  'a rename': [{ parse: 500 }, { read: 500 }],
  'a move to another file': [{ 'parse@/p/a.js:1:1': 500 }, { 'parse@/p/b.js:1:1': 500 }],
  'a split into new functions': [{ parse: 500 }, { scan: 300, build: 150, check: 50 }],
  'a helper that is split off': [{ parse: 500 }, { parse: 300, 'parse > scan': 200 }],
  'a split into two steps': [{ parse: 500 }, { parse: 300, scan: 200 }],
  'a rename with a small helper': [{ parse: 500 }, { read: 480, 'read > scan': 20 }],
  'several renames': [
    { a: 400, b: 150, c: 150, d: 40 },
    { w: 300, x: 100, y: 300, z: 40 },
  ],
})) {
  test(`${change} at equal cost is unchanged, and so is its undoing`, () => {
    const [base, head] = [program(before), program(after)];
    for (const result of [compare(base, head), compare(head, base), compare(base, head, { paired: true })]) {
      assert.deepEqual([result.verdict, regressed(result)], ['unchanged', []]);
    }
  });
}

test('a function that is really new or slower is found, also among renames', () => {
  for (const [before, after, name] of [
    [{ parse: 3000 }, { parse: 3000, 'parse > audit': 100 }, 'audit'],
    [{ parse: 3000 }, { read: 3000, audit: 100 }, 'audit'],
    [{ parse: 200 }, { read: 500 }, 'read'],
    [{ 'f@/p/a.js': 100, 'g@/p/a.js': 200 }, { 'f@/p/b.js': 200, 'g@/p/b.js': 200 }, 'f'],
    [{ 'load > parse': 500 }, { 'load > parse': 400, 'save > audit': 100 }, 'audit'],
  ]) {
    const result = compare(program(before), program(after));
    assert.deepEqual([result.verdict, regressed(result)], ['regression', [name]]);
  }
});

test('a faster whole is never a regression', () => {
  const renamed = compare(program({ scan: 500 }), program({ lookUp: 50 }));
  assert.deepEqual([renamed.verdict, regressed(renamed)], ['improvement', []]);
  const traded = compare(program({ scan: 800, index: 20 }), program({ scan: 50, index: 120 }));
  assert.deepEqual([traded.verdict, regressed(traded)], ['improvement', ['index']]);
  const noisy = [300, 900, 400, 1500, 600].map((scan) => run({ 'main > scan': scan, 'main > index': 20 }));
  assert.equal(compare(noisy, program({ scan: 200, index: 120 })).verdict, 'inconclusive');
});

test('a change names its function to a profile', () => {
  const [base, head] = [50, 90].map((count) => same({ 'main > f@/p/a.js:3:7': count }));
  assert.equal(head[0].callers(compare(base, head).functions[0]).children[0].name, 'main');
});

test('time that moves between a caller and its callee is no regression', () => {
  const side = (inlined) => inlined.map((time) => run({ outer: time, 'outer > inner': 500 - time }));
  assert.equal(compare(side([20, 60, 20, 40, 30]), side([400, 480, 300, 450, 420])).verdict, 'inconclusive');
});

test('one run a side, or noisy runs, are inconclusive and ask for more', () => {
  const single = compare(run({ a: 10 }), run({ a: 90, b: 1 }));
  assert.deepEqual([single.verdict, single.moreRuns, single.functions[0].delta], ['inconclusive', 4, 80]);
  assert.deepEqual(JSON.parse(JSON.stringify(single)), { ...single });
  assert.ok([single.total, ...single.functions].every(({ low, high }) => low <= 0 && high > 0));
  const noisy = five((index) => run({ a: 400 + 30 * index }));
  assert.match(compare(noisy, noisy).toText(), /^Inconclusive.*About \d+ more runs/s);
  assert.equal(compare(same({ '(idle)': 5 }), same({ '(idle)': 9 })).verdict, 'unchanged');
});

test('functions match across checkouts, moved lines and versions of a dependency', () => {
  const checkout = (folder, moved, version) => ({
    [`parse@${folder}/src/a/index.js:${5 + moved}:1`]: 50,
    [`parse@${folder}/src/b/index.js:5:1`]: 40,
    [`@${folder}/src/a/index.js:${10 + moved}:3`]: 30,
    [`@${folder}/src/a/index.js:${20 + moved}:3`]: 20,
    [`get@${folder}/node_modules/.pnpm/dep@${version}/node_modules/dep/get.js:1:1`]: 10,
  });
  for (const [from, to, baseRoot, headRoot] of [
    ['/ci/base', '/ci/head', '/ci/base', '/ci/head'],
    ['/ci/base', '/ci/head', '/ci', '/ci'],
    ['/ci/base', '/home/x/head', '/other', '/other'],
    ['/ci', '/ci/worktree', '/ci', '/ci'],
    ['/ci/base', '/ci/head', '/ci/head', '/ci/head'],
  ]) {
    const base = run({ ...checkout(from, 0, '1.0.0'), [`@${from}/src/a/index.js:2:3`]: 1 }, { root: baseRoot });
    assert.deepEqual(figures(compare(base, run(checkout(to, 10, '1.1.0'), { root: headRoot }))), [
      ['(anonymous)', 20, 30, 30],
      ['(anonymous)', 30, 20, 20],
      ['get', 1, 10, 10],
      ['parse', 15, 50, 50],
      ['parse', 5, 40, 40],
      ['(anonymous)', 2, 1, 0],
    ]);
  }
});

test('namesakes in other files of one checkout stay apart', () => {
  const [base, head] = ['a', 'b'].map((folder) => run({ 'main@/p/main.js': 5, [`f@/p/${folder}/index.js`]: 9 }));
  assert.equal(compare(base, head).functions.length, 3);
});

test('a folder whose name only ends in node_modules is not installed', () => {
  const both = run({ 'f@/p/a_node_modules/x.js:1:1': 9, 'f@/p/b_node_modules/x.js:1:1': 5 });
  assert.deepEqual(figures(compare(both, both)), [
    ['f', 1, 9, 9],
    ['f', 1, 5, 5],
  ]);
  const [base, head] = ['a', 'b'].map((it) => run({ 'main@/p/main.js': 5, [`f@/p/${it}_node_modules/x.js`]: 9 }));
  assert.equal(compare(base, head).functions.length, 3);
});

test('wrong arguments are refused', () => {
  const [time, bytes] = [run({ a: 1 }), new ProfileBuilder({ unit: 'bytes' }).appendSample([{ name: 'a' }], 1).build()];
  for (const args of [[[], time], [time], [time, [{}]], [time, bytes], [time, time, { threshold: -1 }]]) {
    assert.throws(() => compare(...args), { code: 'CPUPROF_INVALID_ARGUMENT' });
  }
});

test('the command reads runs, narrows each, and exits 1 only for a regression', async () => {
  const files = five((index) => [
    [`before/run-${index + 1}/a.cpuprofile`, JSON.stringify(recorded({ 'x|y': 100, b: 100 }))],
    [`after-${index}.cpuprofile`, JSON.stringify(recorded({ 'x|y': 200, b: 100 }))],
  ]);
  const cwd = project(Object.fromEntries(files.flat()));
  const sides = ['compare', '--base', 'before', '--head', ...five((index) => `after-${index}.cpuprofile`)];
  const extras = [
    ['--markdown', '--report', 'out.html'],
    ['--json', '--ignore', 'x|y'],
    ['--threshold', '200%'],
    ['--threshold', 'big'],
    ['--json', 'stray'],
  ];
  const results = await Promise.all(extras.map((extra) => cpuprof(cwd, [...sides, ...extra])));
  assert.deepEqual(
    results.map(({ status }) => status),
    [1, 0, 0, 2, 2],
  );
  assert.match(results[0].stdout, /^\*\*Regression\*\* \(5 runs of base, 5 runs of head\).*`x\\\|y`/s);
  assert.match(fs.readFileSync(join(cwd, 'out.html'), 'utf8'), /^<!doctype html>/i);
  assert.equal(JSON.parse(results[1].stdout).total.head, 100);
});
