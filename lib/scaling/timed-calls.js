// Makes and times the calls of `scaling`. src/analysis/scaling.rs knows this file and `makeScalingInput` by name.

const { native } = require('../addon.js');
const { ownWork } = require('../record/notes.js');
const { startRecording } = require('../record/recording.js');

/**
 * @typedef {{ cpu: number, wall: number }} Call In microseconds.
 * @typedef {{ size: number, rounds: Call[][] }} Series
 * @typedef {{ calls: number, micros: number }} Limit Calls go on until either is reached.
 */
/**
 * @template T
 * @typedef {Generator<PromiseLike<unknown>, T, unknown>} Work It yields the promises that it must wait for.
 */

/** The sizes take turns in short rounds, so that a change in the machine's speed falls on all alike. */
const SCHEDULE = {
  small: { calls: Infinity, micros: 40_000 },
  large: { calls: Infinity, micros: 150_000 },
  round: { calls: 50, micros: 3000 },
  /** @type {(rounds: number, micros: number) => boolean} */
  isDone: (rounds, micros) => (rounds >= 4 && micros > 700_000) || (rounds >= 2 && micros > 1_500_000),
};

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
 */
function* timeCalls(fn, sizes, input) {
  // Fake timers cannot reach the addon's clocks.
  const { now, threadCpuTime } = native((addon) => addon);
  const [measured, maker] = [opaque(fn), opaque(input)];
  const makeInput = opaque(function makeScalingInput(/** @type {number} */ size) {
    return maker(size);
  });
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

  /** @type {(size: number, limit: Limit) => Work<import('../../index.js').Recording>} */
  function* record(size, limit) {
    const { end } = ownWork(() => startRecording('scaling'));
    let recording;
    try {
      yield* repeat(measured, () => makeInput(size), limit);
    } finally {
      recording = ownWork(end);
    }
    return recording;
  }

  const start = now();
  // The recorded calls are the warm-up of the timed ones.
  const small = yield* record(sizes[0], SCHEDULE.small);
  const large = yield* record(sizes[sizes.length - 1], SCHEDULE.large);
  /** @type {Series[]} */
  const [empty, ...series] = [0, ...sizes].map((size) => ({ size, rounds: [] }));
  while (!SCHEDULE.isDone(empty.rounds.length, now() - start)) {
    for (const { size, rounds } of series) rounds.push(yield* repeat(measured, () => makeInput(size), SCHEDULE.round));
    empty.rounds.push(yield* repeat(nothing, () => {}, SCHEDULE.round));
  }
  return { calls: { sizes: series, empty }, small, large };
}

/**
 * Stays synchronous for as long as the work does.
 * @template T, R
 * @param {Work<T>} work
 * @param {(value: T) => R} then
 * @returns {R | Promise<R>}
 */
function finish(work, then) {
  let step = work.next();
  if (step.done) return then(step.value);
  return (async () => {
    while (!step.done) {
      try {
        await step.value;
      } catch (error) {
        work.throw(error);
      }
      step = work.next();
    }
    return then(step.value);
  })();
}

module.exports = { finish, timeCalls };
