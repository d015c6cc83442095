// How fast each format is read, beside speedscope's importer on the same file.
// Usage: node bench/formats.js [megabytes] [generator...]
// A generator is a file in bench/formats that exports { name, extension, generate(path, bytes) }.

const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');
const { analyzeFile } = require('..');
const { executablePath } = require('../__test__/support/browser.js');
const { machine, median } = require('./workloads.js');

const ROUNDS = 3;
const GENERATORS = join(__dirname, 'formats');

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
 * @param {import('playwright-core').Browser} browser
 * @param {string} path
 * @returns {Promise<number | string>} The milliseconds, or why there are none.
 */
async function timeSpeedscope(browser, path) {
  const blank = join(dirname(path), 'blank.html');
  fs.writeFileSync(blank, '<!doctype html><input type="file">');
  const page = await browser.newPage();
  try {
    await page.goto(pathToFileURL(blank).href);
    await page.addScriptTag({ content: importerScript() });
    await page.waitForFunction('globalThis.importFile !== undefined');
    await page.setInputFiles('input', path);
    return await page.evaluate(timeImport).catch(({ message }) => message.split('\n')[0].replace(/^.*Error: /, ''));
  } finally {
    await page.close();
  }
}

/** @param {string} path */
function timeOurs(path) {
  const start = performance.now();
  const profile = analyzeFile(path, { sourceMaps: false });
  const { total } = profile.summary();
  const time = performance.now() - start;
  profile.dispose();
  if (!(total > 0)) throw new Error(`${path} was read as empty`);
  return time;
}

/**
 * @param {import('playwright-core').Browser} browser
 * @param {string} path
 */
async function measure(browser, path) {
  const [ours, theirs] = /** @type {number[][]} */ ([[], []]);
  let failure;
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(timeOurs(path));
    if (failure) continue;
    const result = await timeSpeedscope(browser, path);
    if (typeof result === 'string') failure = result;
    else theirs.push(result);
  }
  return {
    MB: Number((fs.statSync(path).size / 1e6).toFixed(1)),
    'our ms': Math.round(median(ours)),
    'speedscope ms': failure ?? Math.round(median(theirs)),
    'times faster': failure ? '' : Number((median(theirs) / median(ours)).toFixed(1)),
  };
}

async function main() {
  const args = process.argv.slice(2);
  const megabytes = Number(args[0]) > 0 ? Number(args.shift()) : 50;
  const generators = args.length > 0 ? args : fs.readdirSync(GENERATORS).filter((file) => file.endsWith('.js'));
  const browser = await chromium.launch({ executablePath });
  const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-bench-'));
  /** @type {Record<string, object>} */
  const rows = {};
  try {
    for (const file of generators) {
      const { name, extension, generate } = require(join(GENERATORS, basename(file)));
      const path = join(folder, `input.${extension.replace(/^\./, '')}`);
      await generate(path, megabytes * 1e6);
      rows[name] = await measure(browser, path);
      fs.rmSync(path);
    }
  } finally {
    await browser.close();
    fs.rmSync(folder, { recursive: true });
  }
  console.log(machine());
  console.table(rows);
}

main();
