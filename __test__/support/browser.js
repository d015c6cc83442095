// Opens reports in Chromium at 1,440 px, or where REPORT_BROWSER=firefox and REPORT_WIDTH say.
const { existsSync } = require('node:fs');
const { delimiter, join } = require('node:path');
const { pathToFileURL } = require('node:url');

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'chrome.exe'];
const isFirefox = process.env.REPORT_BROWSER === 'firefox';
const WIDTH = Number(process.env.REPORT_WIDTH ?? 1440);
const MISSING = `no ${isFirefox ? 'Firefox' : 'Chromium or Chrome'} on PATH`;

/** @param {string[]} names */
const findOnPath = (names) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

const executablePath = findOnPath(NAMES);
const firefoxPath = findOnPath(['firefox-esr', 'firefox', 'firefox.exe']);
const isMissing = !(isFirefox ? firefoxPath : executablePath);

/** The `skip` option of a browser test. Under CI nothing is skipped, so a missing browser fails. */
const skipWithoutBrowser = isMissing && !process.env.CI && MISSING;

/**
 * Playwright is pinned, because later versions send a command that Firefox ESR lacks.
 * @param {string} [downloadsPath]
 */
async function launchBrowser(downloadsPath) {
  if (isMissing) throw new Error(`${MISSING}, and CI is set`);
  const { chromium, firefox } = require('playwright-core');
  if (!isFirefox) return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  const firefoxUserPrefs = { 'network.dns.disabled': true, 'ui.prefersReducedMotion': 1 };
  // The flag lets a test change the theme.
  const args = ['--remote-allow-system-access'];
  return firefox.launch({ channel: 'moz-firefox', executablePath: firefoxPath, firefoxUserPrefs, args, downloadsPath });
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

module.exports = { WIDTH, executablePath, firefoxPath, isFirefox, launchBrowser, openReport, skipWithoutBrowser };
