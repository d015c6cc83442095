// Times Mocha's tests and hooks, in the reporter's process or in a worker.

const { loadedMaps } = require('../loaded-maps.js');
const { newRecorder } = require('../recorder.js');

/**
 * @import { Runnable } from 'mocha'
 * @typedef {Runnable & { type: string, currentRetry?(): number, originalTitle?: string }} TestOrHook
 */

/** The variable by which the reporter tells its workers what to do. */
const ORDERS = 'CPUPROF_RUN_MOCHA';

/**
 * Returns the function that stops it.
 * @param {Runnable} example Any test or hook.
 * @param {{ root: string, sampling?: import('../recorder.js').Sampling }} settings
 * @param {(part: import('../recorder.js').Part) => void} onPart
 */
function watchRunnables(example, { root, sampling }, onPart) {
  /** @type {import('../recorder.js').AnyRecorder | undefined} */
  let recorder;
  /** @type {string | undefined} */
  let file;
  /** @type {Map<unknown, Runnable>} The last attempt of each test. */
  const attempts = new Map();
  /** @type {Runnable | undefined} */
  let firstAttempt;
  const flush = () => {
    // It skipped itself, or a hook failed before its next attempt.
    for (const [id, { state }] of attempts) if (state !== 'passed' && state !== 'failed') recorder?.disown(id);
    attempts.clear();
    if (recorder) onPart(recorder.finish(file ?? '', root, loadedMaps()));
    recorder = undefined;
  };

  /** @param {TestOrHook} runnable */
  const start = (runnable) => {
    const title = runnable.originalTitle ?? runnable.title;
    // Root hooks have no file. One that prepares a test goes with that test.
    const next = runnable.file ?? (title.startsWith('"before each') ? runnable.ctx?.currentTest?.file : undefined);
    if (file && next && next !== file) flush();
    file = next ?? file;
    if (next && sampling?.steps) require('../steps/accounts.js').enterFile(next);
    recorder ??= newRecorder('mocha', sampling);
    const own = recorder;
    if (runnable.type === 'hook') {
      const name = `${runnable.parent?.fullTitle() ?? ''} ${title}`.trim();
      return own.hook({ name, isShared: runnable.parent?.root }, title.startsWith('"before'));
    }
    // Another attempt is a clone, and follows at once.
    if (!runnable.currentRetry?.()) firstAttempt = runnable;
    const id = firstAttempt;
    attempts.set(id, runnable);
    own.begin(id, runnable.fullTitle());
    return () => own.pause(id);
  };

  /** @type {Runnable} That of `Runnable`. A retried test is a clone, so no instance would do. */
  const prototype = Object.getPrototypeOf(Object.getPrototypeOf(example));
  const { run } = prototype;
  /** @type {(this: TestOrHook, done: (...results: unknown[]) => void) => void} */
  prototype.run = function (done) {
    const end = start(this);
    return run.call(this, (...results) => {
      end();
      return done(...results);
    });
  };
  return () => {
    prototype.run = run;
    flush();
  };
}

module.exports = { ORDERS, watchRunnables };
