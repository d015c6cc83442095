const { usesColor } = require('../output/color.js');
const { printable } = require('../output/quoting.js');

const PROGRESS_AFTER_MS = 1000;

/** @param {string} message */
const note = (message) => void process.stderr.write(`cpuprof: ${printable(message)}\n`);

/**
 * JSON.stringify leaves some control characters as they are. Its own line breaks stay.
 * @param {unknown} value
 */
const jsonText = (value) => JSON.stringify(value, null, 2).split('\n').map(printable).join('\n');

/**
 * Says what is going on, if it takes long.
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

module.exports = { jsonText, note, usesColor, withProgress };
