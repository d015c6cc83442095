const { inspect, types } = require('node:util');
const { json } = require('../addon.js');
const { check, checkOptions, is, rule } = require('../arguments.js');

/**
 * @import { FunctionTable } from './function-table.js'
 * @import * as api from '../../index.js'
 */

const IS_TEXT = rule('a string or a RegExp', (value) => typeof value === 'string' || types.isRegExp(value));
const FIELD_RULES = {
  name: IS_TEXT,
  file: rule('a string, a RegExp or null', (value) => value === null || IS_TEXT.accepts(value)),
  package: IS_TEXT,
  category: IS_TEXT,
};
const IS_MATCHER = rule(
  'a string, a RegExp, { name, file, package, category } or a list of these',
  (value) =>
    IS_TEXT.accepts(value) ||
    Array.isArray(value) ||
    (is.object.accepts(value) && Object.values(value).some((field) => field !== undefined)),
);

/**
 * `search` neither reads nor moves the `lastIndex` of a global expression.
 * @param {RegExp} pattern
 * @param {string[]} texts
 */
const among = (pattern, texts) => ({ among: texts.filter((text) => text.search(pattern) >= 0) });

/**
 * @param {Exclude<api.Matcher, readonly unknown[]>} matcher
 * @param {FunctionTable} table
 */
function encodeMatcher(matcher, table) {
  const shown = inspect(check('a matcher', matcher, IS_MATCHER), { breakLength: Infinity, maxStringLength: 100 });
  if (typeof matcher === 'string') return { shown, nameOrFile: { contains: matcher } };
  const texts = table.texts();
  if (types.isRegExp(matcher)) return { shown, nameOrFile: among(matcher, texts.name.concat(texts.file)) };
  const fields = Object.entries(checkOptions(matcher, FIELD_RULES)).filter(([, value]) => value !== undefined);
  const tests = fields.map(([field, value]) => [
    field,
    types.isRegExp(value) ? among(value, texts[field]) : { equals: value },
  ]);
  return { shown, ...Object.fromEntries(tests) };
}

/**
 * A filter as Rust takes it. Regular expressions are run here, and cross as the texts that they match.
 * @param {api.Filter | undefined} options
 * @param {FunctionTable} table
 * @param {(key: string) => string[]} valuesOf The values of a label.
 */
function encodeFilter(options, table, valuesOf) {
  const rules = {
    focus: IS_MATCHER,
    ignore: IS_MATCHER,
    hide: IS_MATCHER,
    labels: is.object,
    collapseRecursion: is.boolean,
  };
  const { focus, ignore, hide, labels = {}, collapseRecursion } = checkOptions(options, rules);
  /** @param {any} matcher */
  const encode = (matcher) =>
    matcher === undefined ? undefined : [matcher].flat(16).map((one) => encodeMatcher(one, table));
  const labelTests = Object.entries(labels).map(([key, value]) => ({
    key,
    shown: `${key}=${check(`labels.${key}`, typeof value === 'number' ? String(value) : value, FIELD_RULES.file)}`,
    test: types.isRegExp(value) ? among(value, valuesOf(key)) : { equals: value === null ? null : String(value) },
  }));
  return json({
    focus: encode(focus),
    ignore: encode(ignore),
    hide: encode(hide),
    labels: labelTests,
    collapseRecursion,
  });
}

module.exports = { encodeFilter };
