// Opens reports in Chromium at 1,440 px, or where REPORT_BROWSER=firefox and REPORT_WIDTH say.
const { existsSync } = require('node:fs');
const { delimiter, join } = require('node:path');
const { after, describe } = require('node:test');
const { pathToFileURL } = require('node:url');

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'chrome.exe'];
const isFirefox = process.env.REPORT_BROWSER === 'firefox';
const WIDTH = Number(process.env.REPORT_WIDTH ?? 1440);

/** @param {string[]} names */
const findOnPath = (names) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

const executablePath = findOnPath(NAMES);
const firefoxPath = findOnPath(['firefox-esr', 'firefox', 'firefox.exe']);

/** @param {boolean} inFirefox */
const absenceOf = (inFirefox) =>
  !(inFirefox ? firefoxPath : executablePath) && `no ${inFirefox ? 'Firefox' : 'Chromium or Chrome'} on PATH`;

/** The `skip` option of a browser test. Under CI nothing is skipped, so a missing browser fails. */
const skipWithoutBrowser = !process.env.CI && absenceOf(isFirefox);

/**
 * Playwright is pinned, because later versions send a command that Firefox ESR lacks.
 * @param {string} [downloadsPath]
 */
async function launchBrowser(downloadsPath, inFirefox = isFirefox) {
  if (absenceOf(inFirefox)) throw new Error(`${absenceOf(inFirefox)}, and CI is set`);
  const { chromium, firefox } = require('playwright-core');
  if (!inFirefox) return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  const firefoxUserPrefs = { 'network.dns.disabled': true, 'ui.prefersReducedMotion': 1 };
  // The flag lets a test change the theme.
  const args = ['--remote-allow-system-access'];
  return firefox.launch({ channel: 'moz-firefox', executablePath: firefoxPath, firefoxUserPrefs, args, downloadsPath });
}

/**
 * Declares the same tests for Chromium and then Firefox.
 * @param {(browser: () => Promise<import('playwright-core').Browser>, index: number) => void} declare
 */
function inEachBrowser(declare) {
  for (const [index, name] of ['Chromium', 'Firefox'].entries()) {
    describe(name, { skip: !process.env.CI && absenceOf(name === 'Firefox') }, () => {
      /** @type {ReturnType<typeof launchBrowser> | undefined} */
      let launched;
      after(async () => (await launched)?.close());
      declare(() => (launched ??= launchBrowser(undefined, name === 'Firefox')), index);
    });
  }
}

/**
 * Opens a report from file://. `problems` collects errors, policy violations and requests for anything else.
 * @param {import('playwright-core').Browser} browser
 * @param {string} path
 */
async function openReport(browser, path, options = {}) {
  const url = pathToFileURL(path).href;
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 900 }, reducedMotion: 'reduce', ...options });
  /** @type {string[]} */
  const problems = [];
  page.on('pageerror', (error) => problems.push(String(error)));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('request', (request) => request.url() !== url && problems.push(`requested ${request.url()}`));
  await page.goto(url);
  await page.locator('main:not([aria-busy=true]), [role=alert]').waitFor();
  return { page, problems };
}

module.exports = { WIDTH, executablePath, inEachBrowser, isFirefox, launchBrowser, openReport, skipWithoutBrowser };
