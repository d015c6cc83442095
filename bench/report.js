// The report's size, how soon it shows its flame graph beside speedscope's page, and its frame times.
// Usage: node bench/report.js [profile...]

const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');
const { analyzeFile } = require('..');
const { executablePath } = require('../__test__/support/browser.js');
const { machine, median, workloads } = require('./workloads.js');

const ROUNDS = 3;
/** speedscope's page can crash on more. */
const MOST_SAMPLES_FOR_SPEEDSCOPE = 1e6;
const SPEEDSCOPE = pathToFileURL(require.resolve('speedscope/dist/release/index.html'));
const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-bench-'));

/**
 * The address that speedscope's own command opens.
 * @param {string} path
 */
function speedscopeUrl(path) {
  const script = join(folder, 'speedscope.js');
  fs.writeFileSync(script, `speedscope.loadFileFromBase64("a.cpuprofile", "${fs.readFileSync(path, 'base64')}")`);
  return `${SPEEDSCOPE}#localProfilePath=${script}`;
}

/**
 * In the page. Ours sets a mark after its flame graph is painted. speedscope's clock stops before it draws, as soon
 * as its canvases are there, so that a machine without a GPU is not held against it.
 */
function watchForFlame() {
  const shownAt = new Promise((resolve) => {
    new PerformanceObserver((marks) => resolve(marks.getEntriesByName('flame')[0].startTime)).observe({ type: 'mark' });
    const look = () => document.querySelectorAll('canvas').length > 2 && resolve(performance.now());
    if (location.hash) new MutationObserver(look).observe(document, { childList: true, subtree: true });
  });
  Object.assign(window, { shownAt });
}

/** In the page: zooms in, pans and zooms out, one key a frame. */
async function frameTimes() {
  const nextFrame = () => new Promise(requestAnimationFrame);
  const times = [];
  for (const key of ['+', 'ArrowRight', 'ArrowLeft', '-'].flatMap((key) => Array(20).fill(key))) {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true, cancelable: true }));
    await nextFrame();
    times.push(performance.now() - start);
  }
  return times;
}

/**
 * @param {import('playwright-core').Browser} browser
 * @param {string} url
 */
async function open(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(watchForFlame);
  // The browser's start of a process is neither page's time.
  await page.goto(pathToFileURL(folder).href);
  await page.waitForTimeout(500);
  await page.goto(url, { timeout: 0, waitUntil: 'commit' });
  return { page, shownAt: Number(await page.evaluate('shownAt')) };
}

/**
 * @param {import('playwright-core').Browser} browser
 * @param {string} path
 */
async function measure(browser, path) {
  const profile = analyzeFile(path);
  const report = profile.writeReport(join(folder, 'report.html'));
  const urls = [pathToFileURL(report).href, speedscopeUrl(path)];
  /** @type {number[][]} */
  const [ours, theirs, frames] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    const own = await open(browser, urls[0]);
    ours.push(own.shownAt);
    await own.page.locator('main:not([aria-busy=true])').waitFor();
    frames.push(...(await own.page.evaluate(frameTimes)));
    await own.page.close();
    if (profile.summary().samples > MOST_SAMPLES_FOR_SPEEDSCOPE) continue;
    const other = await open(browser, urls[1]);
    theirs.push(other.shownAt);
    await other.page.close();
  }
  return {
    'report KB': Math.round(fs.statSync(report).size / 1000),
    'ours ms': Math.round(median(ours)),
    'speedscope ms': Math.round(median(theirs)),
    'times sooner': Number((median(theirs) / median(ours)).toFixed(1)),
    'median frame ms': Math.round(median(frames)),
    'worst frame ms': Math.round(Math.max(...frames)),
  };
}

async function main() {
  // speedscope draws with WebGL, which needs this where there is no GPU.
  const browser = await chromium.launch({ executablePath, args: ['--enable-unsafe-swiftshader'] });
  try {
    /** @type {Record<string, object>} */
    const rows = {};
    for (const { name, path } of workloads(['large', 'long'])) rows[name] = await measure(browser, path);
    const { script, style } = require('../dist/viewer.json');
    console.log(`${machine()}, Chromium ${browser.version()}`);
    console.log(`The page's own code: ${Math.round(Buffer.byteLength(script + style) / 1000)} KB`);
    console.table(rows);
  } finally {
    await browser.close();
    fs.rmSync(folder, { recursive: true });
  }
}

main();
