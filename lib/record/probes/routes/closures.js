// Frameworks keep their apps in closures, into which only the inspector can look.

const { isProxy } = require('node:util').types;
const { connect, post } = require('../../inspector.js');
const { perThread } = require('../../thread-state.js');

const HANDOVER = Symbol.for('cpuprof-native.handover');
const SLOT = `process[Symbol.for('${HANDOVER.description}')]`;
const objectGroup = 'cpuprof-native routes';

/** The search for a framework ends after this many functions, and takes this many members of one collection. */
const MOST_FUNCTIONS = 40;

/**
 * Gives an object to the inspector, and takes one back.
 * @param {object} object
 * @param {(objectId: string, ask: (method: string, parameters: object) => any) => { objectId: string } | undefined} find
 * @returns {any}
 */
function inspect(object, find) {
  const session = perThread('closure session', connect);
  /** @type {(method: string, parameters: object) => any} */
  const ask = (method, parameters) => post(session, `Runtime.${method}`, { objectGroup, ...parameters });
  Reflect.set(process, HANDOVER, object);
  try {
    const found = find(ask('evaluate', { expression: SLOT }).result.objectId, ask);
    if (!found) return undefined;
    ask('callFunctionOn', { objectId: found.objectId, functionDeclaration: `function () { ${SLOT} = this; }` });
    return Reflect.get(process, HANDOVER);
  } finally {
    Reflect.deleteProperty(process, HANDOVER);
    ask('releaseObjectGroup', {});
  }
}

/**
 * @param {Function} fn
 * @param {string} name
 */
const internalOf = (fn, name) =>
  inspect(fn, (objectId, ask) => {
    const { internalProperties = [] } = ask('getProperties', { objectId, ownProperties: true });
    return internalProperties.find((/** @type {any} */ it) => it.name === name)?.value;
  });

/**
 * The variables that a function can see, innermost first and without the globals.
 * @param {Function} fn
 * @returns {[string, any][]}
 */
function variablesOf(fn) {
  /** @type {{ description: string, object: object }[]} */
  const scopes = Array.from(internalOf(fn, '[[Scopes]]') ?? []);
  return scopes
    .filter(({ description }) => description !== 'Global')
    .flatMap(({ object }) =>
      Object.getOwnPropertyNames(object).map((name) => /** @type {[string, any]} */ ([name, memberOf(object, name)])),
    );
}

/**
 * It walks the whole heap.
 * @param {object} prototype
 * @returns {any[]}
 */
const instancesOf = (prototype) =>
  inspect(prototype, (prototypeObjectId, ask) => ask('queryObjects', { prototypeObjectId }).objects);

/**
 * Reads a property without running any of the program's getters.
 * @param {any} object
 * @param {string} name
 */
function memberOf(object, name) {
  for (let owner = object; Object(owner) === owner && !isProxy(owner); owner = Object.getPrototypeOf(owner)) {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    if (property) return property.value;
  }
  return undefined;
}

/** @param {Function} fn */
const sourceOf = (fn) => Function.prototype.toString.call(fn);

/**
 * The values that a function's text names, each with what it is a member of: `app` and `app.fetch`. For `apps[host]`
 * and `apps.get(host)` they are all that `apps` holds.
 * @param {Function} fn
 * @returns {Set<any>}
 */
function valuesNamedIn(fn) {
  const variables = new Map(variablesOf(fn).reverse());
  const values = new Set();
  for (const [, chain, bracket] of sourceOf(fn).matchAll(/(?<![\w$.])([\w$]+(?:\??\.[\w$]+)*)(\[)?/g)) {
    const [first, ...names] = chain.split(/\??\./);
    let value = variables.get(first);
    for (const name of names) {
      values.add(value);
      if (value instanceof Map && !isProxy(value)) for (const it of firstOf(value.values())) values.add(it);
      value = memberOf(value, name);
    }
    values.add(value);
    if (!bracket || typeof value !== 'object' || !value || isProxy(value) || ArrayBuffer.isView(value)) continue;
    for (const key of firstOf(Object.keys(value))) values.add(memberOf(value, key));
  }
  return values;
}

/**
 * @template T
 * @param {Iterable<T>} values
 */
function firstOf(values, count = MOST_FUNCTIONS) {
  const first = [];
  for (const value of values) if (first.push(value) === count) break;
  return first;
}

/**
 * Finds the functions of a known kind among the given ones and those that they call, nearest first.
 * @template Kind
 * @param {Function[]} functions
 * @param {(fn: Function, source: string) => Kind | undefined} kindOf
 */
function functionsBehind(functions, kindOf) {
  /** @type {[Function, Kind][]} */
  const found = [];
  const queue = new Set(functions);
  let opened = 0;
  for (const fn of queue) {
    const source = sourceOf(fn);
    const kind = kindOf(fn, source);
    if (kind) found.push([fn, kind]);
    const isNative = source.endsWith('{ [native code] }');
    const isBound = isNative && String(memberOf(fn, 'name')).startsWith('bound ');
    if (kind || (isNative && !isBound && !isProxy(fn)) || opened++ >= MOST_FUNCTIONS) continue;
    try {
      const next = isNative ? [internalOf(fn, isBound ? '[[TargetFunction]]' : '[[Target]]')] : valuesNamedIn(fn);
      for (const value of next) if (typeof value === 'function') queue.add(value);
    } catch {
      // The process may not use the inspector.
    }
  }
  return found;
}

module.exports = { firstOf, functionsBehind, instancesOf, memberOf, sourceOf, valuesNamedIn, variablesOf };
