// Text from a profile or a file name, made fit for a terminal or a shell.

/** Control characters, and those that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** @param {string} character */
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** @param {string} text */
const printable = (text) => text.replace(UNPRINTABLE, escaped);

/**
 * One word of a command that the user may paste into a shell.
 * @param {string} word
 */
const shellQuote = (word) => require('../addon.js').native((addon) => addon.shellWord(word));

/**
 * A path as an operand of `cpuprof`, where a bare word could be taken for a command, and a leading dash for a flag.
 * @param {string} path
 */
const pathWord = (path) => (/^(-|[a-z]+$)/.test(path) ? `./${path}` : path);

module.exports = { pathWord, printable, shellQuote };
