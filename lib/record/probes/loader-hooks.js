// Tells observers when Node's two module loaders start and finish each step. No public hook covers compiling and
// running, and `module.register` would move the loading to another thread, so this wraps the loaders' own methods.

const Module = require('node:module');
const { runInThisContext } = require('node:vm');
const { connect, post } = require('../inspector.js');
const { isInOwnWork } = require('../notes.js');
const { perThread } = require('../thread-state.js');
const { sharedProbe } = require('./patches.js');

/**
 * @typedef {'find' | 'run' | 'import' | 'request' | 'resolve' | 'read' | 'compile' | 'evaluate'} Step
 * @typedef {(result: any) => void} Finish Gets `undefined` if the step threw.
 * @typedef {(step: Step, self: any, args: any[]) => Finish | undefined} Observer
 */

/** @type {Set<Observer>} */
const observers = perThread('loader observers', () => new Set());

/** Node decides some warnings by the nearest frame that is not its own, so the wrappers must pass for its own. */
const WRAPPER_FILE = 'node:internal/modules/cpuprof';
const WRAPPER = `'use strict';
(original, begin, apply) => function timed(...args) {
  const finish = begin(this, args);
  let result;
  try {
    return (result = apply(original, this, args));
  } finally {
    finish?.(result);
  }
}`;

/** The `require` of Node's own modules, which the inspector finds in the scope of one of their functions. */
function internalRequire() {
  const name = 'cpuprof-native.loader';
  const [global, slot] = [runInThisContext('globalThis'), `globalThis[Symbol.for('${name}')]`];
  const session = connect();
  /** @param {{ objectId?: string }} [object] */
  const inside = (object) => post(session, 'Runtime.getProperties', { ...object, ownProperties: true });
  /** @type {(list: any[], key: string) => { objectId?: string }} */
  const member = (list, key) => ({ objectId: list.find((it) => it.name === key)?.value.objectId });
  global[Symbol.for(name)] = Module;
  try {
    const { objectId } = post(session, 'Runtime.evaluate', { expression: slot, objectGroup: name }).result;
    const scopes = inside(member(inside({ objectId }).internalProperties, '[[Scopes]]'));
    const found = member(inside(member(scopes.result, '0')).result, 'require');
    post(session, 'Runtime.callFunctionOn', { ...found, functionDeclaration: `function () { ${slot} = this; }` });
    return global[Symbol.for(name)];
  } finally {
    delete global[Symbol.for(name)];
    post(session, 'Runtime.releaseObjectGroup', { objectGroup: name });
  }
}

/** Throws before it changes anything if this version of Node lacks a method. */
const wrapLoaders = sharedProbe('loaders', (patches) => {
  const internal = perThread('internal require', internalRequire);
  const loader = Object.getPrototypeOf(internal('internal/modules/esm/loader').getOrInitializeCascadedLoader());
  const { translators } = internal('internal/modules/esm/translators');
  const { ModuleWrap } = internal('internal/bootstrap/realm').internalBinding('module_wrap');
  /** @type {[Step, any, string[]][]} Each version of Node has at least one method of each line. */
  const methods = [
    // Not `_load`: with one more frame above a built-in, Node misses that a dependency asked for it, and may warn.
    ['find', Module, ['_resolveFilename']],
    ['run', Module.prototype, ['load']],
    ['import', loader, ['import']],
    ['request', loader, ['getOrCreateModuleJob', 'getModuleJobForRequire', 'getModuleJobForImport']],
    ['resolve', loader, ['resolve', 'resolveSync', 'defaultResolve']],
    ['read', loader, ['load']],
    ['evaluate', ModuleWrap.prototype, ['evaluate', 'evaluateSync']],
  ];
  const lacking = methods.find(([, owner, names]) => !names.some((name) => typeof owner[name] === 'function'));
  if (lacking || !translators.has('module')) throw new Error(`its loader has no ${lacking?.[2][0] ?? 'translator'}`);

  const wrapper = runInThisContext(WRAPPER, { filename: WRAPPER_FILE });
  /** @type {(step: Step, original: Function) => Function} */
  const wrapped = (step, original) => wrapper(original, begin.bind(null, step), Reflect.apply);
  for (const [step, owner, names] of methods) {
    for (const name of names) if (owner[name]) patches.wrap(owner, name, (original) => wrapped(step, original));
  }
  for (const [format, translate] of translators) {
    translators.set(format, wrapped('compile', translate));
    patches.onUndo(() => translators.set(format, translate));
  }
});

/** @type {Observer} */
function begin(step, self, args) {
  if (observers.size === 0 || isInOwnWork()) return undefined;
  if (observers.size === 1) return observers.values().next().value?.(step, self, args);
  const finishes = Array.from(observers, (observer) => observer(step, self, args));
  return (result) => {
    for (const finish of finishes) finish?.(result);
  };
}

/**
 * Returns what ends the observing.
 * @param {Observer} observer
 */
function observeLoaders(observer) {
  const wrappers = wrapLoaders();
  observers.add(observer);
  return () => observers.delete(observer) && wrappers.stop();
}

module.exports = { observeLoaders };
