// The always-on recorder. It samples all the time, and the addon writes a profile when the event loop was blocked.

const { resolve } = require('node:path');
const { checkOptions, is, pathOf, rule } = require('../arguments.js');
const { messageOf } = require('../errors.js');
const { notice } = require('../output/notice.js');
const { ownWork } = require('../record/notes.js');
const { Recorder } = require('../record/recorder.js');

/** @import * as api from '../../index.js' */

const RULES = {
  threshold: rule('a number of milliseconds, above 0', (value) => Number.isFinite(value) && value > 0),
  dir: is.path,
  keep: rule('a whole number, 1 or more', (value) => is.count.accepts(value) && value > 0),
  interval: is.interval,
  requests: is.boolean,
  onStall: is.function,
};

/** Each cause is printed once. */
function failureReporter() {
  const said = new Set();
  return (/** @type {any} */ error) => {
    const cause = error?.code ?? messageOf(error);
    if (!said.has(cause) && said.size < 100) notice(`watch: ${messageOf(error)}`);
    said.add(cause);
  };
}

/**
 * The file is read off the thread, since its source maps may be large.
 * @param {string} path
 * @param {string} root
 */
async function entryOf(path, root) {
  const read = () => require('../load/analyze.js').analyzeAsync(require('node:fs').readFileSync(path), { root });
  const profile = await ownWork(read);
  const [task] = ownWork(() => profile.longTasks({ threshold: 0 }));
  profile.dispose();
  return task?.entry ?? null;
}

/** @type {typeof api.watch} */
function watch(options) {
  const { threshold = 100, dir = 'cpuprof-stalls', keep = 20, onStall, ...capture } = checkOptions(options, RULES);
  const [root, report] = [process.cwd(), failureReporter()];
  /** @type {Set<Promise<unknown>>} */
  const callbacks = new Set();

  /** @type {(path: string, duration: number) => void} */
  function tell(path, duration) {
    const called = entryOf(path, root)
      // A stall that is shorter than all those kept has no file.
      .catch((error) => (error.code === 'ENOENT' ? null : Promise.reject(error)))
      .then((entry) => void Promise.resolve(onStall?.({ path, duration, entry })).catch(report));
    const settled = called.catch(report).finally(() => callbacks.delete(settled));
    callbacks.add(settled);
  }

  const recorder = new Recorder({
    ...capture,
    interval: capture.interval ?? Math.max(0.1, Math.min(25, threshold / 4)),
    watch: { folder: resolve(pathOf(dir)), keep: Math.min(keep, 2 ** 32), threshold },
    onStall: onStall && tell,
  });
  return Object.freeze({
    async stop() {
      recorder.stop();
      await Promise.all(callbacks);
    },
  });
}

module.exports = { watch };
