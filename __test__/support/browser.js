const { existsSync } = require('node:fs');
const { delimiter, join } = require('node:path');
const { pathToFileURL } = require('node:url');

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'chrome.exe'];
const MISSING = 'no Chromium or Chrome on PATH';

/** @param {string[]} names */
const findOnPath = (names) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

const executablePath = findOnPath(NAMES);

/** The `skip` option of a browser test. Under CI nothing is skipped, so a missing browser fails. */
const skipWithoutBrowser = !executablePath && !process.env.CI && MISSING;

async function launchBrowser() {
  if (!executablePath) throw new Error(`${MISSING}, and CI is set`);
  const { chromium } = require('playwright-core');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/**
 * Opens a report from file://. `problems` collects errors, policy violations and requests for anything else.
 * @param {import('playwright-core').Browser} browser
 * @param {string} path
 */
async function openReport(browser, path, options = {}) {
  const url = pathToFileURL(path).href;
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, reducedMotion: 'reduce', ...options });
  /** @type {string[]} */
  const problems = [];
  page.on('pageerror', (error) => problems.push(String(error)));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('request', (request) => request.url() !== url && problems.push(`requested ${request.url()}`));
  await page.goto(url);
  await page.locator('main:not([aria-busy=true]), [role=alert]').waitFor();
  return { page, problems };
}

module.exports = { executablePath, findOnPath, launchBrowser, openReport, skipWithoutBrowser };
