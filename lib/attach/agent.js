// Runs in each thread of a Node target, sent there by bundle.js, and records what V8's profiler does not.
//
// Its methods interrupt the program at any point, even inside Node's lists of timers. So they leave timers and
// hooks alone, and queue an immediate to change them.

const { clearInterval, setImmediate, setInterval } = require('node:timers');
const { clock, hrtimeOffset } = require('../record/clock.js');
const { recordLabels } = require('../record/labels.js');
const { watchTurns } = require('../record/turns.js');
const { recompile } = require('./recompile.js');
const { interruptedFrames } = require('./stack.js');

/**
 * @import { CaptureOptions } from '../../index.js'
 * @typedef {{ take(startTime: number, align: (time: number) => number): unknown, stop(): void }} Recorder
 */

/** @type {Record<string, (options: CaptureOptions) => Recorder>} By the member of `x_cpuprof` that each fills. */
const RECORDERS = {
  turns: () => watchTurns(),
  labels({ interval = 1, requests }) {
    const labels = recordLabels(interval);
    const stopRequests = requests ? require('../record/requests.js').labelRequests() : undefined;
    return {
      take(startTime, align) {
        labels.countOpenRequests();
        return labels.take((time) => align(time) - startTime);
      },
      stop() {
        labels.stop();
        stopRequests?.();
      },
    };
  },
};

/** The agent leaves when a whole period has passed without a word from `cpuprof`, which must have been killed. */
const LEASE_MS = 15_000;

/** The agent of a killed `cpuprof` may overlap with the next. They share the port, and the last to leave closes it. */
const VISIT = Symbol.for('cpuprof-native.attach');

/** @param {boolean} openedPort */
function createAgent(openedPort) {
  const host = /** @type {any} */ (process);
  if (!host[VISIT]) Object.defineProperty(host, VISIT, { value: { agents: 0, renewals: 0 }, configurable: true });
  const visit = host[VISIT];
  visit.agents++;
  visit.closesPort ||= openedPort;

  /** @type {[string, Recorder][]} */
  const recorders = [];
  let [hasTurned, hasLeft, isRenewed] = [false, false, true];
  let [before, after] = [0, 0];
  /** @type {NodeJS.Timeout | undefined} */
  let lease;

  /** @param {() => void} action Runs once the event loop has been through all its phases. */
  const afterTurn = (action) => setImmediate(() => setImmediate(action));

  afterTurn(() => {
    hasTurned = true;
    if (hasLeft) return;
    lease = setInterval(() => {
      if (!isRenewed) leave();
      isRenewed = false;
    }, LEASE_MS).unref();
  });

  function stop() {
    for (const [, recorder] of recorders.splice(0)) setImmediate(() => recorder.stop());
  }

  function leave() {
    if (hasLeft) return;
    hasLeft = true;
    stop();
    setImmediate(() => clearInterval(lease));
    if (--visit.agents > 0) return;
    delete host[VISIT];
    if (!visit.closesPort) return;
    // SIGUSR1 asks for the port twice, by an interrupt and through the event loop. A blocked loop opens it again.
    if (!hasTurned) afterTurn(() => host[VISIT] || host._debugEnd());
    host._debugEnd();
  }

  return {
    stack: interruptedFrames,
    recompile,
    renew() {
      isRenewed = true;
      visit.renewals++;
    },
    /** Call it just before V8's profiler starts, and `start` once all is set up. */
    prepare() {
      before = clock();
    },
    /** @param {CaptureOptions} options */
    start(options) {
      after = clock();
      for (const [name, start] of Object.entries(RECORDERS)) recorders.push([name, start(options)]);
    },
    /**
     * The recording counts from `start`, and the result's `startTime` says when that was.
     * @param {number} sampledSince The start of V8's profile. Its clock is not hrtime on a Mac that has slept.
     */
    finish(sampledSince) {
      const assumed = hrtimeOffset();
      const fits = sampledSince - assumed >= before - 10 && sampledSince - assumed <= after + 10;
      const offset = fits ? assumed : sampledSince - before;
      const align = (/** @type {number} */ time) => Math.round(time + offset);
      const startTime = align(after);
      const members = recorders.map(([name, recorder]) => [name, recorder.take(startTime, align)]);
      stop();
      return { startTime, members: Object.fromEntries(members) };
    },
    leave,
  };
}

module.exports = { createAgent };
