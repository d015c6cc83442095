// The page at a phone's, a small laptop's and a desktop's width, in both themes.
const assert = require('node:assert/strict');
const { analyze, compare, merge } = require('..');
const { doubleClick, middleOf, setTheme, touch } = require('./support/gestures');
const { follow, hashOf, nextFrame, pageTest, recording, texts } = require('./support/report');
const { canvasOf, pointAt, shown } = require('./support/report-flame');
const { served, stalled, started, tiered } = require('./support/report-views');

const LONG = 'getResolvedSignatureOfCallExpressionWorker';
const runs = (count) => [
  [['main', LONG], count],
  [['(idle)'], 60],
  [['main', 'load', 'parse'], 333],
  [['(garbage collector)'], 222],
];
function crowded() {
  const profile = recording(runs(777));
  profile.nodes[2].positionTicks = [{ line: 6, ticks: 1 }];
  const warnings = [{ code: 'odd', message: 'Something in this recording is odd. '.repeat(4), count: 1 }];
  return analyze({ ...profile, x_marks: [{ name: 'warm', timestamp: 9000 }], x_cpuprof: { version: 2, warnings } });
}
const side = (count) => [0, 3, 7].map((noise) => analyze(recording(runs(count + noise))));
const compared = () => compare(side(111), side(777));

/** Runs in the page: the figures, the cards' answers and the ends of names that are not wholly in sight. */
function cutTexts() {
  const cut = [];
  const walker = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { parentElement: parent, data } = walker.currentNode;
    const isWanted = /\d(ms|s|%)/.test(data) || parent.matches('.findings a *, .long-name > .telling, [role=tab]');
    if (!isWanted || parent.closest('.axis')) continue;
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    const { left, right, top, width } = range.getBoundingClientRect();
    // A figure that does not fit its task's bar is wholly hidden.
    if (top >= parent.closest('.tasks a')?.getBoundingClientRect().bottom) continue;
    for (let box = parent; box && width > 0; box = box.parentElement) {
      const edges = box.getBoundingClientRect();
      const clips = box === document.body || getComputedStyle(box).overflowX !== 'visible';
      if (clips && (left < edges.left - 1 || right > edges.right + 1)) cut.push(data);
    }
  }
  return cut;
}

/** Runs in the page: how far it can be scrolled sideways. */
const overflow = () => document.documentElement.scrollWidth - document.documentElement.clientWidth;

async function violationsOf(page) {
  await page.evaluate(require('axe-core').source);
  const { violations } = await page.evaluate(() => axe.run({ runOnly: ['color-contrast'] }));
  return violations.flatMap(({ nodes }) => nodes.map(({ html, failureSummary }) => `${html} ${failureSummary}`));
}

for (const [name, profile] of Object.entries({ 'a profile': crowded, 'a comparison': compared })) {
  pageTest(`${name} cuts no figure at any width, and its text meets WCAG AA`, profile, async (page) => {
    for (const width of [390, 720, 1000, 1440]) {
      await page.setViewportSize({ width, height: 800 });
      for (const hash of ['search=a', 'fn=2&range=100,1200']) {
        await follow(page, hash);
        assert.deepEqual(await page.evaluate(cutTexts), [], `${hash} at ${width}`);
        assert.equal(await page.evaluate(overflow), 0);
      }
      const panel = await page.getByLabel('Selected function').boundingBox();
      assert.ok(panel.x >= 0 && panel.x + panel.width <= width && panel.y + panel.height <= 800.5, `at ${width}`);
    }
    for (const colorScheme of ['dark', 'light']) {
      await setTheme(page, colorScheme);
      assert.deepEqual(await violationsOf(page), [], colorScheme);
    }
  });
}

const recorded = () => merge([served(), started(), stalled(LONG, 777, true), tiered()]);
pageTest('routes, imports and stalls cut no figure', recorded, async (page) => {
  for (const width of [390, 720, 1000]) {
    await page.setViewportSize({ width, height: 800 });
    for (const hash of ['tab=by-route&label=route=GET /report', 'tab=imports&fn=2', 'tab=stalls', 'tab=packages']) {
      await follow(page, hash);
      assert.deepEqual(await page.evaluate(cutTexts), [], `${hash} at ${width}`);
      assert.equal(await page.evaluate(overflow), 0, hash);
    }
  }
});

pageTest('a phone keeps the columns that answer the question', recorded, async (page) => {
  await page.setViewportSize({ width: 390, height: 800 });
  const kept = {
    functions: /^Self Total Function/,
    'by-route': /^Total Each Route/,
    stalls: /^Total Stalls Cause/,
  };
  for (const [tab, headings] of Object.entries(kept)) {
    await follow(page, `tab=${tab}`);
    assert.match((await texts(page.locator('.tables thead')))[0], headings);
  }
});

/** Runs in the page: the least contrast of the ink of the boxes' labels with a box of the first row. */
function leastContrast() {
  const canvas = document.querySelector('.flame canvas');
  const context = canvas.getContext('2d');
  const row = context.getImageData(0, 1, canvas.width, 1).data;
  const scratch = new OffscreenCanvas(1, 1).getContext('2d');
  function luminance(color) {
    for (scratch.fillStyle of [getComputedStyle(canvas.closest('.panel')).backgroundColor, color]) {
      scratch.fillRect(0, 0, 1, 1);
    }
    const linear = (byte) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = Array.from(scratch.getImageData(0, 0, 1, 1).data, linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }
  const ink = luminance(globalThis.lastInk);
  let least = Infinity;
  for (let i = 0; i < row.length; i += 4) {
    const box = luminance(`rgb(${row[i]} ${row[i + 1]} ${row[i + 2]} / ${row[i + 3] / 255})`);
    least = Math.min(least, Math.max(ink / box, box / ink));
  }
  return least;
}

function colourful() {
  const urls = ['file:///shop/a.js', 'node:fs', '', 'file:///shop/node_modules/b/b.js', 'wasm://wasm/c'];
  const narrow = Array.from({ length: 300 }, (_, i) => [[`f${i}`], 1]);
  const profile = recording([[['wide'], 50], [['(garbage collector)'], 2], ...narrow]);
  for (const [i, { callFrame }] of profile.nodes.slice(3).entries()) callFrame.url = urls[i % urls.length];
  return analyze(profile);
}
pageTest("the labels of the flame graph's boxes meet WCAG AA, also when faded", colourful, async (page) => {
  await page.evaluate(() => {
    const { prototype } = CanvasRenderingContext2D;
    const { fillText } = prototype;
    prototype.fillText = function (...args) {
      globalThis.lastInk = this.fillStyle;
      fillText.apply(this, args);
    };
  });
  for (const colorScheme of ['dark', 'light']) {
    await setTheme(page, colorScheme);
    for (const hash of ['search=nothing', 'search=']) {
      await follow(page, hash);
      const least = await page.evaluate(leastContrast);
      assert.ok(least >= 4.5, `${least} for ${hash} in ${colorScheme}`);
    }
  }
});

pageTest('a zoom does not move the flame graph', crowded, async (page) => {
  const top = async () => (await canvasOf(page).boundingBox()).y;
  for (const width of [390, 720, 830, 950]) {
    await page.setViewportSize({ width, height: 800 });
    await page.keyboard.press('0');
    await nextFrame(page);
    const before = await top();
    await page.keyboard.press('+');
    await page.getByRole('button', { name: 'Reset zoom' }).waitFor();
    assert.equal(await top(), before, `at ${width}`);
  }
});

pageTest('the divider follows the pointer and the keys', crowded, async (page) => {
  const divider = page.getByRole('separator');
  const height = async () => (await page.locator('.tables').boundingBox()).height;
  const usual = await height();
  const [x, y] = await middleOf(divider);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x, y - 150);
  await page.mouse.up();
  assert.equal(Math.round((await height()) - usual), 150);
  await divider.press('ArrowDown');
  assert.ok((await height()) < usual + 140);
  await doubleClick(page, await middleOf(divider));
  assert.equal(await height(), usual);
});

pageTest(
  'fingers zoom, select and choose a range',
  crowded,
  async (page) => {
    await canvasOf(page).scrollIntoViewIfNeeded();
    const [x, y] = await pointAt(page, 0.3, 1);
    const apart = (reach) => [-reach, reach].map((dx) => [x + dx, y]);
    await touch(page, apart(30), apart(50), apart(60));
    assert.equal(await shown(page), '696.00ms of 1.39s');

    await touch(page, [await pointAt(page, 0.3, 1)]);
    assert.equal(await page.getByLabel('Selected function').locator('h2').innerText(), LONG);
    await touch(page, [await middleOf(page.getByRole('button', { name: 'Close' }))]);

    await page.locator('.brush').scrollIntoViewIfNeeded();
    const brush = await page.locator('.brush').boundingBox();
    await touch(page, ...[50, 100, 200].map((dx) => [[brush.x + dx, brush.y + 10]]));
    assert.match(await hashOf(page), /range=/);
  },
  { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true },
);
