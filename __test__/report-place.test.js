// The reader never loses their place. Each page is put through several trials, since opening one is slow.
const assert = require('node:assert/strict');
const { analyze } = require('..');
const { back, doubleClick, middleOf } = require('./support/gestures');
const { follow, hashOf, nextFrame, pageTest, recording, texts } = require('./support/report');
const { canvasOf, hover, pixelAt, pointAt, scrollToEnd, shown } = require('./support/report-flame');

const chain = (name, length) => Array.from({ length }, (_, i) => `${name}${i}`);
/** 1,000 ms, of which `needle` has 40 at depth 103 and 1 at depth 53. Twelve functions call `shared`. */
const deep = () =>
  analyze(
    recording([
      [['Module._load', 'Module._compile', 'main', 'wide'], 400],
      [['main', 'parse'], 439],
      [['Module._load', 'Module._compile', ...chain('step', 100), 'needle'], 40],
      [['main', 'other', ...chain('hop', 50), 'needle'], 1],
      ...chain('caller', 12).map((caller) => [['main', caller, 'shared'], 10]),
    ]),
  );

const search = (page) => page.getByLabel('Search', { exact: true });
const depth = (page) => page.locator('.flame .scroller').evaluate(({ scrollTop }) => Math.round(scrollTop / 19));
const focused = (page) =>
  page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.querySelector('span')?.title);
const selectedRow = async (page) => (await texts(page.locator('tr[aria-selected=true] .name > span'))).join();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await nextFrame(page);
}

/** A place enters the address once it has come to rest. */
async function addressed(page, pattern) {
  const deadline = Date.now() + 30_000;
  while (!pattern.test(await hashOf(page)) && Date.now() < deadline) await nextFrame(page);
  assert.match(await hashOf(page), pattern);
}

/** The name on the box that the page has outlined. */
async function pointed(page) {
  await page.locator('.pointed').evaluate((box) => box.scrollIntoView({ block: 'nearest' }));
  const { x, y, width, height } = await page.locator('.pointed').boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await nextFrame(page);
  return (await texts(page.getByRole('tooltip').locator('h2, dl > :first-child > dd:first-of-type'))).join(' ');
}

/** The second click comes late enough for anything that the first has set off. */
async function slowDoubleClick(page, ...point) {
  await doubleClick(page, point, 300);
  // A selection that the first click had put off would have come by then.
  await page.waitForTimeout(300);
}

pageTest('brings a selection and each match into sight', deep, async (page) => {
  await page.getByRole('row', { name: 'needle' }).click();
  await nextFrame(page);
  assert.equal(await pointed(page), 'needle 40.00ms');
  await press(page, '2');
  assert.equal(await pointed(page), 'needle 40.00ms');
  await page.locator('.minimap').click({ position: { x: 60, y: 1 } });
  await press(page, '1', '2');
  assert.equal(await depth(page), 0, 'a view that the reader has left stays as it was');

  await follow(page, '');
  await search(page).fill('needle');
  await nextFrame(page);
  assert.equal(await pointed(page), 'needle 40.00ms');
  await press(page, 'Enter');
  assert.equal(await pointed(page), 'needle 1.00ms');
  assert.equal(await page.getByLabel('Matching stack').textContent(), 'Stack 2 of 2');
  await press(page, 'Shift+Enter');
  assert.equal(await pointed(page), 'needle 40.00ms');

  await follow(page, 'search=_compile');
  assert.deepEqual([(await pixelAt(page, 0.2, 0))[3], (await pixelAt(page, 0.2, 1))[3]], [255, 80], 'the folded box');

  const counts = { 'yaml/index.js:5': '1', '(runtime)': '2', 'module loader': '2', node_modules: 'No', runt: 'No' };
  for (const [text, count] of Object.entries(counts)) {
    await search(page).fill(text);
    assert.equal((await page.getByLabel('Matches').textContent()).split(' ')[0], count, text);
  }
});

pageTest('keeps zoom and depth, and undoes a zoom or a search with Back', deep, async (page) => {
  await slowDoubleClick(page, ...(await pointAt(page, 0.86, 1)));
  assert.equal(await shown(page), '40.00ms of 1.00s');
  await addressed(page, /time=0,839,879/);
  await page.locator('.flame .scroller').evaluate((element) => element.scrollTo(0, 19 * 30));
  await addressed(page, /time=30,839,879/);
  const place = async () => [await shown(page), await hover(page, 0.5, 0)].join().split(' This')[0];
  for (const move of [() => press(page, '2', '1'), () => press(page, 'l'), () => page.reload()]) {
    await move();
    await page.locator('main:not([aria-busy=true])').waitFor();
    assert.equal(await place(), '40.00ms of 1.00s,step29');
  }

  await follow(page, 'time=30,839,879');
  await press(page, '0');
  assert.deepEqual([await shown(page), await depth(page)], ['1.00s', 0]);
  await addressed(page, /^(?!.*time=)/);
  await back(page);
  assert.equal(await place(), '40.00ms of 1.00s,step29');
  await follow(page, 'time=30,0,100');
  await scrollToEnd(page, '.flame');
  assert.match(await hover(page, 0.5, 0), /^\(module loader\)/, 'there is nothing to scroll to');

  await search(page).pressSequentially('wide');
  await search(page).fill('main');
  await press(page, 'Escape');
  await back(page);
  assert.equal(await search(page).inputValue(), 'main');
  await back(page);
  assert.equal(await search(page).inputValue(), 'wide');
});

pageTest('no box moves under the pointer when the panel opens or closes', deep, async (page) => {
  const panel = page.getByLabel('Selected function');
  async function click(across, row, state) {
    const point = await pointAt(page, across, row);
    const before = await canvasOf(page).boundingBox();
    await page.mouse.click(...point);
    await panel.waitFor({ state });
    await nextFrame(page);
    assert.deepEqual(await canvasOf(page).boundingBox(), before);
    await page.mouse.move(1, 1);
    await nextFrame(page);
  }
  await click(0.3, 2, 'visible');
  const [graph, aside] = [await canvasOf(page).boundingBox(), await panel.boundingBox()];
  assert.ok(aside.x >= graph.x + graph.width || aside.x <= graph.x, 'the graph makes room once the pointer has left');
  await click(0.3, 4, 'detached');
});

pageTest("keeps a table's place and the focus, and opens trees in one step", deep, async (page) => {
  const tab = (name) => page.getByRole('tab', { name }).click();
  const names = () => texts(page.locator('tbody .name'));
  await page.getByRole('button', { name: 'Total', exact: true }).click();
  await scrollToEnd(page, '.tables');
  const last = await names();
  await tab('Files');
  await tab('Functions');
  assert.deepEqual(await names(), last);
  await addressed(page, /scroll=/);
  await page.reload();
  await page.locator('main:not([aria-busy=true])').waitFor();
  assert.deepEqual(await names(), last);

  await tab('Packages');
  await page.getByRole('row', { name: '(app)' }).scrollIntoViewIfNeeded();
  const { x, y } = await page.getByRole('row', { name: '(app)' }).boundingBox();
  await slowDoubleClick(page, x + 50, y + 10);
  assert.match((await names()).join(), /^[^,]*main.js$/, 'a package opens to its files, once');
  assert.equal(await focused(page), 'Files');
  await press(page, 'ArrowDown', 'Enter');
  assert.equal((await names())[0], 'wide');
  await page.getByTitle('Show all functions').click();
  assert.equal(await focused(page), 'Functions');
  await press(page, '/', 's', 'Escape');
  assert.equal(await focused(page), 'Functions');
  await back(page);
  assert.equal(await focused(page), 'Functions');

  await follow(page, 'search=shared');
  await page.getByRole('row', { name: 'shared' }).click();
  await page.getByRole('button', { name: 'Show 7 more' }).click();
  assert.equal(await focused(page), 'caller4');
  await page.getByRole('button', { name: 'Close' }).click();
  assert.equal(await focused(page), 'Functions');

  await follow(page, 'search=needle');
  await page.getByRole('row', { name: 'needle' }).click();
  await search(page).fill('');
  await tab('Top-down');
  await nextFrame(page);
  assert.equal(await selectedRow(page), 'needle');
  await addressed(page, /scroll=/);
  await page.reload();
  await page.locator('tr[aria-selected=true]').waitFor();
  assert.equal(await selectedRow(page), 'needle');
  await press(page, 'Escape');
  await follow(page, 'tab=bottom-up');
  await page.getByRole('row', { name: 'needle' }).click();
  await press(page, '*');
  assert.equal(await selectedRow(page), 'Module._load');
  assert.equal(await page.locator('tr[aria-selected=true]').getAttribute('aria-level'), '103');
});

pageTest('outlines the selection after any change of view or size, or says where it is', deep, async (page) => {
  const choose = (name) => page.getByRole('row', { name }).first().click();
  const whereabouts = async () => (await texts(page.locator('.whereabouts'))).join();
  await choose('needle');
  await press(page, '2', '1');
  await follow(page, `${(await hashOf(page)).slice(1)}&search=wide`);
  await choose('wide');
  await press(page, '3');
  await back(page);
  await press(page, '2');
  assert.equal(await pointed(page), 'wide 400.00ms');

  await follow(page, '');
  await choose('parse');
  await search(page).fill('hop49');
  await nextFrame(page);
  assert.equal(await whereabouts(), 'parse is out of sight Show it');
  await page.getByRole('button', { name: 'Callers & callees' }).click();
  assert.equal(await page.locator('.outline.chosen').count(), 2);
  await press(page, '1');
  await page.getByRole('button', { name: 'Show it' }).click();
  assert.match(await pointed(page), /^parse/);

  await follow(page, 'time=50&time.aim=101,859');
  assert.equal(await pointed(page), 'needle 40.00ms', 'a link from a taller window');
  await follow(page, 'range=0,100&fn=106');
  assert.equal(await whereabouts(), 'needle is in no sample of this range');

  await follow(page, 'tab=bottom-up');
  await choose('needle');
  await press(page, 'ArrowRight', 'ArrowDown', 'ArrowRight', 'ArrowDown');
  const rows = () => texts(page.locator('tbody .name'));
  const before = [await rows(), await selectedRow(page)];
  await page.waitForTimeout(200);
  await page.reload();
  await page.locator('tr[aria-selected=true]').waitFor();
  assert.deepEqual([await rows(), await selectedRow(page)], before);
});

pageTest('a double-click keeps a deep call under the pointer, and follows one link', deep, async (page) => {
  await follow(page, 'time=48,870,890');
  const top = async () => (await page.locator('.pointed').boundingBox()).y;
  const point = await pointAt(page, 0.475, 4);
  await slowDoubleClick(page, ...point);
  assert.equal(await shown(page), '1.00ms of 1.00s');
  assert.ok(Math.abs((await top()) + 9 - point[1]) < 2);

  await follow(page, '');
  await page.evaluate(() => addEventListener('click', () => (window.clicks = (window.clicks ?? 0) + 1)));
  await slowDoubleClick(page, ...(await middleOf(page.locator('.findings a').first())));
  assert.equal(await page.evaluate(() => window.clicks), 1);
});
