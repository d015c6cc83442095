// Makes and times the calls of `scaling`. src/analysis/scaling/blame.rs knows this file and `repeat` by name.

const { native } = require('../addon.js');
const { ownWork } = require('../record/notes.js');
const { startRecording } = require('../record/recording.js');
const { isCounting } = require('../steps/counter.js');

/**
 * @import { Recording } from '../../index.js'
 * @typedef {{ cpu: number, wall: number }} Call In microseconds.
 * @typedef {{ size: number, rounds: Call[][] }} Series
 * @typedef {{ calls: number, micros: number }} Limit Calls go on until either is reached.
 */
/**
 * @template T
 * @typedef {Generator<PromiseLike<unknown>, T, unknown>} Work It yields the promises that it must wait for.
 */

/** The sizes take turns in short rounds, so that a change in the machine's speed falls on all alike. */
const BY_TIME = {
  small: { calls: Infinity, micros: 50_000 },
  /** A function that does little but call built-ins is in few samples, and in most of them at the smallest size. */
  more: Array(4).fill({ calls: Infinity, micros: 200_000 }),
  large: { calls: Infinity, micros: 150_000 },
  round: { calls: 50, micros: 3000 },
  /** A call with this much CPU time has warmed itself up, and is not made again. */
  longCall: 200_000,
  /** @type {(rounds: number, micros: number) => boolean} */
  isDone: (rounds, micros) => (rounds >= 4 && micros > 700_000) || (rounds >= 2 && micros > 1_000_000),
};

/**
 * Where steps are counted, the number of calls must not depend on the clock.
 * @type {typeof BY_TIME}
 */
const BY_COUNT = {
  small: { calls: 10, micros: Infinity },
  more: [],
  large: { calls: 1, micros: Infinity },
  round: { calls: 3, micros: Infinity },
  longCall: Infinity,
  isDone: (rounds) => rounds >= 3,
};

/** Short, since a function that does little but call built-ins is in few samples. */
const INTERVAL_MS = 0.2;

const EMPTY_ROUND = { calls: 50, micros: Infinity };

/**
 * V8 does not inline through a proxy, so it can neither drop an unused result's work nor merge the frames.
 * @template {Function} F
 * @param {F} fn
 */
const opaque = (fn) => new Proxy(fn, {});

/**
 * @param {(input: any) => unknown} fn
 * @param {number[]} sizes In rising order.
 * @param {(size: number) => unknown} input
 * @param {(calls: object, small: Recording[], large: Recording) => { isUnsure: boolean }} judge
 */
function* timeCalls(fn, sizes, input, judge) {
  // Fake timers cannot reach the addon's clocks.
  const { now, threadCpuTime } = native((addon) => addon);
  const [measured, maker] = [opaque(fn), opaque(input)];
  // This frame stays when V8 loses that of `input`, and so keeps its time from being blamed.
  const makeInput = opaque((/** @type {number} */ size) => maker(size));
  const schedule = isCounting() ? BY_COUNT : BY_TIME;
  let isAsync = false;
  const nothing = opaque(() => (isAsync ? Promise.resolve() : undefined));

  /** @type {(call: (input: any) => any, make: () => unknown, limit: Limit) => Work<Call[]>} */
  function* repeat(call, make, limit) {
    const calls = [];
    const end = now() + limit.micros;
    do {
      const value = make();
      const wall = now();
      const cpu = threadCpuTime();
      const result = call(value);
      if (typeof result?.then === 'function') {
        isAsync = true;
        yield result;
      }
      calls.push({ cpu: threadCpuTime() - cpu, wall: now() - wall });
    } while (calls.length < limit.calls && now() < end);
    return calls;
  }

  /** @type {(size: number, limit: Limit) => Work<[Recording, Call[]]>} */
  function* record(size, limit) {
    const { end } = ownWork(() => startRecording('scaling', { interval: INTERVAL_MS }));
    let calls;
    let recording;
    try {
      calls = yield* repeat(measured, () => makeInput(size), limit);
    } finally {
      recording = ownWork(end);
    }
    return [recording, calls];
  }

  const start = now();
  /** @type {Series[]} */
  const [empty, ...series] = [0, ...sizes].map((size) => ({ size, rounds: [] }));
  const [largest] = series.slice(-1);
  // The recorded calls are the warm-up of the timed ones.
  const [small] = yield* record(sizes[0], schedule.small);
  const [large, recorded] = yield* record(largest.size, schedule.large);
  const isLong = recorded[0].cpu > schedule.longCall;
  if (isLong) largest.rounds.push(recorded);
  while (!schedule.isDone(empty.rounds.length, now() - start)) {
    for (const { size, rounds } of isLong ? series.slice(0, -1) : series)
      rounds.push(yield* repeat(measured, () => makeInput(size), schedule.round));
    empty.rounds.push(yield* repeat(nothing, () => {}, EMPTY_ROUND));
  }
  const smalls = [small];
  try {
    let found = judge({ sizes: series, empty }, smalls, large);
    for (const limit of schedule.more) {
      if (!found.isUnsure) break;
      smalls.push((yield* record(sizes[0], limit))[0]);
      found = judge({ sizes: series, empty }, smalls, large);
    }
    const { isUnsure, ...result } = found;
    return result;
  } finally {
    ownWork(() => [large, ...smalls].map(({ profile }) => profile.dispose()));
  }
}

/**
 * Stays synchronous for as long as the work does.
 * @template T
 * @param {Work<T>} work
 * @returns {T | Promise<T>}
 */
function finish(work) {
  let step = work.next();
  if (step.done) return step.value;
  return (async () => {
    while (!step.done) {
      try {
        await step.value;
      } catch (error) {
        work.throw(error);
      }
      step = work.next();
    }
    return step.value;
  })();
}

module.exports = { finish, timeCalls };
