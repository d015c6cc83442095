// Records one thread over one stretch of time: its samples, marks, turns and source maps.

const { threadId } = require('node:worker_threads');
const { recordLabels } = require('./labels.js');
const { collectMarks } = require('./marks.js');
const { ownWork } = require('./own-work.js');
const { mapsInMemory } = require('./script-maps.js');
const { startSession } = require('./session.js');
const { watchTurns } = require('./turns.js');

/**
 * @import { CaptureOptions, RawProfile, Recording } from '../../index.js'
 * @typedef {Recording['data'] & { x_cpuprof: object }} Part
 */

/** That of `src/store/mod.rs`. */
const STORE_VERSION = 2;

/**
 * One profile of parts that follow one another, each with its source maps. Rust joins them when it reads it.
 * @param {RawProfile[]} parts
 * @returns {Part}
 */
function joinedParts(parts) {
  const mapped = /** @type {Part[]} */ (parts).map((part) => ({
    ...part,
    x_cpuprof: { ...part.x_cpuprof, scripts: { maps: mapsInMemory(part.nodes) } },
  }));
  const [earlier, last] = [mapped.slice(0, -1), mapped[mapped.length - 1]];
  return earlier.length > 0 ? { ...last, x_cpuprof: { ...last.x_cpuprof, earlier } } : last;
}

/**
 * @param {CaptureOptions & Parameters<typeof startSession>[0]} [options]
 * @param {typeof watchTurns} [startTurns]
 */
function startThreadRecorder(options = {}, startTurns = watchTurns) {
  let session = startSession(options);
  const startedLate = session.isLate;
  const marks = collectMarks();
  const turns = startTurns();
  const labels = recordLabels(options.interval ?? 1);
  const stopRequests = options.requests ? require('./requests.js').labelRequests() : undefined;
  const imports = options.imports ? ownWork(() => require('./imports.js').watchImports()) : undefined;
  /** @type {Part[]} What the snapshots held. */
  const parts = [];
  const allocations = options.allocations
    ? require('./allocations.js').sampleAllocations(options.allocations)
    : undefined;

  /**
   * The heap profiles cover all the parts. They are read first, since looking for source maps allocates.
   * @param {Part[]} all
   */
  function joined(all) {
    const heaps = allocations?.heaps(STORE_VERSION);
    const whole = joinedParts(all);
    return heaps ? { ...whole, x_cpuprof: { ...whole.x_cpuprof, heaps } } : whole;
  }

  /**
   * @param {typeof session} ending
   * @param {boolean} isLast
   * @returns {Part}
   */
  function gather(ending, isLast) {
    const samples = ending.stop({ isLast });
    const named = marks.take();
    /** @param {number} time */
    const sinceStart = (time) => ending.align(time) - samples.startTime;
    return {
      ...samples,
      x_marks: named.flatMap(({ name, time, end }) =>
        end === undefined ? { name, timestamp: ending.align(time) } : [],
      ),
      x_threadName: threadId === 0 ? 'main' : `worker ${threadId}`,
      x_pid: process.pid,
      x_tid: threadId,
      x_cpuprof: {
        version: STORE_VERSION,
        turns: turns.take(samples.startTime, ending.align),
        spans: named.flatMap(({ name, time, end }) =>
          end === undefined ? [] : [[name, sinceStart(time), sinceStart(end)]],
        ),
        labels: labels.take(sinceStart),
        importNotes: imports?.take(samples, sinceStart),
        startedLate,
      },
    };
  }

  /** The next profile starts before this one stops, so that V8's profiler stays warm and no time is missed. */
  function rotate() {
    const ending = session;
    session = startSession(options);
    return gather(ending, true);
  }

  function stopWatching() {
    allocations?.stop();
    marks.stop();
    turns.stop();
    labels.stop();
    stopRequests?.();
    imports?.stop();
  }

  return {
    mark: marks.add,
    /** What was recorded since the last call. The recorder forgets it. */
    rotate: () => ownWork(rotate),
    /** All that was recorded so far. The recording goes on. */
    snapshot: () =>
      ownWork(() => {
        parts.push(rotate());
        return joined(parts);
      }),
    /** @param {boolean} [isLast] Whether the thread is about to end. */
    end: (isLast = false) =>
      ownWork(() => {
        try {
          labels.countOpenRequests();
          return joined([...parts, gather(session, isLast)]);
        } finally {
          stopWatching();
        }
      }),
    discard() {
      stopWatching();
      session.stop({ isLast: true });
    },
  };
}

module.exports = { STORE_VERSION, joinedParts, startThreadRecorder };
