// Notes when the thread works for us, so that a recording does not charge that time to the program.

const { clock } = require('./clock.js');
const { perThread } = require('./thread-state.js');

const state = perThread('own work', () => ({
  /** @type {Set<number[]>} For each running session, the starts and ends of our own work. */
  logs: new Set(),
  /** @type {number | undefined} */
  since: undefined,
}));

/**
 * Runs work of ours, which running sessions then show as `(profiler)`.
 * @template T
 * @param {() => T} work
 */
function ownWork(work) {
  if (state.since !== undefined) return work();
  state.since = clock();
  try {
    return work();
  } finally {
    for (const log of state.logs) log.push(state.since, clock());
    state.since = undefined;
  }
}

const isInOwnWork = () => state.since !== undefined;

/** Call the result during own work. It gives the starts and ends by turns, of which the last is still open. */
function logOwnWork() {
  /** @type {number[]} */
  const log = [];
  state.logs.add(log);
  return () => {
    state.logs.delete(log);
    return [...log, state.since ?? Infinity, Infinity];
  };
}

module.exports = { isInOwnWork, logOwnWork, ownWork };
