// What a reader does that Playwright cannot do in a stock Firefox, written once for both browsers.
const fs = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { analyzeFile } = require('../..');
const { isFirefox } = require('./browser');
const { downloads, nextFrame } = require('./report');

/** Playwright's own WebDriver BiDi session with the page. Its version is pinned. */
const bidiOf = (page) => page._connection.toImpl(page).delegate._session;

/** Firefox counts clicks, and keeps fingers down, only within one such command. */
function perform(page, pointerType, ...pointers) {
  const session = bidiOf(page);
  const source = (actions, at) => ({ type: 'pointer', id: pointerType + at, parameters: { pointerType }, actions });
  return session.send('input.performActions', { context: session.sessionId, actions: pointers.map(source) });
}
const moveTo = ([x, y]) => ({ type: 'pointerMove', x: Math.round(x), y: Math.round(y) });
const [DOWN, UP] = ['pointerDown', 'pointerUp'].map((type) => ({ type, button: 0 }));

/** `gap` is the milliseconds between the clicks. */
async function doubleClick(page, point, gap = 0) {
  await page.mouse.move(...point);
  if (isFirefox) await perform(page, 'mouse', [moveTo(point), DOWN, UP, { type: 'pause', duration: gap }, DOWN, UP]);
  else {
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      if (clickCount === 1) await sleep(gap);
    }
  }
  await nextFrame(page);
}

/** Each step has the point of every finger. They touch at the first and lift after the last. */
async function touch(page, ...steps) {
  if (isFirefox) {
    const [first, ...rest] = steps;
    const path = (point, finger) => [moveTo(point), DOWN, ...rest.map((step) => moveTo(step[finger])), UP];
    await perform(page, 'touch', ...first.map(path));
    return nextFrame(page);
  }
  const session = await page.context().newCDPSession(page);
  for (const [i, points] of [...steps, []].entries()) {
    const type = i === 0 ? 'touchStart' : points.length > 0 ? 'touchMove' : 'touchEnd';
    await session.send('Input.dispatchTouchEvent', { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
    await nextFrame(page);
  }
}

/** The middle of an element, which is first brought into sight. */
async function middleOf(locator) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Goes back within the page. */
async function back(page) {
  await page.evaluate(
    () =>
      new Promise((arrived) => {
        addEventListener('popstate', () => setTimeout(arrived), { once: true });
        history.back();
      }),
  );
  await nextFrame(page);
}

async function setTheme(page, colorScheme) {
  if (isFirefox) {
    const session = bidiOf(page);
    const { contexts } = await session.send('browsingContext.getTree', { 'moz:scope': 'chrome' });
    const expression = `Services.prefs.setIntPref('layout.css.prefers-color-scheme.content-override', ${+(colorScheme === 'light')})`;
    await session.send('script.evaluate', {
      expression,
      target: { context: contexts[0].context },
      awaitPromise: false,
    });
  } else await page.emulateMedia({ colorScheme });
  while (!(await page.evaluate((it) => matchMedia(`(prefers-color-scheme: ${it})`).matches, colorScheme)))
    await sleep(20);
  await nextFrame(page);
}

/** Presses Save, and returns the path of the file. */
async function save(page) {
  const click = () => page.getByRole('button', { name: 'Save' }).click();
  if (!isFirefox) {
    const [download] = await Promise.all([page.waitForEvent('download'), click()]);
    const path = join(downloads, download.suggestedFilename());
    await download.saveAs(path);
    return path;
  }
  const files = () => fs.readdirSync(downloads).map((name) => join(downloads, name));
  for (const path of files()) fs.rmSync(path);
  await click();
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(50)) {
    const [path, ...drafts] = files();
    if (path?.endsWith('.cpuprofile') && drafts.length === 0 && fs.statSync(path).size > 0) return path;
  }
  throw new Error('nothing was saved');
}

const savedProfile = async (page, options) => analyzeFile(await save(page), options);

module.exports = { back, doubleClick, middleOf, save, savedProfile, setTheme, touch };
