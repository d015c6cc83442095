// What an argument may be. It uses no module of Node's, since a bundle holds it too.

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
  name: rule('a string', (value) => typeof value === 'string' || typeof value === 'number'),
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

module.exports = { is, rule };
