const { codedError } = require('../errors.js');
const { chargeToProfiler } = require('./overhead.js');

/** @import { RawProfile } from '../../index.js' */

// Taken at load, before a test can fake them. Fake timers leave `uptime` alone, so that is the clock we read.
const { uptime } = process;
const hrtime = process.hrtime.bigint;
const clock = () => uptime() * 1e6;

/** @type {Set<number[]>} For each running session, the starts and ends of our own work. */
const ledgers = new Set();
/** @type {number | undefined} */
let workingSince;

/**
 * Runs work of ours, which running sessions then show as `(profiler)`.
 * @template T
 * @param {() => T} work
 */
function ownWork(work) {
  if (workingSince !== undefined) return work();
  workingSince = clock();
  try {
    return work();
  } finally {
    for (const ledger of ledgers) ledger.push(workingSince, clock());
    workingSince = undefined;
  }
}

/** What turns our clock into hrtime. The least of three readings is the one least delayed. */
const hrtimeOffset = () => Math.min(...[1, 2, 3].map(() => -clock() + Number(hrtime()) / 1000));

/**
 * @param {import('node:inspector').Session} session
 * @param {string} method
 * @param {object} [parameters]
 * @returns {any}
 */
function post(session, method, parameters) {
  /** @type {{ error: Error | null, result?: object } | undefined} */
  let reply;
  session.post(method, parameters, (error, result) => {
    reply = { error, result };
  });
  if (!reply) throw codedError('CPUPROF_INTERNAL', `the inspector did not answer ${method} at once`);
  if (reply.error) throw reply.error;
  return reply.result;
}

/** @param {number} interval In milliseconds. */
function connect(interval) {
  const session = new (require('node:inspector').Session)();
  session.connect();
  post(session, 'Profiler.enable');
  post(session, 'Profiler.setSamplingInterval', { interval: Math.max(1, Math.round(interval * 1000)) });
  return session;
}

/**
 * V8 tells its clock only when it stops. Where that is not hrtime (a Mac that has slept), `now()` is off by a
 * constant: pass its readings through `align` after `stop()`.
 * @param {import('node:inspector').Session} session
 * @param {() => void} release
 */
function startSampling(session, release) {
  const assumedOffset = hrtimeOffset();
  const before = clock();
  post(session, 'Profiler.start');
  const after = clock();
  /** @type {number[]} */
  const ledger = [];
  ledgers.add(ledger);
  let offset = assumedOffset;
  /** @type {RawProfile | undefined} */
  let stopped;

  const finish = () => {
    ledgers.delete(ledger);
    ledger.push(/** @type {number} */ (workingSince), Infinity);
    try {
      /** @type {RawProfile} */
      const data = post(session, 'Profiler.stop').profile;
      // V8 stamps `startTime` before the slow part of starting, so `before` is the anchor if the clocks differ.
      const started = data.startTime - assumedOffset;
      if (started < before - 10 || started > after + 10) offset = data.startTime - before;
      chargeToProfiler(
        data,
        ledger.map((time) => time + offset),
      );
      return data;
    } finally {
      release();
    }
  };

  return {
    /** In microseconds. */
    now: () => Math.round(clock() + assumedOffset),
    /** @param {number} time What `now()` gave. It is put on the profile's clock. */
    align: (time) => Math.round(time + offset - assumedOffset),
    /** The raw profile; the same on every call. */
    stop() {
      stopped ??= ownWork(finish);
      return stopped;
    },
  };
}

/**
 * Starts sampling this thread. Sessions overlap freely.
 * @param {{ interval?: number }} [options] In milliseconds.
 */
function startSession({ interval = 1 } = {}) {
  return ownWork(() => {
    const session = connect(interval);
    return startSampling(session, () => session.disconnect());
  });
}

/**
 * For many sessions, one after another. V8 drops its profiler with its last profile, and a new one must list all code
 * again: 100 ms under Jest. A profile that is never read keeps it alive, and grows until `close()`.
 * @param {number} [interval]
 */
function warmProfiler(interval = 1) {
  const session = connect(interval);
  require('node:inspector').console.profile('cpuprof-native');
  return { startSession: () => startSampling(session, () => {}), close: () => session.disconnect() };
}

module.exports = { ownWork, startSession, warmProfiler };
