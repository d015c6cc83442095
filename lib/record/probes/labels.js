// Follows labels through asynchronous work, and tells the recorder whenever they change.

const { RUN_LABELLED } = require('../entrances.js');
const { takers } = require('../notes.js');
const { perThread } = require('../thread-state.js');
const { sharedProbe } = require('./patches.js');

/**
 * @typedef {object} LabelSet
 * @property {Record<string, string>} set
 * @property {string[]} added The keys that get their values here.
 * @property {number} id The recorder's number for it, if it was named in this epoch.
 * @property {number} epoch
 * @property {Map<string, LabelSet> | undefined} inner The sets that add to it.
 *
 * @typedef {object} Context For whom the thread works.
 * @property {LabelSet} set
 * @property {OpenRequest | undefined} request
 * @property {{ id: number, outer: Context | undefined, added: [string, string][] } | undefined} open While the request's route
 *   may still change.
 *
 * @typedef {object} OpenRequest
 * @property {() => string} route
 * @property {Context[] | undefined} contexts Its own context, and then those inside it. They go when it is closed.
 */

/** Sets are forgotten after this many, so that labels of any variety take no memory for good. */
const MOST_NAMED = 2048;
const IS_SOCKET = Symbol.for('cpuprof-native.socket');

/** @type {(set: Record<string, string>, added: string[]) => LabelSet} */
const labelSet = (set, added) => ({ set, added, id: 0, epoch: -1, inner: undefined });

const state = perThread('labels', () => ({
  /** @type {import('./patches.js').Patches | undefined} It is there while anything is recorded. */
  patches: undefined,
  hasHook: false,
  /** @type {Context | undefined} */
  current: undefined,
  empty: labelSet({}, []),
  epoch: 0,
  named: 0,
  lastId: 0,
}));

function forgetSets() {
  Object.assign(state, { empty: labelSet({}, []), epoch: state.epoch + 1, named: 0 });
  for (const taker of takers) taker.forgetLabels();
}

/** @param {LabelSet} labels */
function idOf(labels) {
  if (labels.epoch === state.epoch) return labels.id;
  if (++state.named > MOST_NAMED) forgetSets();
  Object.assign(labels, { id: ++state.lastId, epoch: state.epoch, inner: undefined });
  const text = JSON.stringify({ set: labels.set, added: labels.added });
  for (const taker of takers) taker.nameLabels(labels.id, text);
  return labels.id;
}

/**
 * @param {Context | undefined} outer
 * @param {[string, string][]} added
 */
function setWithin(outer, added) {
  const around = outer?.set ?? state.empty;
  const key = added.length === 1 ? `${added[0][0].length} ${added[0][0]}${added[0][1]}` : JSON.stringify(added);
  around.inner ??= new Map();
  let labels = around.inner.get(key);
  if (!labels) {
    const own = Object.fromEntries(added.map(([key, value]) => [key.toWellFormed(), value.toWellFormed()]));
    labels = labelSet({ ...around.set, ...own }, Object.keys(own));
    around.inner.set(key, labels);
  }
  return labels;
}

/** @param {Context | undefined} context */
function announce(context) {
  const id = context ? (context.open?.id ?? idOf(context.set)) : 0;
  for (const taker of takers) taker.enterLabels(id);
}

/** @param {Context | undefined} context */
function enter(context) {
  if (context === state.current) return;
  state.current = context;
  announce(context);
}

/** @param {Context} context */
function point({ open, set }) {
  const id = idOf(set);
  if (open) for (const taker of takers) taker.pointLabels(open.id, id);
}

/** @param {Context} context */
function settle(context) {
  const id = idOf(context.set);
  for (const taker of takers) taker.settleLabels(context.open?.id ?? 0, id);
  context.open = undefined;
}

/**
 * Hooks slow every promise down, so they run only from the first label to the end of the last recording.
 * @param {import('./patches.js').Patches} patches
 */
function startHook(patches) {
  const { createHook, executionAsyncResource } = require('node:async_hooks');
  /** @type {(Context | undefined)[]} */
  const interrupted = [];
  // It is new each time, so that a timer left over from an earlier recording has no label in this one.
  const CREATED_IN = Symbol('cpuprof-native.context');
  const hook = createHook({
    init(_id, type, _trigger, /** @type {any} */ resource) {
      resource[CREATED_IN] = state.current;
      if (type === 'TCPWRAP' || type === 'TLSWRAP' || type === 'PIPEWRAP') resource[IS_SOCKET] = true;
    },
    before() {
      const resource = /** @type {any} */ (executionAsyncResource());
      /** @type {Context | undefined} */
      const context = resource[CREATED_IN];
      interrupted.push(state.current);
      // A pooled connection outlives the request that opened it, and then works for others.
      enter(context?.request && !context.request.contexts && resource[IS_SOCKET] ? undefined : context);
    },
    after: () => enter(interrupted.pop()),
  }).enable();
  state.hasHook = true;
  patches.onUndo(() => hook.disable());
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
  const outer = state.current;
  enter(context);
  try {
    return Reflect.apply(fn, self, args);
  } finally {
    enter(outer);
  }
}

/**
 * @param {Context | undefined} outer
 * @param {[string, string][]} added
 * @param {OpenRequest | undefined} request
 */
function contextWithin(outer, added, request) {
  if (!state.hasHook && state.patches) startHook(state.patches);
  const open = request?.contexts && { id: -++state.lastId, outer, added };
  /** @type {Context} */
  const context = { set: setWithin(outer, added), request, open };
  request?.contexts?.push(context);
  (open ? point : settle)(context);
  return context;
}

/**
 * @template T
 * @param {Record<string, string | number>} labels
 * @param {() => T} fn
 */
function runLabelled(labels, fn) {
  if (!state.patches) return fn();
  /** @type {[string, string][]} */
  const added = Object.entries(labels).map(([key, value]) => [key, String(value)]);
  return runIn(contextWithin(state.current, added, state.current?.request), fn);
}

/**
 * The context of an incoming request.
 * @param {OpenRequest} request
 */
function openRequest(request) {
  request.contexts = [];
  // A connection can be read in a callback of its previous request.
  return contextWithin(state.current?.request ? undefined : state.current, [['route', request.route()]], request);
}

/**
 * A framework finds the route only on the way.
 * @param {OpenRequest} request
 * @param {(context: Context) => void} [tell]
 */
function updateRoute(request, tell = point) {
  for (const [index, context] of request.contexts?.entries() ?? []) {
    if (!context.open) continue;
    context.set = setWithin(context.open.outer, index === 0 ? [['route', request.route()]] : context.open.added);
    tell(context);
  }
}

/** @param {OpenRequest} request */
function closeRequest(request) {
  updateRoute(request, settle);
  request.contexts = undefined;
}

const followLabels = sharedProbe('labels', (patches) => {
  state.patches = patches;
  patches.define(process, RUN_LABELLED, { value: runLabelled });
  patches.onUndo(() => Object.assign(state, { patches: undefined, hasHook: false, current: undefined }));
});

function takeLabels() {
  // The recorder may be new, and know of no set.
  forgetSets();
  if (state.current) announce(state.current);
  return followLabels();
}

module.exports = { closeRequest, enter, openRequest, runIn, runLabelled, takeLabels, updateRoute };
