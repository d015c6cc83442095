// The path at which a layer of Express was mounted. Most versions keep only the regular expression that they made of
// it, so that is turned back. Nothing here sees a request.

const { isRegExp } = require('node:util').types;
const { runIn } = require('../labels.js');
const { ownWork } = require('../../notes.js');
const { variablesOf } = require('./closures.js');

/** @typedef {{ name: string | number, type?: string }} Key */

/** What path-to-regexp puts around a mount: version 0.1, of Express 4, and version 8, of Express 5. */
const FRAME_4 = /^\^(.*?)(?:\\\/\?)?(?:\(\?=\\\/\|\$\))?$/s;
const END_4 = /(?:\\\/\??|\(\?=\\\/\|\$\))$/;
const FRAME_5 = /^\^\(\?:(.*?)\)(?:\(\?:\\\/\$\)\?)?\(\?=\\\/\|\$\)$/s;

/** An escape, a class, the opening of a group, or one character. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:[:=!]|<[=!]|<\w+>))?|./gs;

/** @type {WeakMap<object, string>} */
const mounts = new WeakMap();

/**
 * @param {unknown} path A string, a regular expression or an array of them.
 * @returns {string}
 */
function spelled(path) {
  if (!Array.isArray(path)) return String(path);
  const choices = [...new Set(path.flat(Infinity).map(String))];
  return choices.length === 1 ? choices[0] : `(${choices.join('|')})`;
}

/**
 * Cuts an expression at each `|` outside its groups. Every group that captures becomes what `nameOf` makes of it.
 * @param {string} source
 * @param {(group: string) => string} [nameOf]
 */
function choicesOf(source, nameOf = (group) => group) {
  const choices = [''];
  let [depth, groupDepth, group] = [0, 0, ''];
  for (const [token] of source.matchAll(TOKEN)) {
    if (token[0] === '(') depth++;
    if (!group && /^\((?:\?<\w+>)?$/.test(token)) groupDepth = depth;
    if (groupDepth) group += token;
    else if (token === '|' && depth === 0) choices.push('');
    else choices[choices.length - 1] += token;
    if (token !== ')' || depth-- !== groupDepth) continue;
    choices[choices.length - 1] += nameOf(group);
    [groupDepth, group] = [0, ''];
  }
  return choices;
}

/** @param {string} text */
const capturesIn = (text) => (new RegExp(`${text}|`).exec('')?.length ?? 1) - 1;

/**
 * @param {string} source
 * @param {Key[]} keys One for each group that captures. Those of `source` are taken off.
 */
function pathsOf(source, keys) {
  const named = choicesOf(source, (group) => {
    const [{ name, type }] = keys.splice(0, capturesIn(group));
    if (typeof name === 'string') return `${type === 'wildcard' ? '*' : ':'}${name}`;
    // Express 4 makes the second of these of the star in `:name*`.
    return group === '(.*)' || group.startsWith('((?:[') ? '*' : group;
  });
  return named.map((text) => text.replace(/\(\?:([^()|]*)\)/g, '$1').replace(/\\([^\w])/g, '$1'));
}

/** @param {{ regexp: RegExp, keys: Key[] }} layer */
function pathOfExpress4({ regexp, keys }) {
  // In older releases, an array's choices are in a group.
  const choices = choicesOf(regexp.source.replace(/^\(\?:(\^.*)\)$/s, '$1'));
  const isMade = (/** @type {string} */ choice) => choice.startsWith('^') && END_4.test(choice);
  if (!choices.some(isMade)) return regexp;
  const left = [...keys];
  return choices.flatMap((choice) => {
    const paths = pathsOf(isMade(choice) ? choice.replace(FRAME_4, '$1') : choice, left);
    return isMade(choice) ? paths : `/${choice}/`;
  });
}

/** @param {Function} matcher */
function pathOfMatcher(matcher) {
  const values = variablesOf(matcher).map(([, value]) => value);
  const [regexp] = values.filter(isRegExp);
  const body = FRAME_5.exec(regexp.source)?.[1];
  if (body === undefined) return regexp;
  const isKeys = (/** @type {any} */ value) => Array.isArray(value) && value[0]?.name !== undefined && value[0].type;
  return pathsOf(body, [...(values.find(isKeys) ?? [])]);
}

/** @param {any} layer */
function read(layer) {
  if (layer.slash || layer.regexp?.fast_slash) return '';
  try {
    const path = layer.rawPath ?? (layer.regexp ? pathOfExpress4(layer) : layer.matchers.map(pathOfMatcher));
    return spelled([path].flat(Infinity).map((it) => (typeof it === 'string' ? it.replace(/\/+$/, '') : it)));
  } catch {
    // This version is laid out differently.
    return '/*';
  }
}

/** @param {object} layer */
function mountOf(layer) {
  const path = mounts.get(layer) ?? runIn(undefined, () => ownWork(() => read(layer)));
  mounts.set(layer, path);
  return path;
}

module.exports = { mountOf, spelled };
