// The views that only some profiles have. Each is held against figures that the test's own data gives.
const assert = require('node:assert/strict');
const { analyze, compare, merge } = require('..');
const { savedProfile } = require('./support/gestures');
const { follow, hashOf, nextFrame, pageTest, recording, shop, tableTexts, texts } = require('./support/report');
const { pixelAt } = require('./support/report-flame');
const { served, stalled, started, tiered } = require('./support/report-views');

const rows = (page) => tableTexts(page);
const tabs = (page) => texts(page.getByRole('tab'));
const busy = async (page) => (await texts(page.locator('.figure')))[0];
async function open(page, tab) {
  await page.getByRole('tab', { name: tab }).click();
  await nextFrame(page);
}

pageTest('has none of these views for a plain profile', shop, async (page) => {
  assert.deepEqual(await tabs(page), ['Functions', 'Files', 'Packages', 'Top-down', 'Bottom-up']);
  await page.locator('.tables tbody tr').first().click();
  assert.equal(await page.locator('.bands, .metrics, .optimisation').count(), 0);
});

pageTest('narrows everything to a route', served, async (page) => {
  const table = [
    '80.00ms 64.0% 2 40.00ms GET /report render',
    '40.00ms 32.0% 4 10.00ms GET /user <b> parse',
    '5.00ms 4.0% (none) main',
  ];
  await open(page, 'Routes');
  assert.deepEqual(await rows(page), table);
  assert.match((await texts(page.locator('.findings'))).join(), /longest/);

  const row = page.getByRole('row', { name: 'GET /user' });
  const place = await row.boundingBox();
  await row.click();
  const moved = Object.entries(await row.boundingBox()).filter(([key, pixels]) => Math.abs(pixels - place[key]) > 0.1);
  assert.deepEqual(moved, [], 'nothing moves');
  assert.match(await busy(page), /^Busy 40\.00ms/);
  assert.deepEqual(await rows(page), table, 'the rows hold still');
  assert.doesNotMatch((await texts(page.locator('.findings'))).join(), /longest|render/);
  assert.equal(await page.locator('.tasks a').count(), 0);

  await page.reload();
  await open(page, 'Functions');
  assert.deepEqual(
    (await rows(page)).map((row) => row.split(' ').slice(0, 5).join(' ')),
    ['30.00ms 75.0% 30.00ms 75.0% parse', '10.00ms 25.0% 40.00ms 100.0% main'],
  );

  const saved = await savedProfile(page);
  assert.deepEqual(
    saved.functions().map(({ name, self }) => `${name} ${self}`),
    ['parse 30', 'main 10'],
  );

  await page.getByTitle('Clear route: GET /user <b>').click();
  assert.match(await busy(page), /^Busy 125\.00ms/);

  await follow(page, 'tab=by-route&range=75.5,120');
  assert.deepEqual(await rows(page), ['15.00ms 76.9% GET /user <b> main', '4.50ms 23.1% GET /report render']);
  await follow(page, 'tab=by-tenant&label=route');
  assert.deepEqual(await rows(page), ['5.00ms 100.0% (none) main'], 'a table follows the label of another key');
  assert.match(await busy(page), /^Busy 5\.00ms/);

  await follow(page, 'label=route=nothing');
  const bands = page.locator('.bands canvas');
  const { width } = await bands.boundingBox();
  const alpha = (x) => bands.evaluate((it, x) => it.getContext('2d').getImageData(it.width * x, 5, 1, 1).data[3], x);
  assert.deepEqual([await alpha(0.3), await alpha(0.6), await alpha(0.85)], [255, 0, 255], 'idle time has no band');
  await bands.click({ position: { x: width * 0.3, y: 5 } });
  assert.match(await busy(page), /^Busy 80\.00ms/);
  assert.ok((await alpha(0.85)) < 100);
  await page.keyboard.press('Escape');
  assert.match(await busy(page), /^Busy 125\.00ms/);

  await follow(page, 'tab=by-route&search=get /u');
  assert.deepEqual(await rows(page), [table[1]]);
  await row.click();
  await open(page, 'Functions');
  assert.equal((await rows(page)).length, 2, 'a search for a route does not then hide its functions');
});

pageTest('shows the tree of imports', started, async (page) => {
  await open(page, 'Imports');
  const names = async () => (await texts(page.locator('.tables td.name'))).map((name) => name.replaceAll(' ', ''));
  assert.deepEqual(await names(), ['main.js', 'yaml/index.js', 'yaml/lexer.js', 'config.js']);
  assert.match((await rows(page))[1], /^20\.00ms 20\.0% 80\.00ms 80\.0% /);
  await page.getByRole('row', { name: 'config.js' }).locator('.twisty').click();
  assert.equal((await names()).at(-1), 'defaults.js');
  await follow(page, 'tab=imports&search=DEFAULTS');
  assert.deepEqual(await names(), ['main.js', 'config.js', 'defaults.js']);
});

const stalls = () => merge([stalled('render', 60), stalled('load', 100, true), stalled('render', 90)]);
pageTest('lists the stalls by cause, and goes to the longest', stalls, async (page) => {
  await open(page, 'Stalls');
  const [first, second] = await rows(page);
  assert.match(first, /^150\.00ms 2 90\.00ms main › render /);
  assert.match(second, /^≥ 100\.00ms 1 ≥ 100\.00ms main › load 1 unfinished /);
  await page.getByRole('row', { name: 'render' }).click();
  assert.match(await busy(page), /^Busy 90\.00ms 100\.0%/);
  await page.keyboard.press('Enter');
  assert.match(await busy(page), /^Busy 250\.00ms/);
});

pageTest("shows a function's tiers and deoptimisations", tiered, async (page) => {
  await page.getByRole('row', { name: 'work' }).click();
  const items = (name) => texts(page.getByRole('region', { name }).getByRole('listitem'));
  assert.deepEqual(await items('Tiers'), ['Interpreted 2.00ms 25.0%', 'TurboFan 6.00ms 75.0%']);
  assert.deepEqual(await items('Deoptimisations'), ['wrong map line 6:3 ×2']);
  await follow(page, `${(await hashOf(page)).slice(1)}&range=1,5`);
  assert.deepEqual(await texts(page.getByRole('heading', { name: 'Tiers' })), ['Tiers of the whole profile']);
});

function compared() {
  const run = (slow, fast) =>
    recording([
      [['up', 'via', 'slow'], slow],
      [['level', 'via', 'steady'], 150],
      [['down', 'via', 'fast'], fast],
    ]);
  const runs = (slow, fast) => [0, 1, 2, 1, 1].map((noise) => analyze(run(slow + noise, fast)));
  return compare(runs(99, 200), runs(199, 100));
}
pageTest('tints the callers that lead to a change', compared, async (page) => {
  const tintAt = async (across, row) => {
    const [red, , blue] = await pixelAt(page, across, row);
    const strength = Math.abs(red - blue);
    return strength < 15 ? 'grey' : `${strength < 60 ? 'pale ' : ''}${red > blue ? 'red' : 'blue'}`;
  };
  const tintsOf = (row) => Promise.all([0.2, 0.6, 0.9].map((across) => tintAt(across, row)));
  assert.deepEqual(await tintsOf(1), ['pale red', 'grey', 'pale blue'], 'one function, by what it calls there');
  assert.deepEqual(await tintsOf(2), ['red', 'grey', 'blue']);
});

function onePackage() {
  const data = recording(Array.from({ length: 10 }, (_, index) => [[`check${index}Node`], 10]));
  for (const { callFrame } of data.nodes.slice(1)) callFrame.url = 'file:///shop/node_modules/compiler/index.js';
  return analyze(data);
}
pageTest('varies the shade within one package', onePackage, async (page) => {
  const pixels = await Promise.all(Array.from({ length: 10 }, (_, index) => pixelAt(page, (index + 0.5) / 10, 0)));
  const greens = pixels.map(([, green]) => green);
  assert.ok(
    pixels.every(([red, , blue]) => blue > red),
    'all are blue',
  );
  assert.ok(Math.max(...greens) - Math.min(...greens) > 35, String(greens));
});
