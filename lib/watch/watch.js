// The always-on recorder. It samples all the time, and writes a profile only when the event loop was blocked.

const { resolve } = require('node:path');
const { clearInterval, setInterval } = require('node:timers');
const { threadId } = require('node:worker_threads');
const { native } = require('../addon.js');
const { checkOptions, is, pathOf, rule } = require('../arguments.js');
const { messageOf } = require('../errors.js');
const { notice } = require('../output/notice.js');
const { STALLED, onStalled } = require('../record/endings.js');
const { ownWork } = require('../record/own-work.js');
const { startThreadRecorder } = require('../record/thread-recorder.js');
const { stallWriter } = require('./stall-writer.js');
const { logTurns } = require('./turn-log.js');

/** @import * as api from '../../index.js' */

const RULES = {
  threshold: rule('a number of milliseconds, above 0', (value) => Number.isFinite(value) && value > 0),
  dir: is.path,
  keep: rule('a whole number, 1 or more', (value) => is.count.accepts(value) && value > 0),
  interval: is.interval,
  requests: is.boolean,
  onStall: is.function,
};

/** How often a loop that turns tells the watchdog so. */
const HEARTBEAT_MS = 250;
/** In microseconds. V8's profile grows with its age, so a new one is begun this often. */
const ROTATION = 5e6;

/** Each cause is printed once: a full disk would otherwise fill the log too. */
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
  const profile = await require('../load/analyze.js').analyzeAsync(require('node:fs').readFileSync(path), { root });
  const [task] = profile.longTasks({ threshold: 0 });
  profile.dispose();
  return task?.entry ?? null;
}

/** @type {typeof api.watch} */
function watch(options) {
  const { threshold = 100, dir = 'cpuprof-stalls', keep = 20, onStall, ...capture } = checkOptions(options, RULES);
  const interval = capture.interval ?? Math.max(0.1, Math.min(25, threshold / 4));
  const root = process.cwd();
  const writer = stallWriter({ folder: resolve(pathOf(dir)), keep, threshold, interval });
  const report = failureReporter();
  const watchdog = native((addon) => new addon.Watchdog(threadId, STALLED, Math.max(threshold, 250) + HEARTBEAT_MS));
  /** @type {Set<Promise<unknown>>} */
  const callbacks = new Set();

  /**
   * @param {string} path
   * @param {number} duration
   */
  function tell(path, duration) {
    if (!onStall) return;
    const called = entryOf(path, root).then(
      (entry) => void Promise.resolve(onStall({ path, duration, entry })).catch(report),
    );
    const settled = called.catch(report).finally(() => callbacks.delete(settled));
    callbacks.add(settled);
  }

  /** @param {'quiet' | 'blocked' | 'unblocked'} state */
  function rotate(state) {
    try {
      ownWork(() => {
        writer.add(recorder.rotate());
        if (state !== 'quiet') writer.write(state === 'blocked', tell);
      });
    } catch (error) {
      report(error);
    }
    if (state !== 'blocked') writer.forgetOldParts();
  }

  /** @type {ReturnType<typeof logTurns>} */
  let turns;
  function startTurns() {
    turns = logTurns(threshold * 1000, ROTATION, (wasLong) => rotate(wasLong ? 'unblocked' : 'quiet'));
    return turns;
  }
  const recorder = ownWork(() => startThreadRecorder({ ...capture, interval, isRotated: true }, startTurns));
  const heartbeat = setInterval(() => watchdog.beat(), HEARTBEAT_MS).unref();
  // libuv counts most of a sampled wait as work, so a long one would be looked into as a long turn.
  const waker = setInterval(() => {}, Math.min(HEARTBEAT_MS, threshold / 2)).unref();
  const stopListening = onStalled(() => turns.isInLongTurn() && rotate('blocked'));

  let isStopped = false;
  function end() {
    if (isStopped) return;
    isStopped = true;
    if (turns.isInLongTurn()) rotate('unblocked');
    clearInterval(heartbeat);
    clearInterval(waker);
    watchdog.stop();
    stopListening();
    process.off('exit', end);
    recorder.discard();
  }
  process.on('exit', end);

  return Object.freeze({
    async stop() {
      end();
      await Promise.all(callbacks);
    },
  });
}

module.exports = { watch };
