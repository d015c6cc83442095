// A take is all that is recorded of one thread over one stretch of time: samples, marks, turns and source maps.

const { threadId } = require('node:worker_threads');
const { collectMarks } = require('./marks.js');
const { ownWork } = require('./own-work.js');
const { mapsInMemory } = require('./script-maps.js');
const { startSession } = require('./session.js');
const { watchTurns } = require('./turns.js');

/** @import { RawProfile, Recording } from '../../index.js' */

/** That of `src/store.rs`. */
const STORE_VERSION = 2;

/** @param {{ interval?: number, isPreload?: boolean }} [options] */
function startTake(options) {
  let session = startSession(options);
  const startedLate = session.isLate;
  const marks = collectMarks();
  const turns = watchTurns();
  /** @type {RawProfile | undefined} */
  let samples;

  /**
   * @param {typeof session} ending
   * @param {boolean} isLast
   * @returns {Recording['data']}
   */
  function gather(ending, isLast) {
    const latest = ending.stop({ isLast });
    samples = samples ? require('./join.js').joinRecordings(samples, latest) : latest;
    const x_cpuprof = {
      version: STORE_VERSION,
      turns: turns.list(samples.startTime, ending.align),
      startedLate,
      scripts: { maps: mapsInMemory(samples.nodes) },
    };
    return {
      ...samples,
      x_marks: marks.list().map(({ name, time }) => ({ name, timestamp: ending.align(time) })),
      x_threadName: threadId === 0 ? 'main' : `worker ${threadId}`,
      x_pid: process.pid,
      x_tid: threadId,
      ...{ x_cpuprof },
    };
  }

  return {
    mark: marks.add,
    /** All that was recorded so far. The take goes on. */
    snapshot: () =>
      ownWork(() => {
        const ending = session;
        session = startSession(options);
        return gather(ending, true);
      }),
    /** @param {boolean} [isLast] Whether the thread is about to end. */
    end: (isLast = false) =>
      ownWork(() => {
        try {
          return gather(session, isLast);
        } finally {
          marks.stop();
          turns.stop();
        }
      }),
  };
}

module.exports = { startTake };
