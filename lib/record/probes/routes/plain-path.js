// What stands for the route on a server without a framework that we know. A segment is kept only if it reads as a name
// that a programmer gave.

const { isMap, isProxy, isRegExp } = require('node:util').types;
const { firstOf, memberOf, sourceOf, valuesNamedIn } = require('./closures.js');

/** Words in lower, camel or Pascal case, each with a short number at most, as in `v2`, `getUser` and `app.min.js`. */
const WORD = '(?:(?:[a-z]{1,20}|[A-Z][a-z]{1,19})(?:[A-Z][a-z]{2,19}){0,4}(?:[A-Z]{2,4})?|[A-Z]{1,10})\\d{0,2}';
const NAME = new RegExp(`^[._$]{0,2}${WORD}(?:[-_.:](?:${WORD}|\\d{1,2})){0,4}$`);
/** As in `2fa` and `i18n`. */
const SHORT = /^[a-z]?\d{1,2}[a-z]{1,2}$/;
/** Letters that were drawn at random seldom pass both. */
const UNSPEAKABLE = /^[\da-f]{8,}$|[b-df-hj-np-tv-xz]{6}/;
/** What follows one of these is a person or a key, even where it reads as a word, unless the server spells it. */
const HOLDER =
  /(?:^|[-_.])(?:u|user|username|member|profile|account|customer|author|people|person|e?mail|token|key|secret|password|reset|verify|verification|confirm|activate|invite|invitation|unsubscribe|magic|session|share|code)s?(?:$|[-_.])/i;
const LONGEST_PATH = 200;
const [MOST_FUNCTIONS, MOST_MEMBERS, MOST_WORDS, MOST_PATHS] = [40, 2000, 20000, 1000];

/** @param {string} url */
function pathOf(url) {
  const absolute = url.startsWith('/') ? url : url.replace(/^[\w+.-]+:\/\/[^/?#]*\/?/, '/');
  const end = absolute.search(/[?#;]/);
  const whole = end < 0 ? absolute : absolute.slice(0, end);
  // A segment that is cut may no longer look like the id that it is.
  return whole.length > LONGEST_PATH ? `${whole.slice(0, whole.lastIndexOf('/', LONGEST_PATH) + 1)}*` : whole;
}

/**
 * The segments of the paths that a server's listeners spell: in their text, and in the tables that they name.
 * @param {Function[]} listeners
 */
function segmentsSpelledBy(listeners) {
  /** @type {Set<string>} */
  const segments = new Set();
  /** @param {string} text */
  function read(text) {
    for (const [, own, quoted] of text.matchAll(/(?<=[/(|])([\w.-]+)|['"`]([\w.-]+)(?=['"`])/g))
      if (segments.size < MOST_WORDS) segments.add(own ?? quoted);
  }
  /** @type {Map<any, number>} With how deep in a table each lies. */
  const queue = new Map(listeners.map((it) => [it, 0]));
  let functions = 0;
  for (const [value, depth] of queue) {
    /** @type {(values: Iterable<unknown>, depth: number) => void} */
    const add = (values, depth) => {
      for (const it of values) if (queue.size < MOST_MEMBERS && !queue.has(it)) queue.set(it, depth);
    };
    if (typeof value === 'string') read(value.slice(0, LONGEST_PATH));
    if (Object(value) !== value || isProxy(value)) continue;
    try {
      if (isRegExp(value)) read(value.source);
      else if (typeof value !== 'function') add(depth < 3 ? tableOf(value) : [], depth + 1);
      else if (depth === 0 && functions++ < MOST_FUNCTIONS) {
        read(sourceOf(value));
        add(valuesNamedIn(value), 0);
      }
    } catch {
      // The process may not use the inspector, or a module has not yet set all its exports.
    }
  }
  return segments;
}

/**
 * The keys and members of a table of routes. What leads to no function is the program's data, such as a cache by path.
 * @param {any} value
 * @returns {unknown[]}
 */
function tableOf(value) {
  const isHandler = (/** @type {unknown} */ it) => typeof it === 'function';
  if (Array.isArray(value)) {
    const members = Array.from({ length: Math.min(value.length, 200) }, (_, index) => memberOf(value, String(index)));
    return members.some(isHandler) ? members : members.filter((it) => typeof it === 'object');
  }
  if (!isMap(value) && ![Object.prototype, null].includes(Object.getPrototypeOf(value))) return [];
  const entries = isMap(value)
    ? firstOf(Map.prototype.entries.call(value), 200)
    : firstOf(Object.keys(value), 200).map((key) => [key, memberOf(value, key)]);
  if (!entries.some(([, it]) => isHandler(it)))
    return entries.map(([, it]) => it).filter((it) => typeof it === 'object');
  return entries.flatMap(([key, it]) => [typeof key === 'string' ? `/${key}` : key, it]);
}

/**
 * @param {Function[]} listeners
 * @returns {(url: string, params?: any[]) => string} `params` are the objects in which a router keeps parts of the path.
 */
function pathFolder(listeners) {
  const spelled = segmentsSpelledBy(listeners);
  /** @type {Map<string, string>} */
  const known = new Map();

  /** @type {(segment: string, index: number, all: string[]) => string} */
  function fold(segment, index, all) {
    if (segment === '' || segment === '*') return segment;
    const isName = SHORT.test(segment) || (NAME.test(segment) && !UNSPEAKABLE.test(segment));
    return isName && (spelled.has(segment) || !HOLDER.test(all[index - 1] ?? '')) ? segment : ':id';
  }

  return (url, params) => {
    const path = pathOf(url);
    let folded = known.get(path);
    if (folded === undefined) {
      if (known.size === MOST_PATHS) known.clear();
      folded = path.split('/').map(fold).join('/');
      known.set(path, folded);
    }
    if (!params) return folded;
    const values = params.flatMap((it) => (it && !isProxy(it) ? Object.keys(it).map((key) => memberOf(it, key)) : []));
    const taken = values.flat().flatMap((it) => (typeof it === 'string' ? it.split('/') : []));
    const isTaken = (/** @type {string} */ segment) =>
      segment && (taken.includes(segment) || segment.split(/[-.]/).some((part) => taken.includes(part)));
    return folded.replace(/[^/]+/g, (segment) => (isTaken(segment) ? ':id' : segment));
  };
}

module.exports = { pathFolder };
