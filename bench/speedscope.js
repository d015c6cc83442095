// Times speedscope's importer where it runs: in a browser.

const fs = require('node:fs');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');
const { executablePath } = require('../__test__/support/browser.js');

/** speedscope ships only its page. This makes the page's script hand over its importer, and stop before it draws. */
function importerScript() {
  const release = dirname(require.resolve('speedscope/dist/release/index.html'));
  const name = fs.readdirSync(release).find((file) => /^speedscope-.*\.js$/.test(file));
  const script = fs.readFileSync(join(release, String(name)), 'utf8');
  const importer = /async function ([\w$]+)\(\w\)\{return\(await [\w$]+\)\.importProfilesFromFile/.exec(script)?.[1];
  const start = script.lastIndexOf('console.log(`speedscope v');
  if (!importer || start < 0) throw new Error("speedscope's script has changed, and its importer was not found");
  return `${script.slice(0, start)}globalThis.importFile=${importer};return;${script.slice(start)}`;
}

/** In the page: the milliseconds from the chosen file to its profiles. */
async function timeImport() {
  const file = document.querySelector('input')?.files?.[0];
  const start = performance.now();
  const group = await Reflect.get(globalThis, 'importFile')(file);
  const time = performance.now() - start;
  if (!group?.profiles.some((/** @type {any} */ profile) => profile.getTotalWeight() > 0)) throw new Error('not read');
  return time;
}

/**
 * Each call has a browser of its own, because one left open would take a core from what is timed next.
 * @param {string} path
 * @returns {Promise<number | string>} The milliseconds, or why there are none.
 */
async function timeSpeedscope(path) {
  const blank = join(dirname(path), 'blank.html');
  fs.writeFileSync(blank, '<!doctype html><input type="file">');
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(blank).href);
    await page.addScriptTag({ content: importerScript() });
    await page.waitForFunction('globalThis.importFile !== undefined');
    await page.setInputFiles('input', path);
    return await page.evaluate(timeImport).catch(({ message }) => message.split('\n')[0].replace(/^.*Error: /, ''));
  } finally {
    await browser.close();
  }
}

module.exports = { timeSpeedscope };
