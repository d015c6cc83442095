// Records one thread over one stretch of time: its samples, marks, turns and source maps.

const { threadId } = require('node:worker_threads');
const { collectMarks } = require('./marks.js');
const { ownWork } = require('./own-work.js');
const { mapsInMemory } = require('./script-maps.js');
const { startSession } = require('./session.js');
const { watchTurns } = require('./turns.js');

/** @import { RawProfile, Recording } from '../../index.js' */

/** That of `src/store/mod.rs`. */
const STORE_VERSION = 2;

/** @param {{ interval?: number, isPreload?: boolean }} [options] */
function startThreadRecorder(options) {
  let session = startSession(options);
  const startedLate = session.isLate;
  const marks = collectMarks();
  const turns = watchTurns();
  /** @type {RawProfile[]} What the snapshots held. Rust joins the parts when it reads them. */
  const earlier = [];

  /**
   * @param {typeof session} ending
   * @param {boolean} isLast
   * @returns {Recording['data']}
   */
  function gather(ending, isLast) {
    const samples = ending.stop({ isLast });
    const named = marks.take();
    /** @param {number} time */
    const sinceStart = (time) => ending.align(time) - samples.startTime;
    const x_cpuprof = {
      version: STORE_VERSION,
      turns: turns.take(samples.startTime, ending.align),
      spans: named.flatMap(({ name, time, end }) =>
        end === undefined ? [] : [[name, sinceStart(time), sinceStart(end)]],
      ),
      startedLate,
      scripts: { maps: mapsInMemory(samples.nodes) },
    };
    return {
      ...samples,
      x_marks: named.flatMap(({ name, time, end }) =>
        end === undefined ? { name, timestamp: ending.align(time) } : [],
      ),
      x_threadName: threadId === 0 ? 'main' : `worker ${threadId}`,
      x_pid: process.pid,
      x_tid: threadId,
      ...{ x_cpuprof },
    };
  }

  /** @param {any} part */
  const withEarlier = (part) =>
    earlier.length > 0 ? { ...part, x_cpuprof: { ...part.x_cpuprof, earlier: [...earlier] } } : part;

  return {
    mark: marks.add,
    /** All that was recorded so far. The recording goes on. */
    snapshot: () =>
      ownWork(() => {
        const ending = session;
        session = startSession(options);
        const part = gather(ending, true);
        const whole = withEarlier(part);
        earlier.push(part);
        return whole;
      }),
    /** @param {boolean} [isLast] Whether the thread is about to end. */
    end: (isLast = false) =>
      ownWork(() => {
        try {
          return /** @type {Recording['data']} */ (withEarlier(gather(session, isLast)));
        } finally {
          marks.stop();
          turns.stop();
        }
      }),
  };
}

module.exports = { startThreadRecorder };
