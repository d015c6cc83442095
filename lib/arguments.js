const { invalidArgument } = require('./errors.js');

/** @typedef {{ expected: string, accepts: (value: any) => boolean }} Rule */

/** @type {(expected: string, accepts: Rule['accepts']) => Rule} */
const rule = (expected, accepts) => ({ expected, accepts });

/** @param {unknown} value */
const isUrl = (value) => Object.prototype.toString.call(value) === '[object URL]';

/** @type {(value: unknown) => boolean} */
const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

const is = {
  boolean: rule('true or false', (value) => typeof value === 'boolean'),
  string: rule('a string', (value) => typeof value === 'string'),
  function: rule('a function', (value) => typeof value === 'function'),
  object: rule('an object', isObject),
  finite: rule('a finite number', Number.isFinite),
  positive: rule('a number above 0', (value) => typeof value === 'number' && value > 0),
  notNegative: rule('a finite number, 0 or more', (value) => Number.isFinite(value) && value >= 0),
  count: rule('a whole number, 0 or more', (value) => value === Infinity || (Number.isInteger(value) && value >= 0)),
  // V8 takes the interval as a 32-bit count of microseconds.
  interval: rule(
    'a number of milliseconds, above 0 and at most 60000',
    (value) => typeof value === 'number' && value > 0 && value <= 60_000,
  ),
  allocations: rule(
    'true, false or { interval }, a whole number of bytes from 64 to 2 ** 30',
    (value) =>
      typeof value === 'boolean' ||
      (isObject(value) &&
        Object.entries(value).every(
          ([key, bytes]) =>
            key === 'interval' && (bytes === undefined || (Number.isInteger(bytes) && bytes >= 64 && bytes <= 2 ** 30)),
        )),
  ),
  path: rule('a path or a file URL', (value) =>
    isUrl(value) ? value.protocol === 'file:' : typeof value === 'string' && value !== '' && !value.includes('\0'),
  ),
  /** @param {...string} choices */
  oneOf: (...choices) => rule(choices.map((choice) => `'${choice}'`).join(' or '), (value) => choices.includes(value)),
};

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
