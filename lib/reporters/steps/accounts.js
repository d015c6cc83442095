// Says whose steps are running on this thread: a test's, a hook's, or nobody's while a module loads.

const Module = require('node:module');
const { relative, sep } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { native } = require('../../addon.js');
const { perThread } = require('../../record/thread-state.js');
const { newSteps, startCounting, take } = require('../../steps/counter.js');
const { replaceRandom, seed } = require('../../steps/random.js');
const { watchChance } = require('./chance.js');

/**
 * @import { NativeSteps } from '../../../dist/addon.js'
 * @typedef {object} Account The steps of one test, or of one hook for one test.
 * @property {NativeSteps} steps
 * @property {number} id
 * @property {number} loads How many modules it is loading now.
 * @property {boolean} varies
 * @property {Map<string, number>} sites How often each place in the code drew on a clock or on chance.
 * @property {number} draws
 * @property {boolean} isOpen Its draws do not bound its steps.
 */

/** After this many, the runner's own few draws no longer matter. */
const DRAWS_LOOKED_AT = 50;

// Vitest's `vm` pools load this module anew for each file.
const state = perThread('step accounts', () => ({
  /** @type {((file: string) => boolean) | undefined} */
  counts: undefined,
  /** @type {Account[]} The last one gets the steps. */
  open: [],
  file: '',
  /** @type {Map<string, number>} How often each name has seeded `Math.random` in this file. */
  names: new Map(),
  /** @type {Map<string, boolean>} Files that drew while they were loaded, and whether a draw was open. */
  drawingFiles: new Map(),
}));

/** @param {string} file */
const portable = (file) => relative('.', file).replaceAll(sep, '/');

const current = () => (state.open.at(-1)?.loads ? undefined : state.open.at(-1));

/** Gives what has run since the last call to the current account. It costs a take. */
const settle = () => take(current()?.steps, current()?.id);

/** Gives the function that ends the load. Outside of tests and hooks it costs no take. */
function beginLoad() {
  const account = state.open.at(-1);
  if (!account) return () => {};
  if (account.loads === 0) settle();
  account.loads++;
  return () => {
    if (account.loads === 1) settle();
    account.loads--;
  };
}

/** A module gets the same random numbers whoever is the first to need it. */
function watchRequire() {
  const prototype = /** @type {any} */ (Module.prototype);
  // Vitest's `vm` pools have a `require` of their own.
  if (!prototype?.load) return;
  prototype.load = new Proxy(prototype.load, {
    apply(load, module, args) {
      const [endLoad, goBack] = [beginLoad(), seed(portable(String(args[0])))];
      try {
        return Reflect.apply(load, module, args);
      } finally {
        goBack();
        endLoad();
      }
    },
  });
}

/**
 * Call it before the code under test is loaded, and again for each sandbox.
 * @param {string} runner
 * @param {typeof globalThis} [global]
 */
function prepareSteps(runner, global = globalThis) {
  if (!state.counts) {
    // Optimised code counts no calls, and V8 leaves a function without calls out of a take.
    setFlagsFromString('--no-opt');
    setFlagsFromString('--no-maglev');
    startCounting();
    const owners = newSteps(runner);
    state.counts = (file) => native(() => owners.counts(file));
    // Jest loads the tests' modules itself.
    if (runner !== 'jest') watchRequire();
  }
  if (runner === 'jest' && global === globalThis) return;
  replaceRandom(global);
  watchChance(global, { wantsCaller, onDraw });
}

/** @type {import('./chance.js').Witness['wantsCaller']} */
function wantsCaller(isOpen) {
  const account = current();
  if (!account?.varies || account.draws < DRAWS_LOOKED_AT || (isOpen && !account.isOpen)) return true;
  account.draws++;
  return false;
}

/** @type {import('./chance.js').Witness['onDraw']} */
function onDraw(file, site, repeats, isOpen) {
  if (!isCounted(file)) return;
  const account = current();
  if (!account) return void (repeats === 1 && state.drawingFiles.set(file, state.drawingFiles.get(file) || isOpen));
  account.draws++;
  account.isOpen ||= isOpen;
  account.sites.set(site, (account.sites.get(site) ?? 0) + 1);
  account.varies ||= account.sites.get(site) === repeats;
}

/** @param {string} file */
const isCounted = (file) => Boolean(state.counts?.(file));

/**
 * A test file is about to load, or its tests to run.
 * @param {string} file
 */
function enterFile(file) {
  if (state.file === portable(file)) return;
  state.file = portable(file);
  state.names.clear();
  seed(state.file);
}

/** @param {string} name Of a test or a hook. Namesakes get other numbers. */
function seedFor(name) {
  const count = (state.names.get(name) ?? 0) + 1;
  state.names.set(name, count);
  seed(`${state.file} ${name} ${count}`);
}

module.exports = { beginLoad, enterFile, isCounted, prepareSteps, seedFor, settle, state };
