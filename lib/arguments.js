const { invalidArgument } = require('./errors.js');
const { is, rule } = require('./rules.js');

/** @import { Rule } from './rules.js' */

/**
 * @template T
 * @param {string} name
 * @param {T} value
 * @param {Rule} rule
 */
function check(name, value, { expected, accepts }) {
  if (accepts(value)) return value;
  const shown = require('node:util').inspect(value, {
    depth: 0,
    maxStringLength: 60,
    maxArrayLength: 3,
    breakLength: Infinity,
  });
  throw invalidArgument(`${name} must be ${expected}, not ${shown}`);
}

/**
 * Refuses unknown options too: a misspelt one would be ignored in silence.
 * @template {object} T
 * @param {T | undefined} options
 * @param {Record<string, Rule>} rules
 * @param {string} [prefix]
 * @returns {Partial<T>}
 */
function checkOptions(options, rules, prefix = '') {
  if (options === undefined) return {};
  for (const [name, value] of Object.entries(check('options', options, is.object))) {
    if (!Object.hasOwn(rules, name)) {
      throw invalidArgument(`unknown option ${prefix}${name}; the options are ${Object.keys(rules).join(', ')}`);
    }
    if (value !== undefined) check(prefix + name, value, rules[name]);
  }
  return options;
}

/**
 * A copy, since a capture keeps them until it ends.
 * @param {import('../index.js').ReportOptions} [options]
 */
const reportOptions = (options) => ({ ...checkOptions(options, { sources: is.boolean }) });

/**
 * @param {string | URL} path
 * @returns {string}
 */
function pathOf(path) {
  check('a path', path, is.path);
  return typeof path === 'string' ? path : require('node:url').fileURLToPath(path);
}

module.exports = { check, checkOptions, is, pathOf, reportOptions, rule };
