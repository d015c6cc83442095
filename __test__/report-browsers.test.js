// The report's main paths in each browser and width.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inEachBrowser, openReport } = require('./support/browser');
const { write } = require('./support/report');
const { served } = require('./support/report-views');

const PATIENCE_MS = 30_000;

/** Waits until the first element of the selector has text that matches. */
async function sees(page, selector, pattern) {
  // biome-ignore lint/performance/useDomNodeTextContent: it is what a reader sees that counts
  const textOf = (css) => document.querySelector(css)?.innerText.replace(/\s+/g, ' ').trim() ?? '';
  const deadline = Date.now() + PATIENCE_MS;
  let text;
  do text = await page.evaluate(textOf, selector);
  while (!pattern.test(text) && Date.now() < deadline);
  assert.match(text, pattern, `${selector} has "${text}", not ${pattern}`);
}

const click = (page, selector, text) => page.locator(selector, { hasText: text }).first().click();

/** The place in the window of a point in an element, which is first brought into sight. */
const pointIn = (page, selector, across, down) =>
  page.$eval(
    selector,
    (element, [across, down]) => {
      element.scrollIntoView({ block: 'nearest' });
      const { left, top, width } = element.getBoundingClientRect();
      return [Math.round(left + width * across), Math.round(top + down)];
    },
    [across, down],
  );

async function assertFits(page, selector) {
  const { left, right, room, used } = await page.$eval(selector, (element) => {
    const { left, right } = element.getBoundingClientRect();
    return { left, right, room: document.documentElement.clientWidth, used: document.documentElement.scrollWidth };
  });
  assert.ok(left >= 0 && right <= room && used <= room, `${selector} is at ${left} to ${right} of ${used} in ${room}`);
}

async function walkMainPaths(page) {
  await sees(page, '.figure', /^Busy 125\.00ms/);
  await sees(page, '.tables tbody tr', /^80\.00ms .*render/);
  await assertFits(page, 'main');
  const isPainted = (canvas) => canvas.getContext('2d').getImageData(canvas.width / 3, 4, 1, 1).data[3] > 0;
  assert.ok(await page.$eval('.flame canvas', isPainted), 'the flame graph is painted');

  await page.mouse.click(...(await pointIn(page, '.flame canvas', 0.3, 28)));
  await sees(page, '.function-panel h2', /^render$/);
  await assertFits(page, '.function-panel');
  await page.keyboard.press('Escape');
  await sees(page, '.function-panel h2', /^$/);

  await page.keyboard.press('2');
  await page.keyboard.press('+');
  await sees(page, '[aria-label=Shown]', /^62\.50ms of 125\.00ms$/);
  await page.keyboard.press('0');

  await page.keyboard.press('/');
  await page.keyboard.type('parse');
  await sees(page, '[aria-label=Matches]', /30\.00ms/);
  await page.keyboard.press('Escape');

  await page.mouse.move(...(await pointIn(page, '.brush', 0.1, 10)));
  await page.mouse.down();
  await page.mouse.move(...(await pointIn(page, '.brush', 0.4, 10)), { steps: 3 });
  await page.mouse.up();
  await sees(page, '.figure', /^Busy 4[45]\.\d\dms 100\.0%/);
  await page.evaluate(() => history.back());
  await sees(page, '.figure', /^Busy 125\.00ms/);

  await click(page, '[role=tab]', 'Top-down');
  await sees(page, '.tables tbody tr', /125\.00ms .*main/);
  await click(page, '[role=tab]', 'Routes');
  await click(page, '.tables td span', 'GET /user');
  await sees(page, '.figure', /^Busy 40\.00ms/);
  await assertFits(page, '.label-chip');
  await page.reload();
  await sees(page, '.figure', /^Busy 40\.00ms/);
}

inEachBrowser((browser) => {
  for (const width of [390, 1000, 1440]) {
    test(`walks the main paths at ${width} px`, async () => {
      const { page, problems } = await openReport(await browser(), write(served()), {
        viewport: { width, height: 850 },
      });
      await walkMainPaths(page);
      assert.deepEqual(problems, []);
      await page.close();
    });
  }
});
