// What the page says and saves, held against the addon's own figures.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { analyze, compare, formatValue, merge } = require('..');
const { savedProfile } = require('./support/gestures');
const { folder, follow, pageTest, recording, tableTexts, texts } = require('./support/report');
const { hover } = require('./support/report-flame');
const { runSuite, suite } = require('./support/suites');

const cards = (page) => texts(page.locator('.findings li'));
const rows = (page) => tableTexts(page);
const reasons = (page) => texts(page.locator('.flame .empty, .tables caption'));

async function select(page, profile, wanted, rest = '') {
  await follow(page, `fn=${profile.functions().find(({ name }) => name === wanted).id}${rest}`);
  return page.getByLabel('Selected function');
}

function figuresOf(profile) {
  const { duration, busy, idle, samples } = profile.summary();
  const functions = profile.functions().map(({ name, self, total, samples }) => [name, self, total, samples]);
  const blocks = profile.longTasks({ threshold: 1 }).map(({ start, duration }) => [start, duration]);
  const routes = profile.labels('route').map(({ value, total }) => [value, total]);
  return { duration, busy, idle, samples, functions, blocks, marks: profile.marks, routes };
}

const main = analyze({
  ...recording([
    [['handle'], 30],
    [['serve', 'handle', 'parse'], 10],
    [['(idle)'], 20],
    [['walk'], 10],
    [['walk', 'visit', 'walk'], 90],
  ]),
  x_marks: [{ name: 'of main', timestamp: 5000 }],
  x_cpuprof: { version: 2, warnings: [{ code: 'odd', message: 'Of the main thread.', count: 1 }] },
});
/** It starts 200 ms late. Its stacks show one stretch of 200 ms, and its loop's turns cut that in three. */
const worker = analyze({
  ...recording([
    [['work'], 120],
    [['work', 'parse'], 80],
  ]),
  startTime: 200_000,
  x_marks: [{ name: 'of worker', timestamp: 250_000 }],
  x_cpuprof: {
    version: 2,
    turns: [61_000, 0, 90_000, 0],
    labels: { sets: [{ route: '/a' }, { route: '/b' }, {}], runs: [20, 0, 50, 1, 45, 0, 85, 2] },
  },
});
const threads = merge([main, worker]);

pageTest(
  'what is saved of a thread, a range or a label has the same times, marks and blocks',
  () => threads,
  async (page) => {
    await follow(page, 'thread=1');
    const whole = figuresOf(await savedProfile(page));
    assert.deepEqual(whole.blocks, [
      [260, 90],
      [200, 60],
      [350, 50],
    ]);
    assert.deepEqual(whole.marks, [{ name: 'of worker', time: 249 }]);
    assert.deepEqual(whole, figuresOf(threads.thread(1)));
    for (const [from, to] of [
      [230.25, 330.5],
      [260, 350],
      [300.25, 300.75],
    ]) {
      await follow(page, `thread=1&range=${from},${to}`);
      assert.deepEqual(figuresOf(await savedProfile(page)), figuresOf(threads.thread(1).slice(from, to)));
    }
    await follow(page, 'thread=1&label=route%3D/a');
    assert.deepEqual(
      figuresOf(await savedProfile(page)),
      figuresOf(threads.thread(1).filter({ labels: { route: '/a' } })),
    );
    assert.match((await cards(page)).join(), /The label holds 45.00ms of a block of 90.00ms/);
  },
);

pageTest(
  'cards, calls and empty views follow the range and the thread',
  () => threads,
  async (page) => {
    const block = async () => (await cards(page)).find((text) => /block|stretch/.test(text));
    assert.match(await block(), /^The longest busy stretch lasts 100.00ms/);
    assert.match((await cards(page)).at(-1), /1 warning/);
    await follow(page, 'thread=0&range=100,132');
    assert.match(await block(), /^The range holds 32.00ms of a busy stretch of 100.00ms in walk/);
    assert.equal(await hover(page, 0.5, 0), 'walk This call, within the range 32.00ms 100.0%');
    assert.match(await page.getByRole('tooltip').innerText(), /starts at 60.00ms.*The whole call\s+100.00ms/s);
    await follow(page, 'thread=1&range=200,270');
    assert.match(await block(), /^The longest block lasts 60.00ms/);
    assert.doesNotMatch((await cards(page)).join(), /warning/);

    await follow(page, 'thread=1&range=10,20');
    assert.deepEqual(await reasons(page), Array(2).fill('No sample was taken in this range of this thread.'));
    assert.ok(await page.getByRole('button', { name: 'Save' }).isDisabled());
    await follow(page, 'range=45,55');
    assert.deepEqual(await reasons(page), Array(2).fill('Every sample in this range is idle.'));
    await select(page, threads, 'work', '&thread=0&view=calls');
    assert.deepEqual(await reasons(page), ['work is in no sample of this thread.']);
  },
);

pageTest(
  'the parts of a figure add up',
  () => main,
  async (page) => {
    const panel = await select(page, main, 'handle');
    assert.deepEqual(await texts(panel.getByLabel('Callers').locator('li')), [
      '(top level) 30.00ms 21.4%',
      'serve 10.00ms 7.1%',
    ]);
    assert.doesNotMatch(await panel.innerText(), /recursive/);
    await select(page, main, 'walk');
    assert.match(await panel.getByLabel('Callees').innerText(), /visit\s+90.00ms.*recursive: 90.00ms of its self/s);

    await follow(page, 'tab=bottom-up');
    await page.locator('tbody tr', { hasText: 'walk' }).locator('.twisty').click();
    assert.deepEqual(
      (await rows(page)).slice(1, 3).map((row) => row.split(' (app)')[0]),
      ['90.00ms 64.3% visit', '10.00ms 7.1% (top level)'],
    );

    await follow(page, 'tab=packages&search=handle');
    assert.match((await rows(page)).join(), /^30.00ms 21.4% 40.00ms 28.6% .* 1 handle$/);
  },
);

const SOURCE = `function before(a) {
  return a + 1;
}
// Adds.
function sum(a, { by } = {}) {
  const text = \`
}\`;
  return before(a) + after(by);
}
function after(a) {
  return a * 2;
}
`;
function inlining() {
  const path = join(folder, 'inlining.js');
  fs.writeFileSync(path, SOURCE);
  const profile = recording([[['sum'], 6]]);
  profile.nodes[1].positionTicks = [2, 8, 11].map((line, i) => ({ line, ticks: i + 1 }));
  Object.assign(profile.nodes[1].callFrame, { url: pathToFileURL(path).href, columnNumber: 12 });
  return analyze(profile, { root: folder });
}
pageTest("marks an inlined callee's lines", inlining, async (page) => {
  const lines = await texts((await select(page, inlining(), 'sum')).locator('.listing li'));
  assert.deepEqual(
    lines.filter((line) => line.includes('ms')),
    [
      '1.00ms 2 a line of an inlined callee',
      '2.00ms 8 return before(a) + after(by);',
      '3.00ms 11 a line of an inlined callee',
    ],
  );
});

const runsOf = (counts) =>
  [0, 1, 2, 1].map((noise) => {
    const profile = recording(Object.entries(counts).map(([name, count]) => [[name], count + noise]));
    for (const node of profile.nodes.slice(1)) node.positionTicks = [{ line: 6, ticks: 1 }];
    return analyze(profile);
  });
const mixed = () =>
  compare(runsOf({ a: 240, b: 230, c: 220, slow: 100 }), runsOf({ a: 200, b: 200, c: 200, slow: 220 }));
pageTest("a comparison's cards explain its verdict, and all its figures are per run", mixed, async (page) => {
  assert.deepEqual(await texts(page.locator('.outcome')), ['Regression']);
  assert.match((await cards(page))[0], /^Each run spends 120.00ms more in slow/);
  await follow(page, 'tab=functions');
  assert.match((await rows(page))[0], /^221.00ms .* slow/);
  assert.equal(await page.getByLabel('Shown').innerText(), '824.00ms per run of the head');
  await page.locator('.tables tbody tr').first().click();
  assert.deepEqual(await texts(page.locator('.listing b')), ['221.00ms']);
});

for (const [name, base, head, expected] of [
  ['an improvement', { a: 400, b: 300, c: 50 }, { a: 200, b: 200, c: 110 }, ['a', 'b', 'c']],
  ['a regression', { a: 400, b: 100, c: 50 }, { a: 300, b: 300, c: 110 }, ['b', 'c', 'a']],
]) {
  const compared = () => compare(runsOf(base), runsOf(head));
  pageTest(`the cards of ${name} are the first rows of its text`, compared, async (page) => {
    const rows = Array.from(
      compared()
        .toText({ color: false })
        .matchAll(/ (\w) +\S*main\.js/g),
      ([, it]) => it,
    );
    assert.deepEqual([await texts(page.locator('.findings b')), rows], [expected, expected]);
  });
}

const once = () => compare(runsOf({ a: 100 })[0], runsOf({ a: 200 })[0]);
pageTest('a card doubts a change that the text does', once, async (page) => {
  assert.match(once().toText(), /Could be noise/);
  assert.deepEqual(await cards(page), [
    'Each run spends 100.00ms more in a Could be noise: 100.00ms → 200.00ms (+100.0%)',
  ]);
});

const TESTS = `const { it } = require('node:test');
  const { burn } = require('../src/work.js');
  it('fails', () => { burn(150); throw new Error('no'); });
  it('passes', () => {});
  it.skip('is skipped', () => {});`;
async function testRun() {
  const project = suite({ 'test/a.test.js': TESTS });
  const flags = ['--import', 'cpuprof-native/node-test/hooks', '--test-reporter', 'cpuprof-native/node-test'];
  await runSuite(project, [...flags, 'test/a.test.js'], { env: { CPUPROF_BUDGET: '70' } });
  return { writeReport: () => join(project, 'cpuprof/report.html') };
}
pageTest('a test shows that it failed, has its own cards, and is saved without a timeline', testRun, async (page) => {
  assert.match((await rows(page))[0], /fails.*failed, over 70.00ms/);
  assert.match((await cards(page))[0], /^Failed, and over its budget: fails/);
  await follow(page, 'thread=1');
  assert.doesNotMatch((await cards(page)).join(), /budget/);
  await follow(page, 'thread=2');
  assert.deepEqual(await reasons(page), ['This test was skipped.']);

  await follow(page, 'thread=0&tab=functions');
  const saved = await savedProfile(page);
  assert.equal(await page.locator('.title p').innerText(), `${saved.summary().samples} samples`);
  assert.deepEqual(saved.longTasks(), []);
  const [{ self, total, name }] = saved.functions();
  assert.match((await rows(page))[0], new RegExp(`^${formatValue(self)} \\S+ ${formatValue(total)} \\S+ ${name}`));
});
