const { printable } = require('../output/quoting.js');

const PROGRESS_AFTER_MS = 1000;

/** @param {string} message */
const note = (message) => void process.stderr.write(`cpuprof: ${printable(message)}\n`);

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
 * Prints a progress message if the work takes long.
 * @template T
 * @param {string} activity
 * @param {() => Promise<T>} work
 */
async function withProgress(activity, work) {
  const timer = setTimeout(note, PROGRESS_AFTER_MS, `${activity}...`);
  try {
    return await work();
  } finally {
    clearTimeout(timer);
  }
}

module.exports = { jsonText, note, noteWarnings, withProgress };
