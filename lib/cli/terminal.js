const { printable } = require('../output/quoting.js');

const PROGRESS_AFTER_MS = 1000;

let isProgressShown = false;

const canRedraw = () => process.stderr.isTTY && process.env.TERM !== 'dumb';

function clearProgress() {
  if (isProgressShown) process.stderr.write('\r\x1b[K');
  isProgressShown = false;
}

/**
 * @param {string} message
 * @param {string[]} [commands] For the reader to copy, each on a line of its own.
 */
function note(message, commands = []) {
  clearProgress();
  process.stderr.write(`cpuprof: ${[message, ...commands].map(printable).join('\n  ')}\n`);
}

/**
 * On a terminal, the next message takes this one's place.
 * @param {string} message
 */
function showProgress(message) {
  if (!canRedraw()) return note(message);
  clearProgress();
  process.stderr.write(`cpuprof: ${printable(message)}`);
  isProgressShown = true;
}

/**
 * Prints a profile's warnings on stderr, for output formats that cannot include them.
 * @param {{ warnings: readonly import('../../index.js').Warning[] }} profile
 * @param {string} [prefix]
 */
function noteWarnings({ warnings }, prefix = '') {
  for (const { code, message } of warnings) note(`${prefix}${message} [${code}]`);
}

/**
 * Escapes the control characters that JSON.stringify leaves in strings, and keeps the line breaks between members.
 * @param {unknown} value
 */
const jsonText = (value) => JSON.stringify(value, null, 2).split('\n').map(printable).join('\n');

/**
 * Prints a progress message if the work takes long. On a terminal it counts the seconds, and is cleared at the end.
 * @template T
 * @param {string} activity
 * @param {() => Promise<T>} work
 */
async function withProgress(activity, work) {
  // Not `performance.now()`, whose first use loads a dozen of Node's modules.
  const start = process.uptime();
  const timer = setInterval(() => {
    if (!canRedraw()) {
      clearInterval(timer);
      return note(`${activity}...`);
    }
    const seconds = ` ${Math.round(process.uptime() - start)}s`;
    // A line that has wrapped cannot be cleared.
    const room = (process.stderr.columns || 80) - `cpuprof: ...${seconds} `.length;
    showProgress(`${printable(activity).slice(0, Math.max(0, room))}...${seconds}`);
  }, PROGRESS_AFTER_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    clearProgress();
  }
}

module.exports = { clearProgress, jsonText, note, noteWarnings, showProgress, withProgress };
