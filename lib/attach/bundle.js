// Turns a module of ours, with those that it requires, into one expression that a target can evaluate.

const { readFileSync } = require('node:fs');
const { dirname, resolve } = require('node:path');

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
    modules.push(`[function (module, require) {\n${text}\n}, ${JSON.stringify(Object.fromEntries(indexes))}],\n`);
  }
  let expression = `//# sourceURL=${BUNDLE_URL}\n(${link})([\n`;
  const starts = modules.map((text) => {
    const line = expression.split('\n').length;
    expression += text;
    return line;
  });
  return {
    /** It gives the entry's exports. */
    expression: `${expression}], process.getBuiltinModule ?? require)`,
    /**
     * The module that a line of the expression comes from, and that module's first line. Both lines count from 0.
     * @param {number} line
     */
    moduleAt(line) {
      const index = starts.findLastIndex((start) => start <= line);
      return index < 0 ? undefined : { path: paths[index], start: starts[index] };
    },
  };
}

module.exports = { BUNDLE_URL, bundle };
