// Starts counting steps before Mocha loads the tests. It builds its reporter only after that.

const { createRequire } = require('node:module');
const { ORDERS } = require('./watch.js');

/** @param {unknown} value As a command line, a configuration file or a program gives it. */
const isOn = (value) => ['true', '1'].includes(String(value));

/** @type {Set<string> | undefined} The modules that a worker had before its first file. */
let shared;

/** A file must not profit from a cache that the worker's earlier files have filled. */
function forgetEarlierFiles() {
  const { isCounted } = require('../steps/accounts.js');
  shared ??= new Set(Object.keys(require.cache));
  for (const path of Object.keys(require.cache)) {
    if (!shared.has(path) && !path.endsWith('.node') && isCounted(path)) delete require.cache[path];
  }
}

/** @param {any} mocha */
function beforeLoading(mocha) {
  const { reporterOption, reporterOptions, isWorker, parallel } = mocha.options;
  if (parallel || !isOn((reporterOption ?? reporterOptions)?.steps) || !start()) return;
  if (isWorker) forgetEarlierFiles();
  mocha.suite.on('pre-require', (/** @type {unknown} */ _, /** @type {string} */ file) => {
    if (file) require('../steps/accounts.js').enterFile(file);
  });
}

function start() {
  try {
    require('../steps/accounts.js').prepareSteps('mocha');
    return true;
  } catch {
    // The reporter meets the same fault, and tells it.
    return false;
  }
}

let isWatching = false;

function watchLoading() {
  if (isWatching) return;
  isWatching = true;
  const imported = /** @type {any} */ (require('mocha'));
  const { prototype } = imported.default ?? imported;
  for (const name of ['loadFiles', 'loadFilesAsync'].filter((name) => prototype[name])) {
    const load = prototype[name];
    prototype[name] = function (/** @type {unknown[]} */ ...args) {
      beforeLoading(this);
      return load.apply(this, args);
    };
  }
}

/** Mocha tells a module of `--require` nothing, so its options are read again. */
function wantsSteps() {
  const orders = JSON.parse(process.env[ORDERS] ?? 'null');
  if (orders?.pid === process.ppid) return Boolean(orders.sampling.steps);
  for (const file of ['./lib/cli/options.cjs', './lib/cli/options.js']) {
    try {
      const { loadOptions } = createRequire(require.resolve('mocha/package.json'))(file);
      const pairs = [loadOptions(process.argv.slice(2))['reporter-option'] ?? []].flat().flatMap((it) => it.split(','));
      return pairs.some((pair) => /^steps(=true|=1)?$/.test(pair));
    } catch {
      // Another release has it elsewhere. Counting then starts with the first test file.
    }
  }
  return false;
}

/** For a module of `--require`: those after it are counted too. */
function startEarly() {
  if (!wantsSteps()) return;
  start();
  watchLoading();
}

module.exports = { startEarly, watchLoading };
