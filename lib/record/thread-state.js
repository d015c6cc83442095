// What all copies of this package on one thread must share. `cpuprof run` may come from another installation than
// the program's own, and Jest loads every module again for each test file.

const threads = require('node:worker_threads');

/** A change to the shape of any shared value needs a new number here. */
const KEY = Symbol.for('cpuprof-native.thread.2');

// A built-in module is the same object in every sandbox, which the global object is not.
if (!(KEY in threads)) Object.defineProperty(threads, KEY, { value: new Map() });
/** @type {Map<string, any>} */
const values = Reflect.get(threads, KEY);

/**
 * The thread's one value of this name.
 * @template T
 * @param {string} name
 * @param {() => T} create
 * @returns {T}
 */
function perThread(name, create) {
  if (!values.has(name)) values.set(name, create());
  return values.get(name);
}

/** @param {string} name */
const isOnThread = (name) => values.has(name);

module.exports = { isOnThread, perThread };
