// Writes reports of made-up recordings and opens them in a browser.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { after, test } = require('node:test');
const { gunzipSync } = require('node:zlib');
const { analyze } = require('../..');
const { launchBrowser, openReport, skipWithoutBrowser } = require('./browser');
const { scratchFolder } = require('./checks');

const folder = scratchFolder();
const downloads = scratchFolder();
let launched;
/** One browser serves all the tests of a file. */
const sharedBrowser = () => (launched ??= launchBrowser(downloads));
after(async () => (await launched)?.close());

let reports = 0;
/** Writes the report of a profile or a comparison, and returns its path. */
const write = (profile, options) => profile.writeReport(join(folder, `${reports++}.html`), options);

/** The first payload of a small report, unzipped. */
function payloadOf(profile, options) {
  const [, block] = /<script type="application\/gzip"[^>]*>([^<]*)/.exec(
    fs.readFileSync(write(profile, options), 'utf8'),
  );
  return gunzipSync(Buffer.from(block, 'base64'));
}

function urlOf(name) {
  if (name.startsWith('(')) return '';
  if (name.startsWith('Module.')) return 'node:internal/modules/cjs/loader';
  return name === 'parse' ? 'file:///shop/node_modules/yaml/index.js' : 'file:///shop/main.js';
}

/** A V8 profile from `[stack, count]` pairs, each sample lasting `microseconds()`. */
function recording(runs, microseconds = () => 1000) {
  const frame = (functionName) => ({ functionName, url: urlOf(functionName), lineNumber: 4, columnNumber: 0 });
  const nodes = [{ id: 1, callFrame: frame('(root)'), children: [] }];
  const known = new Map();
  const enter = (parent, name) => {
    const key = `${parent} ${name}`;
    if (!known.has(key)) {
      known.set(key, nodes.push({ id: nodes.length + 1, callFrame: frame(name), children: [] }));
      nodes[parent - 1].children.push(nodes.length);
    }
    return known.get(key);
  };
  const samples = runs.flatMap(([stack, count]) => Array(count).fill(stack.reduce(enter, 1)));
  return { nodes, samples, timeDeltas: samples.map(microseconds), startTime: 0, endTime: (samples.length + 1) * 1000 };
}

const SHOP = [
  [['main', 'load'], 10],
  [['main', 'render', 'render'], 20],
  [['(garbage collector)'], 5],
  [['(idle)'], 20],
  [['main', 'load', 'parse'], 45],
];
const shop = () => analyze(recording(SHOP), { name: 'shop' });

/**
 * A test on the open report of `profile()`, which also fails on any error, request or breach of the page's policy.
 * `options` are those of Playwright's `newPage`.
 */
function pageTest(name, profile, check, options) {
  test(name, { skip: skipWithoutBrowser }, async () => {
    const { page, problems } = await openReport(await sharedBrowser(), write(await profile()), options);
    try {
      await check(page);
      assert.deepEqual(problems, []);
    } finally {
      await page.close();
    }
  });
}

const oneLine = (text) => text.replace(/\s+/g, ' ').trim();
const texts = async (locator) => (await locator.allInnerTexts()).map(oneLine);

/** The texts of a table's rows or cells, with the columns too that a narrow table leaves out. */
async function tableTexts(page, selector = 'tbody tr') {
  const cells = await page.locator('.tables').evaluate((tables, selector) => {
    tables.style.containerType = 'normal';
    // biome-ignore lint/performance/useDomNodeTextContent: it keeps the spaces between cells
    const found = Array.from(tables.querySelectorAll(selector), (element) => element.innerText);
    tables.style.containerType = '';
    return found;
  }, selector);
  return cells.map(oneLine);
}

const nextFrame = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

/** Asks the page itself, because Playwright's `page.url()` learns of a change a moment later. */
const hashOf = (page) => page.evaluate(() => location.hash);

/** Follows a link within the report, such as `range=10,30&search=load`. A range is in the profile's unit. */
async function follow(page, hash) {
  await page.evaluate((text) => location.assign(`#${text}`), hash);
  await nextFrame(page);
}

module.exports = {
  SHOP,
  downloads,
  folder,
  follow,
  hashOf,
  nextFrame,
  pageTest,
  payloadOf,
  recording,
  sharedBrowser,
  shop,
  tableTexts,
  texts,
  write,
};
