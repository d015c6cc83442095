// Times the tests of `node:test` in this process, from root hooks.

const { syncBuiltinESMExports } = require('node:module');
const runner = require('node:test');
const { loadedMaps } = require('../loaded-maps.js');
const { newRecorder } = require('../recorder.js');

/** @import { TestContext } from 'node:test' */

const HOOKS = ['before', 'beforeEach', 'after', 'afterEach'];

/**
 * Returns the function that ends the recording and gives its part, for the named file.
 * @param {import('../recorder.js').Sampling} [sampling]
 */
function watchTests(sampling) {
  const root = process.cwd();
  /** @type {import('../recorder.js').AnyRecorder | undefined} */
  let knownRecorder;
  const recorder = () => {
    knownRecorder ??= newRecorder('node-test', sampling);
    return knownRecorder;
  };
  /** @type {Map<TestContext, { interruptions: number, parent?: TestContext }>} */
  const running = new Map();

  /**
   * A test's own time stops while a hook or a subtest of its runs.
   * @param {TestContext | undefined} test
   * @param {1 | -1} step
   */
  function interrupt(test, step) {
    const state = test && running.get(test);
    if (!state) return;
    state.interruptions += step;
    if (state.interruptions > 0) recorder().pause(test);
    else recorder().resume(test);
  }

  /** @param {TestContext} test */
  function end(test) {
    const state = running.get(test);
    running.delete(test);
    recorder().pause(test);
    interrupt(state?.parent, -1);
  }

  /**
   * @param {Function} hook
   * @param {string} kind
   */
  function timed(hook, kind) {
    /** @type {(this: unknown, test: TestContext, callback?: Function) => unknown} */
    const wrapper = function (test, callback) {
      interrupt(test, 1);
      // Only these two are told their suite.
      const suite = (kind === 'before' || kind === 'after') && (test.fullName ?? test.name);
      const name = [suite !== '<root>' && suite, kind, hook.name].filter(Boolean).join(' ');
      const endHook = recorder().hook({ name }, kind !== 'after' && !running.has(test));
      const finish = () => {
        endHook();
        interrupt(test, -1);
      };
      if (callback) {
        return hook.call(this, test, (/** @type {unknown} */ error) => {
          finish();
          callback(error);
        });
      }
      let result;
      try {
        result = hook.call(this, test);
      } finally {
        if (typeof result?.then === 'function') result.then(finish, finish);
        else finish();
      }
      return result;
    };
    // The runner tells by the length whether a hook takes a callback.
    return Object.defineProperties(wrapper, { length: { value: hook.length }, name: { value: hook.name } });
  }

  /** @param {any} owner The module, or the prototype of contexts. */
  function timeHooksOf(owner) {
    for (const name of HOOKS) {
      const add = owner[name];
      owner[name] = function (/** @type {unknown} */ hook, /** @type {unknown[]} */ ...rest) {
        return add.call(
          this,
          typeof hook === 'function' ? timed(hook, owner === runner ? name : `t.${name}`) : hook,
          ...rest,
        );
      };
    }
  }

  /** @param {TestContext} prototype That of contexts. */
  function watchContexts(prototype) {
    timeHooksOf(prototype);
    const { skip } = prototype;
    prototype.skip = function (message) {
      // With an empty message, the runner reports the test as one that ran.
      if (message ?? true) recorder().disown(this);
      return skip.call(this, message);
    };
  }

  let hasContexts = false;
  runner.beforeEach((context) => {
    const test = /** @type {TestContext} */ (context);
    if (!hasContexts) watchContexts(Object.getPrototypeOf(test));
    hasContexts = true;
    const parent = [...running.keys()].findLast((other) => test.fullName === `${other.fullName} > ${test.name}`);
    interrupt(parent, 1);
    running.set(test, { interruptions: 0, parent });
    // A test that skips itself gets no `afterEach`.
    test.signal.addEventListener('abort', () => end(test));
    recorder().begin(test, test.fullName);
  });
  runner.afterEach((test) => end(/** @type {TestContext} */ (test)));
  timeHooksOf(runner);
  syncBuiltinESMExports();

  return (/** @type {string} */ file) => knownRecorder?.finish(file, root, loadedMaps());
}

module.exports = { watchTests };
