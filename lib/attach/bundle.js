// Turns a module of ours, with those that it requires, into one expression that a target can evaluate.

const { readFileSync } = require('node:fs');
const { dirname, relative, resolve } = require('node:path');

/** The URL of the bundle's frames. */
const BUNDLE_URL = 'cpuprof-native:agent';

/**
 * Runs in the target. It leaves nothing in the target's module cache or among its globals.
 * @param {[Function, Record<string, number>][]} modules Each with the indexes of those that it requires.
 * @param {(name: string) => unknown} builtIn
 */
function link(modules, builtIn) {
  /** @type {{ exports: object }[]} */
  const loaded = [];
  /** @param {number} index */
  function load(index) {
    if (!loaded[index]) {
      const [body, indexes] = modules[index];
      loaded[index] = { exports: {} };
      body(loaded[index], (/** @type {string} */ name) => (name in indexes ? load(indexes[name]) : builtIn(name)));
    }
    return loaded[index].exports;
  }
  return load(0);
}

/**
 * Evaluate the result with the command-line API, which is where Node 20 offers `require`.
 * @param {string} entry Its path. It and its modules may require only each other and Node's own.
 * @returns {string} An expression for its exports.
 */
function bundle(entry) {
  const paths = [entry];
  const modules = [];
  for (const path of paths) {
    const text = readFileSync(path, 'utf8');
    const indexes = Array.from(text.matchAll(/\brequire\('(\.[^']+)'\)/g), ([, name]) => {
      const required = resolve(dirname(path), name);
      return [name, paths.includes(required) ? paths.indexOf(required) : paths.push(required) - 1];
    });
    const body = `function (module, require) { // ${relative(__dirname, path)}\n${text}\n}`;
    modules.push(`[${body}, ${JSON.stringify(Object.fromEntries(indexes))}]`);
  }
  return `//# sourceURL=${BUNDLE_URL}\n(${link})([${modules}], process.getBuiltinModule ?? require)`;
}

module.exports = { BUNDLE_URL, bundle };
