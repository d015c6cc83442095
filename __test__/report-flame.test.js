const assert = require('node:assert/strict');
const { analyze, compare } = require('..');
const { WIDTH } = require('./support/browser');
const { doubleClick, setTheme } = require('./support/gestures');
const { follow, nextFrame, pageTest, recording, shop, texts } = require('./support/report');
const { canvasOf, hover, pixelAt, pointAt, scrollToEnd, shown } = require('./support/report-flame');

pageTest('draws calls in time order, and merges them left-heavy', shop, async (page) => {
  assert.equal(await hover(page, 0.05, 0), 'main This call 35.00ms 43.8%');
  assert.equal(await hover(page, 0.05, 1), 'load This call 10.00ms 12.5%');
  assert.equal(await hover(page, 0.32, 3), '(garbage collector) This call 5.00ms 6.3%');
  assert.equal(await hover(page, 0.45, 0), '(idle) This call 20.00ms 20.0%');
  assert.equal(await hover(page, 0.45, 1), '');
  await page.keyboard.press('2');
  assert.equal(await shown(page), '80.00ms');
  assert.equal(await hover(page, 0.05, 1), 'load This stack 55.00ms 68.8%');
  assert.equal(await hover(page, 0.05, 2), 'parse This stack 45.00ms 56.3%');
  assert.equal(await hover(page, 0.9, 1), 'render This stack 25.00ms 31.3%');
});

pageTest('focuses, zooms, pans and resets', shop, async (page) => {
  await doubleClick(page, await pointAt(page, 0.2, 1));
  assert.equal(await shown(page), '25.00ms of 100.00ms');
  assert.match(await hover(page, 0.01, 1), /^render/);

  await page.mouse.down();
  await page.mouse.move(...(await pointAt(page, 0.31, 1)));
  await page.mouse.up();
  assert.match(await hover(page, 0.28, 1), /^load/);
  assert.match(await hover(page, 0.32, 1), /^render/);

  await page.getByRole('button', { name: 'Reset zoom' }).click();
  assert.equal(await shown(page), '100.00ms');
  await hover(page, 0.11, 1);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -30);
  await page.getByText('70.71ms of 100.00ms').waitFor();
  assert.match(await hover(page, 0.11, 1), /^render/, 'what is under the pointer stays there');
});

pageTest(
  'colours by owner and scheme, with a canvas pixel for each device pixel',
  shop,
  async (page) => {
    assert.equal(await canvasOf(page).evaluate((canvas) => canvas.width / canvas.clientWidth), 2);
    const [app, dependency] = [await pixelAt(page, 0.83, 1), await pixelAt(page, 0.83, 2)];
    assert.ok(app[0] > app[2] && dependency[2] > dependency[0], `amber ${app} and blue ${dependency}`);
    assert.equal((await pixelAt(page, 0.83, 3))[3], 0);
    await setTheme(page, 'dark');
    assert.ok((await pixelAt(page, 0.83, 1))[1] < app[1] - 40);
    await setTheme(page, 'light');
  },
  { deviceScaleFactor: 2 },
);

const deep = () => analyze(recording([[[...Array(199_999).fill('recur'), 'bottom'], 2]]));
pageTest('scrolls to the end of a 200,000-deep stack', deep, async (page) => {
  await scrollToEnd(page, '.flame');
  const { height } = await canvasOf(page).boundingBox();
  assert.equal(await hover(page, 0.5, height / 19 - 1), 'bottom This call 2.00ms 100.0%');
  await page.keyboard.press('3');
  assert.equal(await hover(page, 0.5, 0, 'Callees'), 'bottom This stack 2.00ms 100.0%');
  assert.equal(await hover(page, 0.5, -2, 'Callers'), 'recur By this path 2.00ms 100.0%');
});

const sliced = () => shop().slice(60.5, 70);
pageTest('keeps the time axis of a slice', sliced, async (page) => {
  assert.equal(await hover(page, 0.5, 2), 'parse This call 9.50ms 100.0%');
  assert.equal(await page.locator('.flame .axis span').first().textContent(), WIDTH < 720 ? '65ms' : '61ms');
});

const opacities = async (page) => [(await pixelAt(page, 0.05, 1))[3], (await pixelAt(page, 0.22, 1))[3]];

pageTest('zooms and pans by key', shop, async (page) => {
  await page.keyboard.press('+');
  assert.equal(await shown(page), '50.00ms of 100.00ms');
  assert.match(await hover(page, 0.55, 0), /^\(idle\)/);
  await page.keyboard.press('ArrowRight');
  assert.match(await hover(page, 0.55, 0), /^main/);
  await page.keyboard.press('0');
  assert.equal(await shown(page), '100.00ms');
});

pageTest('selects the function that is clicked', shop, async (page) => {
  await page.mouse.click(...(await pointAt(page, 0.05, 1)));
  assert.match(await page.getByLabel('Selected function').innerText(), /^load/);
  await nextFrame(page);
  assert.deepEqual(await opacities(page), [255, 80]);
  await page.keyboard.press('Escape');
  assert.deepEqual(await opacities(page), [255, 255]);
});

pageTest('highlights matches, and counts a stack once in their total', shop, async (page) => {
  const found = () => page.getByLabel('Matches').textContent();
  await page.keyboard.press('/');
  await page.keyboard.type('REND');
  assert.equal(await found(), '1 function: total 25.00ms (31.3%), self 20.00ms (25.0%)');
  assert.deepEqual(await opacities(page), [80, 255]);
  await page.getByLabel('Search', { exact: true }).fill('main.js');
  assert.equal(await found(), '3 functions: total 80.00ms (100.0%), self 30.00ms (37.5%)');
  await page.keyboard.type('2');
  assert.equal(await found(), 'No match');
  assert.equal(await shown(page), '100.00ms', 'typing is no shortcut');
  await page.keyboard.press('Escape');
  assert.deepEqual(await opacities(page), [255, 255]);
});

const shared = () =>
  analyze(
    recording([
      [['main', 'a', 'work', 'leaf'], 10],
      [['main', 'b', 'work', 'leaf'], 5],
      [['main', 'b', 'work', 'work'], 25],
      [['main'], 10],
    ]),
  );
pageTest('merges the callers and callees of the hottest function, or the one clicked', shared, async (page) => {
  await page.keyboard.press('3');
  assert.equal(await hover(page, 0.5, 0, 'Callees'), 'work This stack 40.00ms 80.0%');
  assert.equal(await hover(page, 0.9, 1, 'Callees'), 'leaf This stack 15.00ms 30.0%');
  assert.equal(await hover(page, 0.1, -2, 'Callers'), 'b By this path 30.00ms 60.0%');
  assert.equal(await hover(page, 0.9, -2, 'Callers'), 'a By this path 10.00ms 20.0%');
  await page.mouse.click(...(await pointAt(page, 0.9, -2, 'Callers')));
  await page.getByLabel('Selected function').waitFor();
  await nextFrame(page);
  assert.equal(await hover(page, 0.5, 1, 'Callees'), 'work This stack 10.00ms 20.0%');
});

const loaded = () =>
  analyze(
    recording([
      [['Module._load', 'Module._compile', 'main'], 6],
      [['Module._load', 'main'], 3],
      [['Module._load', 'Module._read'], 1],
    ]),
  );
pageTest("folds Node's loader into one frame until asked", loaded, async (page) => {
  assert.equal(await hover(page, 0.1, 0), '(module loader) This call 10.00ms 100.0%');
  assert.equal(await hover(page, 0.1, 1), 'main This call 9.00ms 90.0%');
  assert.equal(await hover(page, 0.95, 1), '');
  await page.getByLabel('Fold loader').uncheck();
  assert.equal(await hover(page, 0.1, 1), 'Module._compile This call 6.00ms 60.0%');
  await follow(page, 'view=weight');
  assert.equal(await hover(page, 0.1, 1), 'main This stack 9.00ms 90.0%');
});

const runsOf = (slow, fast) =>
  [0, 1, 2, 1, 1].map((noise) =>
    analyze(
      recording([
        [['main', 'slow'], slow + noise],
        [['main', 'fast'], fast],
      ]),
    ),
  );
const compared = () => compare(runsOf(99, 100), runsOf(199, 50));
pageTest("leads with a comparison's verdict, and colours by change", compared, async (page) => {
  assert.deepEqual(await texts(page.locator('.outcome')), ['Regression']);
  const [base, head, change] = await texts(page.locator('.figure'));
  assert.deepEqual([base, head], ['Base 200.00ms', 'Head 250.00ms']);
  assert.match(change, /^Change \+50.00ms \+25.0% \(\+4\d.\d+ms to \+5\d.\d+ms\)$/);
  assert.deepEqual(await texts(page.locator('.findings span')), [
    'Each run spends 100.00ms more in slow',
    'Each run spends 50.00ms less in fast',
  ]);
  assert.deepEqual(await texts(page.locator('.change-key li')), [
    'Slower',
    'Faster',
    'No clear change',
    'Leads to a change',
  ]);
  const hueAt = async (across, row) => {
    const [red, , blue] = await pixelAt(page, across, row);
    return red > blue + 30 ? 'red' : blue > red + 30 ? 'blue' : 'grey';
  };
  assert.deepEqual([await hueAt(0.3, 1), await hueAt(0.9, 1)], ['red', 'blue']);
});
