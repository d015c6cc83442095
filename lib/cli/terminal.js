const PROGRESS_AFTER_MS = 1000;

/** Control characters, and those that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** @param {string} character */
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** @param {string} text */
const printable = (text) => text.replace(UNPRINTABLE, escaped);

/** @param {string} message */
const note = (message) => void process.stderr.write(`cpuprof: ${printable(message)}\n`);

/**
 * JSON.stringify leaves some control characters as they are. Its own line breaks stay.
 * @param {unknown} value
 */
const jsonText = (value) => JSON.stringify(value, null, 2).split('\n').map(printable).join('\n');

const usesColor = () => Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.stdout.hasColors();

/**
 * One word of a command that the user may paste into a shell.
 * @param {string} word
 */
function shellQuote(word) {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  if (process.platform === 'win32') return `"${printable(word).replaceAll('"', '""')}"`;
  if (printable(word) === word) return `'${word.replaceAll("'", "'\\''")}'`;
  /** @param {string} character */
  const asBytes = (character) => Buffer.from(character).toString('hex').replace(/../g, '\\x$&');
  return `$'${word.replace(/['\\]/g, '\\$&').replace(UNPRINTABLE, asBytes)}'`;
}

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

module.exports = { jsonText, note, printable, shellQuote, usesColor, withProgress };
