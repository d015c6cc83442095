const { spawn } = require('node:child_process');
const { existsSync } = require('node:fs');
const { delimiter, resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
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
 * This may run in an exit handler, where no events arrive, so the pid is the only sign that the program started.
 * @param {string[]} command
 */
function launch([program, ...args]) {
  // An opener that runs on Node would inherit the preload, record itself and open another report.
  const env = { ...process.env, NODE_OPTIONS: undefined };
  try {
    const child = spawn(program, args, { detached: true, env, stdio: 'ignore' });
    child.on('error', () => {}).unref();
    return child.pid !== undefined;
  } catch {
    return false;
  }
}

/**
 * Opens a file without waiting, or prints its path if no browser is likely to show it.
 * @param {string} file
 */
function openInBrowser(file) {
  const path = resolve(file);
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  const hasScreen = ['darwin', 'win32'].includes(process.platform) || DISPLAY || WAYLAND_DISPLAY;
  const opened = BROWSER ? chosenCommands(BROWSER, path).some(launch) : launch(systemCommand(path)) && hasScreen;
  if (!opened) notice(`no browser found; the report is at ${path}`);
}

module.exports = { openInBrowser };
