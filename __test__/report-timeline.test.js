const assert = require('node:assert/strict');
const { analyze, merge } = require('..');
const { back } = require('./support/gestures');
const { SHOP, follow, hashOf, nextFrame, pageTest, recording, shop, texts } = require('./support/report');
const { dragRange, hover, scrollToEnd, shown } = require('./support/report-flame');

const figures = (page) => texts(page.locator('.figure'));
const busy = async (page) => (await figures(page))[0];
const rangeOf = async (page) =>
  (await hashOf(page))
    .match(/range=([^&]*)/)[1]
    .split(',')
    .map(Math.round);

pageTest('narrows every view to a dragged range', shop, async (page) => {
  await dragRange(page, 0.7, 0.2);
  assert.deepEqual(await rangeOf(page), [20, 70]);
  assert.match(await busy(page), /^Busy (29\.9|30\.0)\dms (59\.9|60\.[01])%/);
  await dragRange(page, 0.7, 0.9);
  assert.deepEqual(await rangeOf(page), [20, 90], 'an edge can be moved');

  await follow(page, 'range=20,70');
  assert.deepEqual(await figures(page), ['Busy 30.00ms 60.0%', 'Idle 20.00ms 40.0%', 'GC 5.00ms 16.7% of busy']);
  assert.equal(await hover(page, 0.05, 1), 'render This call, within the range 15.00ms 50.0%');
  await page.keyboard.press('2');
  assert.equal(await shown(page), '30.00ms');
  await page.getByTitle('Clear the range').click();
  assert.equal(await shown(page), '80.00ms');
});

pageTest('draws busy time by category', shop, async (page) => {
  const pixel = (across) =>
    page
      .locator('.timeline canvas')
      .evaluate((canvas, x) => [...canvas.getContext('2d').getImageData(canvas.width * x, 5, 1, 1).data], across);
  const [app, idle, dependency] = [await pixel(0.1), await pixel(0.45), await pixel(0.8)];
  assert.ok(app[0] > app[2] && dependency[2] > dependency[0], `amber ${app} and blue ${dependency}`);
  assert.equal(idle[3], 0);
});

function eventful() {
  const x_marks = [
    { name: 'warm', timestamp: 21_000 },
    { name: 'done', timestamp: 41_000 },
  ];
  return analyze({
    ...recording([
      [['(idle)'], 30],
      [['main', 'parse'], 70],
    ]),
    x_marks,
  });
}
pageTest('links marks, long tasks and findings to their evidence', eventful, async (page) => {
  const click = async (name) => {
    await page.getByRole('link', { name }).click();
    await nextFrame(page);
  };
  await click('warm');
  assert.equal(await busy(page), 'Busy 10.00ms 50.0%');
  await click('70.00ms busy stretch in');
  assert.equal(await busy(page), 'Busy 70.00ms 100.0%');
  await page.keyboard.press('Escape');
  await click('The longest busy stretch lasts 70.00ms');
  assert.equal(await hashOf(page), '#range=30,100');
  await click('The heaviest package is yaml 70.00ms, 100.0% of busy time');
  assert.deepEqual(await texts(page.getByRole('tab', { selected: true })), ['Packages']);
  await click('The hottest function is parse 70.00ms, 100.0% of busy time');
  assert.match(await page.getByLabel('Selected function').innerText(), /^parse/);
});

const crowd = () =>
  merge(
    Array.from({ length: 300 }, (_, i) => analyze({ ...recording([[[`f${i}`], 1 + i]]), x_threadName: `worker ${i}` })),
  );
pageTest('shows one of hundreds of threads, or all', crowd, async (page) => {
  assert.equal(await busy(page), 'Busy 45.15s 100.0%');
  assert.ok((await page.locator('.lane').count()) < 10);
  await scrollToEnd(page, '.timeline');
  await page.getByRole('button', { name: 'worker 299' }).click();
  assert.equal(await hover(page, 0.5, 0), 'f299 This call 300.00ms 100.0%');
  await page.getByLabel('Thread', { exact: true }).selectOption('41');
  assert.equal(await busy(page), 'Busy 42.00ms 100.0%');
  await page.getByRole('button', { name: 'worker 41', pressed: true }).click();
  assert.equal(await busy(page), 'Busy 45.15s 100.0%');
});

const pair = () => merge([shop(), analyze(recording(SHOP.slice(0, 1)))]);
pageTest('keeps the choices in the address, for links and the back button', pair, async (page) => {
  await page.locator('.lane button').first().click();
  await page.keyboard.press('2');
  await page.getByRole('tab', { name: 'Files' }).click();
  await page.getByLabel('Search', { exact: true }).pressSequentially('load');
  assert.equal(await hashOf(page), '#view=weight&tab=files&thread=0&search=load');
  await page.reload();
  assert.match(await page.getByLabel('Matches').textContent(), /total 55.00ms/);
  assert.equal(await page.getByRole('tab', { selected: true }).textContent(), 'Files');
  const before = async () => {
    await back(page);
    return [await hashOf(page), await shown(page)];
  };
  assert.deepEqual(await before(), ['#view=weight&tab=files&thread=0', '80.00ms']);
  await before();
  assert.deepEqual(await before(), ['#thread=0', '100.00ms']);
  assert.deepEqual(await before(), ['', '90.00ms']);
});

pageTest('takes no harm from a bad address', shop, async (page) => {
  const bad = [
    'view=__proto__&tab=constructor&thread=7&fn=1e9',
    'range=9,1&fn=0',
    'range=NaN,&thread=-1',
    '%E0%&&=',
    'range=500,600',
  ];
  for (const hash of bad) {
    await follow(page, hash);
    assert.deepEqual([await busy(page), await shown(page)], ['Busy 80.00ms 80.0%', '100.00ms'], hash);
  }
});
