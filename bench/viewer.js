// How long from the drop of a file to its first picture? Usage: node bench/viewer.js [profile...]
// Opens each file in `cpuprof viewer`, speedscope and cpupro's viewer, by turns, in one Chromium.

const { dirname, join, resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { launchBrowser } = require('../__test__/support/browser.js');
const { machine, median, peerFolder, workloads } = require('./workloads.js');

const ROUNDS = Number(process.env.ROUNDS ?? 3);
/** The milliseconds that a reader takes to find the file. A page may prepare itself meanwhile, so both are told. */
const WAITS = [1000, 3000];

/**
 * Ours is timed until its flame graph is painted. The peers are timed until they have a canvas or a first view, so that a
 * machine without a GPU is not held against them. None uses a locator's own wait, which looks only every half second.
 * @type {Record<string, { path: string, shown: (page: import('playwright-core').Page) => Promise<unknown> }>}
 */
const VIEWERS = {
  'cpuprof viewer': {
    path: join(__dirname, '../dist/viewer.html'),
    async shown(page) {
      const frame = await page.waitForEvent('framenavigated', (it) => it.url().startsWith('blob:'));
      await frame.evaluate(() =>
        new Promise((resolve) => new PerformanceObserver(resolve).observe({ type: 'mark', buffered: true })).then(
          () => {},
        ),
      );
    },
  },
  speedscope: {
    path: join(dirname(require.resolve('speedscope/package.json')), 'dist/release/index.html'),
    shown: (page) => page.waitForFunction(() => document.querySelectorAll('canvas').length > 2, null, { polling: 10 }),
  },
  cpupro: {
    path: join(peerFolder('cpupro'), 'build/app.html'),
    async shown(page) {
      while ((await page.locator('.page-default .view-page-indicator').count()) === 0) await page.waitForTimeout(10);
    },
  },
};

/**
 * @param {import('playwright-core').Browser} browser
 * @param {(typeof VIEWERS)[string]} viewer
 * @param {string} file
 * @param {number} wait
 */
async function timeDrop(browser, { path, shown }, file, wait) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(120_000);
  await page.goto(pathToFileURL(path).href);
  await page.waitForTimeout(wait);
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [file], dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (['dragEnter', 'dragOver']))
    await session.send('Input.dispatchDragEvent', { type, x: 700, y: 400, data });
  const start = performance.now();
  await Promise.all([shown(page), session.send('Input.dispatchDragEvent', { type: 'drop', x: 700, y: 400, data })]);
  const time = performance.now() - start;
  await page.close();
  return time;
}

async function main() {
  console.log(machine());
  const browser = await launchBrowser();
  try {
    for (const { name, path, wait } of workloads(['small', 'large']).flatMap((it) =>
      WAITS.map((wait) => ({ ...it, wait })),
    )) {
      /** @type {number[][]} */
      const rounds = [];
      for (let round = 0; round < ROUNDS; round++) {
        rounds.push([]);
        for (const viewer of Object.values(VIEWERS))
          rounds[round].push(await timeDrop(browser, viewer, resolve(path), wait));
      }
      for (const [at, viewer] of Object.keys(VIEWERS).entries()) {
        const [time, ratio] = [median(rounds.map((it) => it[at])), median(rounds.map((it) => it[at] / it[0]))];
        console.log(`${name} after ${wait} ms, ${viewer}: ${time.toFixed(0)} ms, ${ratio.toFixed(1)} times ours`);
      }
    }
  } finally {
    await browser.close();
  }
}

main();
