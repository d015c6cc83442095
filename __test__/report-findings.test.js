// The page's cards name what the text names, in its order.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { analyze, analyzeFile, merge } = require('..');
const { cpuprof, project } = require('./support/cli');
const { clocked } = require('./support/clocks');
const { follow, hashOf, nextFrame, pageTest, shop, tableTexts, texts } = require('./support/report');
const { served, stalled, started } = require('./support/report-views');
const { runSuite, suite } = require('./support/suites');

const cards = (page) => texts(page.locator('.findings a'));
const shownTab = async (page) => (await texts(page.getByRole('tab', { selected: true })))[0];
async function choose(page, name) {
  await page.locator('.findings').getByRole('link', { name }).click();
  await nextFrame(page);
}

/** Each cause: where the text names it, and where a card does. */
const CAUSES = {
  starved: [/leave out (\S+) of waiting for a core/, /^Waiting for a core took (\S+)/],
  background: [/^Other threads used (\S+)/m, /^Other threads used (\S+)/],
  heap: [/^The heap grew by at least ([\d.]+)/m, /^The heap grew by at least ([\d.]+)/],
  buffers: [/^Buffers grew by at least ([\d.]+)/m, /^Buffers grew by at least ([\d.]+)/],
  native: [/^Resident memory grew by at least ([\d.]+)/m, /^Resident memory grew by at least ([\d.]+)/],
  pool: [/^The thread pool is full: (.*?) UV_/m, /^The thread pool is full (.*)/],
  gc: [/^To see who (allocates)/m, /^Garbage collection/],
  latency: [/^(GET \S+ takes [\d.]+)/m, /^(GET \S+ takes [\d.]+)/],
  route: [/(?<!Latency by route[\s\S]*)^By route\n.*\n.*? (GET \S+)/m, /^The costliest route is (GET \S+)/],
  imports: [/^Imported packages\n.*\n +\S+ +\S+ +\d+ +(\S+)/m, /^The slowest to load is (\S+)/],
  stalls: [/^Stalls by cause\n.*\n.* › (\S+)/m, /^The loop stalls most in (\S+)/],
  block: [/^Longest (?:blocks|busy).*\n.*\n +(\S+)/m, /^The longest .*? lasts (\S+)/],
};

async function assertSameCauses(page, text, expected) {
  const named = (name, match) => (name === 'gc' ? name : `${name}: ${match[1]}`);
  const inText = Object.entries(CAUSES)
    .map(([name, [pattern]]) => [name, pattern.exec(text)])
    .filter(([, match]) => match)
    .sort((a, b) => a[1].index - b[1].index)
    .map(([name, match]) => named(name, match));
  const onPage = (await cards(page))
    .filter((card) => !/^The (hottest function|heaviest package)/.test(card))
    .map((card) => {
      const [name, [, pattern]] = Object.entries(CAUSES).find(([, [, it]]) => it.test(card)) ?? assert.fail(card);
      return named(name, pattern.exec(card));
    });
  assert.deepEqual(onPage, inText, text);
  for (const name of expected) assert.ok(onPage.join().includes(name), `${name} in ${onPage}`);
}

async function textOf(profile) {
  const folder = project({ 'a.cpuprofile': profile.export('cpuprofile') });
  return (await cpuprof(folder, ['a.cpuprofile'])).stdout;
}

const starved = () => analyze(clocked([20, 'waits', 0.1, 0, 9], [60, 'works', 1]));
for (const [kind, make, expected, leader] of [
  ['a plain profile', shop, [], 'parse'],
  ['routes', served, ['route: GET /report', 'block'], 'render'],
  ['a start-up', started, ['imports: yaml'], 'main'],
  ['a stall', () => stalled('load', 100, true), ['stalls: load'], 'load'],
  ['a starved thread', starved, ['starved'], 'works'],
]) {
  pageTest(`the cards of ${kind} are the text's findings`, make, async (page) => {
    const text = await textOf(make());
    await assertSameCauses(page, text, expected);
    assert.match(text, new RegExp(`^Functions\\n.*\\n.* ${leader}\\b`, 'm'));
    assert.match((await cards(page)).at(-1), new RegExp(`^The hottest function is ${leader} `));
  });
}

const SERVER = `process.env.UV_THREADPOOL_SIZE = 1;
  const http = require('http'), kept = [];
  const hash = (done) => require('crypto').pbkdf2('a', 'b', 1e5, 32, 'sha256', done);
  const server = http.createServer((_, res) => hash(() => { kept.push(Buffer.alloc(2e7, 1)); gc(); res.end(); }));
  server.listen(0, '127.0.0.1', async () => {
    const at = { host: '127.0.0.1', port: server.address().port, path: '/login', agent: false };
    await Promise.all(Array.from({ length: 10 }, () => new Promise((done) => http.get(at, (res) => done(res.resume())))));
    server.close();
  });`;
let recorded;
function record(source, flag) {
  const cwd = project({ 'main.js': source });
  const cli = join(__dirname, '..', require('../package.json').bin.cpuprof);
  const command = ['run', '-n', flag, '-o', 'out', '--', process.execPath, '--expose-gc', 'main.js'];
  execFileSync(process.execPath, [cli, ...command], { cwd, stdio: 'pipe' });
  recorded = cwd;
  return analyzeFile(join(cwd, 'out/run-1'));
}
const server = () => record(SERVER, '--requests');
pageTest("the cards of a recorded server are the text's findings", server, async (page) => {
  const expected = process.platform === 'linux' ? ['pool', 'buffers', 'latency'] : ['latency'];
  await assertSameCauses(page, (await cpuprof(recorded, ['out/run-1'])).stdout, expected);
  const tabs = { 'GET /login takes': 'Latency', 'pool is full': 'Pool', 'Buffers grew': 'Memory' };
  for (const [card, tab] of Object.entries(tabs).slice(0, expected.length)) {
    await choose(page, card);
    assert.equal(await shownTab(page), tab);
  }
});

const LITTER = `function litter() { globalThis.kept = Array.from({ length: 1e5 }, (_, i) => ({ i })); }
  for (let i = 0; i < 20; i++) { litter(); gc(); gc(); gc(); }`;
async function littering() {
  record(LITTER, '--allocations');
  await cpuprof(recorded, ['report', 'out/run-1', '-f', 'report.html']);
  return { writeReport: () => join(recorded, 'report.html') };
}
pageTest('much garbage leads to who allocates, which speaks of no samples', littering, async (page) => {
  await choose(page, 'See who allocates');
  await page.getByRole('link', { name: 'Most is allocated by' }).waitFor();
  assert.deepEqual(await texts(page.locator('.title p')), ['allocated, collected or not']);
});

pageTest('a start-up leads to its packages, and they to their modules', started, async (page) => {
  await choose(page, 'The slowest to load is yaml');
  assert.match((await tableTexts(page))[1], /^80\.00ms 80\.0% 80\.00ms 80\.0% yaml 2 main\.js$/);
  await page.getByRole('row', { name: 'yaml' }).click();
  assert.equal(await shownTab(page), 'Imports');
  assert.doesNotMatch((await tableTexts(page)).join(), /config/);
  await follow(page, 'range=10,20');
  assert.match((await cards(page))[0], /yaml Of the whole: 80\.00ms/);
});

const stalls = () =>
  merge([
    stalled('render', 60, false, new Date(2026, 4, 1, 14, 3, 59).getTime()),
    stalled('load', 100, true),
    stalled('render', 90),
  ]);
pageTest('a cause opens to each of its stalls, and names their lanes', stalls, async (page) => {
  await choose(page, 'The loop stalls most in render');
  await page.getByRole('row', { name: 'main › render' }).locator('.twisty').click();
  await page.getByRole('row', { name: 'main #0 render 14:03:59' }).click();
  assert.equal(await hashOf(page).then((hash) => /thread=\d&range=[\d,]+/.exec(hash)[0]), 'thread=0&range=10,70');
  assert.match((await tableTexts(page)).at(-1), /^≥ 100\.00ms 1 ≥ 100\.00ms main › load/);
});

function inlined() {
  const log = [
    'v8-version,11,3,244,8,-node.38,0',
    'code-creation,JS,10,0,0x100,16,helper /app/a.js:1:16,0xe00,~',
    'code-creation,JS,10,0,0x200,16,calm /app/a.js:9:14,0xd00,~',
    'code-creation,JS,10,0,0x300,16,work /app/a.js:5:14,0xf00,*',
    'code-source-info,0x300,1,0,99,C1O2I0,F0O87,S0xe00',
    ...['0x101', '0x201', '0x301', '0x301', '0x301'].map((pc, index) => `tick,${pc},${(index + 1) * 1000},0,0x0,0`),
    'code-deopt,3500,64,0x300,0,9,deopt-eager,</app/a.js:2:3> inlined at </app/a.js:6:3>,wrong map',
  ];
  return analyze(Buffer.from(`${log.join('\n')}\n`), { root: '/app' });
}
pageTest('marks and finds a function whose inlined helper was deoptimised', inlined, async (page) => {
  await follow(page, 'search=deopt');
  assert.deepEqual(await texts(page.locator('.tables td.name')), ['work deopt', 'helper deopt']);
  await page.getByRole('row', { name: 'work' }).click();
  const items = await texts(page.getByRole('region', { name: 'Deoptimisations' }).getByRole('listitem'));
  assert.deepEqual(items, ['wrong map line 2:3 in helper, inlined ×1']);
});

const FLAGS = [
  '--import',
  'cpuprof-native/node-test/hooks',
  '--test-reporter',
  'cpuprof-native/node-test',
  'a.test.js',
];
const reportIn = (folder) => ({ writeReport: () => join(folder, 'cpuprof/report.html') });
let suiteText;

async function grown() {
  const folder = suite({
    'src/sum.js': 'exports.sum = function sum(n) { let all = 0; for (let i = 0; i < n; i++) all += i; return all; };',
    'a.test.js': `require('node:test')('adds', () => { require('./src/sum.js').sum(Number(process.env.SIZE)); });`,
  });
  await runSuite(folder, FLAGS, { env: { CPUPROF_STEPS: 'true', SIZE: '1000' } });
  fs.renameSync(join(folder, 'cpuprof/results.json'), join(folder, 'base.json'));
  const env = { CPUPROF_STEPS: 'true', SIZE: '3000', CPUPROF_BASELINE: 'base.json' };
  suiteText = (await runSuite(folder, FLAGS, { env })).output;
  return reportIn(folder);
}
pageTest('a suite with a baseline opens on what grew, by function', grown, async (page) => {
  const [verdict, most, test] = await cards(page);
  assert.equal(verdict, /^Regression: suite.*/m.exec(suiteText)?.[0].replace(':', ''), suiteText);
  assert.match(suiteText, /\+2000 +sum /);
  assert.match(most, /^The likeliest cause is sum \+2000, /);
  assert.match(test, /^Grew since the baseline: adds/);
  assert.equal(await shownTab(page), 'Growth');
  assert.match((await tableTexts(page))[0], /^\+2000 .* sum src\/ ?sum\.js:1/);
  await page.locator('.tables tbody tr').first().click();
  assert.match(await page.getByLabel('Selected function').innerText(), /^sum/);
});

async function wasteful() {
  const body = 'globalThis.kept = Array.from({ length: 1e5 }, (_, i) => ({ i }));';
  const folder = suite({ 'a.test.js': `require('node:test')('hoards', () => { ${body} });` });
  suiteText = (await runSuite(folder, FLAGS, { env: { CPUPROF_ALLOCATION_BUDGET: '102400' } })).output;
  return reportIn(folder);
}
pageTest('a test over its allocation budget is told in bytes', wasteful, async (page) => {
  const [, budget, used] =
    /over its budget of (\S+ KB);.*?([\d.]+ MB) allocated/.exec(suiteText) ?? assert.fail(suiteText);
  assert.equal((await cards(page))[0], `Over its budget: hoards ${used} allocated against ${budget}`);
  assert.ok((await tableTexts(page))[0].includes(`over ${budget}`));
});
