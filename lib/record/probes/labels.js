// Follows labels through asynchronous work, and tells the recorder whenever they change.

const { RUN_LABELLED } = require('../entrances.js');
const { takers } = require('../notes.js');
const { perThread } = require('../thread-state.js');
const { MARK, startCarrier } = require('./carriers.js');
const { sharedProbe } = require('./patches.js');

/**
 * @typedef {object} LabelSet
 * @property {Record<string, string>} set
 * @property {string[]} added The keys that get their values here.
 * @property {number} id The recorder's number for it, if it was named in this epoch.
 * @property {number} epoch
 * @property {Map<string | null, Map<string, LabelSet>> | undefined} inner The sets that add to it, by key and value. Those
 *   that add several labels stand under `null`.
 * @property {Context | undefined} context The one for all its work outside requests.
 *
 * @typedef {object} Context For whom the thread works. The recorder reads its first two fields from the heap.
 * @property {number} mark
 * @property {number} number Its set's, or its own below 0 while it is open.
 * @property {LabelSet} set
 * @property {OpenRequest | undefined} request
 * @property {import('./carriers.js').Frame | undefined} frame For the carrier.
 * @property {{ outer: Context | undefined, added: [string, string][] | undefined } | undefined} open While the request's route
 *   may still change. The request's own context adds only that.
 *
 * @typedef {object} OpenRequest
 * @property {() => string} route
 * @property {number} turn When it was last seen to run.
 * @property {Context[] | undefined} contexts Its own context, and then those inside it. They go when it is closed.
 */

/** Sets are forgotten after this many, so that labels of any variety take no memory for good. */
const MOST_NAMED = 2048;
/** Numbers start again here, so that V8 keeps them as small integers. */
const MOST_NUMBER = 2 ** 30;

/** @type {(set: Record<string, string>, added: string[]) => LabelSet} */
const labelSet = (set, added) => ({ set, added, id: 0, epoch: -1, inner: undefined, context: undefined });

const state = perThread('labels', () => ({
  /** @type {import('./patches.js').Patches | undefined} It is there while anything is recorded. */
  patches: undefined,
  /** @type {import('./carriers.js').Carrier | undefined} It has a cost, so it starts at the first label. */
  carrier: undefined,
  empty: labelSet({}, []),
  epoch: 0,
  named: 0,
  lastId: 0,
}));

const currentContext = () => state.carrier?.current();

function nextId() {
  state.lastId = (state.lastId % MOST_NUMBER) + 1;
  return state.lastId;
}

function forgetSets() {
  Object.assign(state, { empty: labelSet({}, []), epoch: state.epoch + 1, named: 0 });
  for (const taker of takers) taker.forgetLabels();
}

/** @param {LabelSet} labels */
function idOf(labels) {
  if (labels.epoch === state.epoch) return labels.id;
  if (++state.named > MOST_NAMED) {
    forgetSets();
    state.carrier?.renameStale?.();
  }
  Object.assign(labels, { id: nextId(), epoch: state.epoch, inner: undefined });
  const text = JSON.stringify({ set: labels.set, added: labels.added });
  for (const taker of takers) taker.nameLabels(labels.id, text);
  return labels.id;
}

/**
 * @param {Context | undefined} outer
 * @param {string} key
 * @param {string} value
 */
function setWith(outer, key, value) {
  return innerSet(outer, key, value) ?? addSet(outer, key, value, [[key, value]]);
}

/**
 * @param {Context | undefined} outer
 * @param {[string, string][]} added
 */
function setWithin(outer, added) {
  if (added.length === 1) return setWith(outer, added[0][0], added[0][1]);
  const text = JSON.stringify(added);
  return innerSet(outer, null, text) ?? addSet(outer, null, text, added);
}

/** @type {(outer: Context | undefined, key: string | null, value: string) => LabelSet | undefined} */
const innerSet = (outer, key, value) => (outer?.set ?? state.empty).inner?.get(key)?.get(value);

/** @type {(outer: Context | undefined, key: string | null, value: string, added: [string, string][]) => LabelSet} */
function addSet(outer, key, value, added) {
  const around = outer?.set ?? state.empty;
  const own = Object.fromEntries(added.map(([key, value]) => [key.toWellFormed(), value.toWellFormed()]));
  const labels = labelSet({ ...around.set, ...own }, Object.keys(own));
  around.inner ??= new Map();
  around.inner.set(key, (around.inner.get(key) ?? new Map()).set(value, labels));
  return labels;
}

/** @param {Context} context */
function numberOf(context) {
  if (!context.open) context.number = idOf(context.set);
  return context.number;
}

/** @param {Context | undefined} context */
const enter = (context) => state.carrier?.enter(context);

/** @param {Context} context */
function point({ number, set }) {
  const id = idOf(set);
  for (const taker of takers) taker.pointLabels(number, id);
}

/** @param {Context} context */
function settle(context) {
  const [own, id] = [context.open ? context.number : 0, idOf(context.set)];
  context.open = undefined;
  context.number = id;
  for (const taker of takers) taker.settleLabels(own, id);
}

/**
 * @template T
 * @param {Context | undefined} context
 * @param {(...args: any[]) => T} fn
 * @param {unknown} [self]
 * @param {ArrayLike<unknown>} [args]
 * @returns {T}
 */
function runIn(context, fn, self, args = []) {
  const outer = currentContext();
  if (outer === context) return Reflect.apply(fn, self, args);
  enter(context);
  try {
    return Reflect.apply(fn, self, args);
  } finally {
    enter(outer);
  }
}

/**
 * @param {LabelSet} set
 * @param {OpenRequest | undefined} request
 * @param {Context['open']} open
 * @returns {Context}
 */
function newContext(set, request, open) {
  if (state.patches) state.carrier ??= startCarrier(state.patches, numberOf);
  return { mark: MARK, number: open ? -nextId() : 0, set, request, frame: undefined, open };
}

/**
 * @template T
 * @param {Record<string, string | number>} labels
 * @param {() => T} fn
 */
function runLabelled(labels, fn) {
  if (!state.patches) return fn();
  /** @type {[string, string][]} */
  const added = Object.keys(labels).map((key) => [key, String(labels[key])]);
  const outer = currentContext();
  const [set, request] = [setWithin(outer, added), outer?.request];
  const contexts = request?.contexts;
  const context = (!request && set.context) || newContext(set, request, contexts && { outer, added });
  if (!request) set.context = context;
  contexts?.push(context);
  (contexts ? point : settle)(context);
  return runIn(context, fn);
}

/**
 * The context of an incoming request.
 * @param {OpenRequest} request
 */
function openRequest(request) {
  const current = currentContext();
  // A connection can be read in a callback of its previous request.
  const outer = current?.request ? undefined : current;
  const context = newContext(setWith(outer, 'route', request.route()), request, { outer, added: undefined });
  request.contexts = [context];
  const id = idOf(context.set);
  for (const taker of takers) taker.openRequest(context.number, id);
  return context;
}

/**
 * A framework finds the route only on the way.
 * @param {OpenRequest} request
 * @param {(context: Context) => void} [tell]
 */
function updateRoute(request, tell = point) {
  for (const context of request.contexts ?? []) {
    if (!context.open) continue;
    const { outer, added } = context.open;
    context.set = added ? setWithin(outer, added) : setWith(outer, 'route', request.route());
    tell(context);
  }
}

/** @param {OpenRequest} request */
function closeRequest(request) {
  updateRoute(request, settle);
  request.contexts = undefined;
}

const followLabels = sharedProbe('labels', (patches) => {
  // The recorder may be new, and know of no set.
  forgetSets();
  state.patches = patches;
  patches.define(process, RUN_LABELLED, { value: runLabelled });
  patches.onUndo(() => Object.assign(state, { patches: undefined, carrier: undefined }));
});

function takeLabels() {
  const [probe, current] = [followLabels(), currentContext()];
  // A second installation's recorder has joined, which has heard nothing so far.
  if (state.carrier && takers.length > 1) {
    forgetSets();
    state.carrier.renameStale?.();
    enter(undefined);
    enter(current);
  }
  return probe;
}

module.exports = { closeRequest, currentContext, enter, openRequest, runIn, runLabelled, takeLabels, updateRoute };
