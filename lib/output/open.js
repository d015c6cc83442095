const { existsSync } = require('node:fs');
const { delimiter, resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { json, native } = require('../addon.js');
const { notice } = require('./notice.js');

/**
 * BROWSER lists programs as PATH lists folders. Each may have arguments, among which `%s` stands for the file.
 * @param {string} browsers
 * @param {string} path
 */
const chosenCommands = (browsers, path) =>
  browsers.split(delimiter).map((entry) => {
    if (existsSync(entry)) return [entry, path];
    const words = entry.trim().split(/\s+/);
    return entry.includes('%s') ? words.map((word) => word.replaceAll('%s', () => path)) : [...words, path];
  });

/** @param {string} path */
function systemCommand(path) {
  if (process.platform === 'win32') return ['rundll32', 'url.dll,FileProtocolHandler', pathToFileURL(path).href];
  return [process.platform === 'darwin' ? 'open' : 'xdg-open', path];
}

/**
 * As `Browsers` in `src/edge/output.rs`.
 * @param {string} path
 */
function browsersFor(path) {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  const hasScreen = Boolean(BROWSER || ['darwin', 'win32'].includes(process.platform) || DISPLAY || WAYLAND_DISPLAY);
  return { commands: BROWSER ? chosenCommands(BROWSER, path) : [systemCommand(path)], hasScreen };
}

/**
 * Opens a file without waiting, or prints its path if no browser is likely to show it.
 * @param {string} file
 */
function openInBrowser(file) {
  const path = resolve(file);
  const problem = native((addon) => addon.openInBrowser(json(browsersFor(path)), path));
  if (problem) notice(problem);
}

module.exports = { browsersFor, openInBrowser };
