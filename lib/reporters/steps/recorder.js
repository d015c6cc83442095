// Runs beside the tests in place of `../recorder.js`, and counts steps where that one reads clocks.

const { pathToFileURL } = require('node:url');
const { json, native } = require('../../addon.js');
const { messageOf } = require('../../errors.js');
const { optionsWithMaps } = require('../../load/source-maps.js');
const { newSteps, place } = require('../../steps/counter.js');
const { prepareSteps, seedFor, settle, state } = require('./accounts.js');

/**
 * @import { Account } from './accounts.js'
 * @import { Hook, Moment, Part } from '../recorder.js'
 * @typedef {Map<string, Hook & { account: Account }>} Hooks By name.
 * @typedef {{ key: string | null, account: Account, hooks: Hooks, overlapping: boolean }} Counted
 */

const EARLY =
  'ran before counting began, so its loops are not counted. In Mocha, put --require cpuprof-native/mocha/hooks first';

/** Counts one file. No method throws: a fault ends the counting, and is told in the part. */
class StepRecorder {
  #runner;
  /** @type {import('../../../dist/addon.js').NativeSteps} */
  #steps = /** @type {any} */ (undefined);
  /** @type {Map<unknown, Counted>} */
  #tests = new Map();
  /** @type {Set<Counted>} */
  #running = new Set();
  /** @type {Counted | undefined} */
  #latest;
  #latestName = '';
  /** @type {Hooks} */
  #hooksBeforeNext = new Map();
  #accounts = 0;
  /** @type {string | undefined} */
  #fault;

  /** @param {'jest' | 'mocha' | 'vitest' | 'node-test'} runner */
  constructor(runner) {
    this.#runner = runner;
    this.#attempt(() => {
      if (!state.counts) prepareSteps(runner);
      this.#steps = newSteps(runner);
      settle();
    });
  }

  /** @param {() => unknown} work */
  #attempt(work) {
    try {
      if (!this.#fault) work();
    } catch (error) {
      this.#fault = messageOf(error);
    }
  }

  /** @returns {Account} */
  #newAccount() {
    const id = this.#accounts++;
    return { steps: this.#steps, id, loads: 0, varies: false, sites: new Map(), draws: 0, isOpen: false };
  }

  /** @param {Account} account */
  #open(account) {
    // Between tests only the runner's code runs, which saves a take. Under `node:test` the file's own may too.
    if (state.open.length > 0 || this.#runner === 'node-test') this.#attempt(settle);
    state.open.push(account);
  }

  /** @param {Account} account */
  #close(account) {
    if (!state.open.includes(account)) return;
    this.#attempt(settle);
    state.open.splice(state.open.lastIndexOf(account), 1);
  }

  /** @returns {Moment} */
  now() {
    return { time: 0, cpu: 0, bytes: 0 };
  }

  /**
   * @param {unknown} id
   * @param {string} key
   * @param {Moment} [since] If given, the test has been running beside others.
   * @param {string} [name] It seeds `Math.random`.
   */
  begin(id, key, since, name = key) {
    this.pause(id);
    this.#latest = { key, account: this.#newAccount(), hooks: this.#hooksBeforeNext, overlapping: Boolean(since) };
    this.#hooksBeforeNext = new Map();
    this.#latestName = name;
    this.#tests.set(id, this.#latest);
    seedFor(name);
    this.resume(id);
  }

  /** @param {unknown} id */
  pause(id) {
    const test = this.#tests.get(id);
    if (!test || !this.#running.delete(test)) return;
    this.#close(test.account);
    this.#latest = test;
  }

  /** @param {unknown} id */
  resume(id) {
    const test = this.#tests.get(id);
    if (!test || this.#running.has(test)) return;
    this.#running.add(test);
    if (this.#running.size > 1) for (const other of this.#running) other.overlapping = true;
    this.#open(test.account);
  }

  /**
   * @param {unknown} id
   * @param {Hook} hook
   */
  recast(id, hook) {
    const test = this.#tests.get(id);
    if (!test || !this.#running.has(test)) return;
    this.#close(test.account);
    test.hooks.set(hook.name, { ...hook, account: test.account });
    test.account = this.#newAccount();
    this.#open(test.account);
  }

  /** @param {unknown} id */
  disown(id) {
    const test = this.#tests.get(id);
    if (test) test.key = null;
  }

  /**
   * @param {Hook} hook
   * @param {boolean} leads
   */
  hook(hook, leads) {
    const hooks = (!leads && this.#latest?.hooks) || this.#hooksBeforeNext;
    const { account } = hooks.get(hook.name) ?? { account: this.#newAccount() };
    hooks.set(hook.name, { ...hook, account });
    seedFor(`${hook.name} after ${this.#latestName}`);
    this.#open(account);
    let hasEnded = false;
    return () => {
      if (!hasEnded) this.#close(account);
      hasEnded = true;
    };
  }

  /**
   * @param {string} file
   * @param {string} root
   * @param {import('../../../index.js').SourceMapLookUp} lookUp
   * @returns {Part}
   */
  finish(file, root, lookUp) {
    for (const account of state.open.filter(({ steps }) => steps === this.#steps)) this.#close(account);
    for (const [name, hook] of this.#hooksBeforeNext)
      if (!this.#latest?.hooks.has(name)) this.#latest?.hooks.set(name, hook);
    /** @type {Part | undefined} */
    let part;
    this.#attempt(() => {
      place(this.#steps);
      const measured = native(() => this.#steps.measuredFile(json(this.#ledger(file))));
      const options = optionsWithMaps(
        native(() => measured.scripts()),
        root,
        lookUp,
      );
      const [keys, early] = [[...this.#tests.values()].map(({ key }) => key), native(() => this.#steps.earlyFile())];
      part = {
        file,
        keys,
        packed: native(() => measured.pack(options)),
        warning: early ? `${early} ${EARLY}` : undefined,
      };
    });
    return part ?? { file, keys: [], fault: this.#fault };
  }

  /** @param {string} file */
  #ledger(file) {
    const drawnOpen = state.drawingFiles.get(file) ?? state.drawingFiles.get(pathToFileURL(file).href);
    const counted = [...this.#tests.values()];
    const hooksOf = counted.map(({ hooks }) => [...hooks.values()]);
    return {
      tests: counted.map(({ account, overlapping }, at) => {
        const accounts = [account, ...hooksOf[at].map((hook) => hook.account)];
        const count = accounts.reduce((sum, { draws }) => sum + draws, 0);
        return {
          account: account.id,
          overlapping,
          varies: drawnOpen !== undefined || accounts.some(({ varies }) => varies),
          draws: { count, open: drawnOpen || accounts.some(({ isOpen }) => isOpen) },
        };
      }),
      hooks: hooksOf.flatMap((hooks, test) => hooks.map((hook) => ({ ...hook, account: hook.account.id, test }))),
    };
  }
}

module.exports = { StepRecorder };
