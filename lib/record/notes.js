// What JavaScript tells the recorder as it happens, since an ending can ask for nothing.

const { perThread } = require('./thread-state.js');

/**
 * @typedef {object} Notes The addon is one. So is the journal of an `attach` that cannot load it.
 * @property {() => void} beginOwnWork
 * @property {() => void} endOwnWork
 * @property {(set: number, json: string) => void} nameLabels Gives a set of labels a number above 0.
 * @property {() => void} forgetLabels No number that was given so far is used again.
 * @property {(id: number) => void} enterLabels A set, 0 for none, or below 0 the context of an open request.
 * @property {(context: number, set: number) => void} pointLabels The set that an open context has for now.
 * @property {(context: number, set: number) => void} openRequest The same, at the arrival of a request.
 * @property {(context: number, kind: number) => void} [resumeRequest]
 * @property {(mark: number, number: number) => boolean} [followContexts] Whether samples will read the context by themselves.
 * @property {(context: number, set: number) => void} settleLabels Counts a set, which is that context's for good.
 * @property {(name: string, time: number, end?: number) => void} [addMark]
 * @property {(kind: string, start: number, weight: number, name?: string, url?: string, line?: number, column?: number) => void} [endJob]
 * @property {() => Promise<void>} [timeQueue]
 * @property {() => number} [now]
 */

const state = perThread('notes', () => ({
  /** @type {Notes[]} There is more than one only where two installations record the same thread. */
  takers: [],
  isOwnWork: false,
}));

/** @type {Set<() => () => void>} Each is called before work of ours, and its result after. */
const ownWorkWatchers = perThread('watchers of own work', () => new Set());

/**
 * Returns what undoes it.
 * @param {Notes} taker
 */
function addTaker(taker) {
  state.takers.push(taker);
  if (state.isOwnWork) taker.beginOwnWork();
  return () => void state.takers.splice(state.takers.indexOf(taker), 1);
}

/**
 * Runs work of ours, which running recordings then show as `(profiler)`.
 * @template T
 * @param {() => T} work
 */
function ownWork(work) {
  if (state.isOwnWork) return work();
  state.isOwnWork = true;
  const ends = Array.from(ownWorkWatchers, (watcher) => watcher());
  for (const taker of state.takers) taker.beginOwnWork();
  try {
    return work();
  } finally {
    state.isOwnWork = false;
    for (const taker of state.takers) taker.endOwnWork();
    for (const end of ends) end();
  }
}

const isInOwnWork = () => state.isOwnWork;

module.exports = { addTaker, isInOwnWork, ownWork, ownWorkWatchers, takers: state.takers };
