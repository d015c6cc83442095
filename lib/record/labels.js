// Follows labels through asynchronous work, and tells the running recordings whenever they change.

const { quickClock } = require('./clock.js');
const { RUN_LABELLED } = require('./entrances.js');
const { labelLog } = require('./label-log.js');
const { perThread } = require('./thread-state.js');

/**
 * @typedef {{ labels: Record<string, string>, inner: Map<string, Map<string, LabelSet>> }} LabelSet There is one object
 *   for each way to a set. `inner` has the sets that add one more label, by its key and value.
 *
 * @typedef {object} Context For whom the thread works.
 * @property {Context | undefined} outer
 * @property {[string, string][]} added
 * @property {LabelSet | undefined} set It is missing while the request's route may still change.
 * @property {OpenRequest | undefined} request
 *
 * @typedef {object} OpenRequest
 * @property {() => string} route
 * @property {Context[] | undefined} contexts Its own context, and then those inside it. They go when it is closed.
 */

/** Rust warns of a key that has more. */
const MOST_VALUES = 10_000;
const IS_SOCKET = Symbol.for('cpuprof-native.socket');

/** @returns {LabelSet} */
const emptySet = () => ({ labels: {}, inner: new Map() });

const state = perThread('labels', () => ({
  /** One for each running recording. */
  logs: /** @type {ReturnType<typeof labelLog>[]} */ ([]),
  /** @type {Context | undefined} */
  current: undefined,
  /** @type {import('node:async_hooks').AsyncHook | undefined} */
  hook: undefined,
  /** @type {Map<string, Set<string>>} */
  values: new Map(),
  empty: emptySet(),
  /** @type {Set<OpenRequest>} */
  requests: new Set(),
}));

/** @param {Context | undefined} context */
function enter(context) {
  if (context === state.current) return;
  state.current = context;
  const time = quickClock();
  for (const log of state.logs) log.change(context, time);
}

/**
 * @param {LabelSet} set
 * @param {[string, string]} label
 */
function withLabel(set, [key, given]) {
  const known = set.inner.get(key)?.get(given);
  if (known) return known;
  const values = state.values.get(key) ?? new Set();
  const value = values.size < MOST_VALUES || values.has(given) ? given : '(other)';
  state.values.set(key, values.add(value));
  if (set.labels[key] === value) return set;
  const byValue = set.inner.get(key) ?? new Map();
  const inner = byValue.get(value) ?? { labels: { ...set.labels, [key]: value }, inner: new Map() };
  set.inner.set(key, byValue.set(value, inner));
  return inner;
}

/**
 * @param {Context} context
 * @returns {LabelSet}
 */
function setOf(context) {
  if (context.set) return context.set;
  if (context.request?.contexts?.[0] === context) context.added = [['route', context.request.route().toWellFormed()]];
  return context.added.reduce(withLabel, context.outer ? setOf(context.outer) : state.empty);
}

/** @param {Context} context */
function settle(context) {
  const set = setOf(context);
  context.set = set;
  // A job that starts the next from within itself would otherwise keep all the earlier ones alive.
  context.outer = undefined;
  for (const log of state.logs) for (const [key] of context.added) log.count(set, key);
}

/** Hooks slow every promise down, so they run only from the first label to the end of the last recording. */
function startHook() {
  const { createHook, executionAsyncResource } = require('node:async_hooks');
  /** @type {(Context | undefined)[]} */
  const interrupted = [];
  // It is new each time, so that a timer left over from an earlier recording has no label in this one.
  const CREATED_IN = Symbol('cpuprof-native.context');
  state.hook = createHook({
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
 * @template T
 * @param {Record<string, string | number>} labels
 * @param {() => T} fn
 */
function runLabelled(labels, fn) {
  if (state.logs.length === 0) return fn();
  if (!state.hook) startHook();
  const outer = state.current;
  /** @type {[string, string][]} */
  const added = Object.entries(labels).map(([key, value]) => [key.toWellFormed(), String(value).toWellFormed()]);
  const context = { outer, added, set: undefined, request: outer?.request };
  if (context.request?.contexts) context.request.contexts.push(context);
  else settle(context);
  return runIn(context, fn);
}

/**
 * The context of an incoming request. Its route is asked for at the end, since a framework finds it only on the way.
 * @param {OpenRequest} request
 */
function openRequest(request) {
  if (!state.hook) startHook();
  // A connection can be read in a callback of its previous request.
  const outer = state.current?.request ? undefined : state.current;
  /** @type {Context} */
  const context = { outer, added: [], set: undefined, request };
  request.contexts = [context];
  state.requests.add(request);
  return context;
}

/** @param {OpenRequest} request */
function closeRequest(request) {
  for (const context of request.contexts ?? []) settle(context);
  request.contexts = undefined;
  state.requests.delete(request);
}

/** @param {number} interval Milliseconds between the recording's samples. */
function recordLabels(interval) {
  const log = labelLog(interval, setOf);
  state.logs.push(log);
  Object.defineProperty(process, RUN_LABELLED, { value: runLabelled, configurable: true });
  if (state.current) log.change(state.current, quickClock());
  return {
    take: log.take,
    /** Requests that are still open have done work too, so they count. */
    countOpenRequests() {
      for (const context of [...state.requests].flatMap(({ contexts = [] }) => contexts)) {
        const set = setOf(context);
        for (const [key] of context.added) log.count(set, key);
      }
    },
    stop() {
      state.logs = state.logs.filter((other) => other !== log);
      if (state.logs.length > 0) return;
      Reflect.deleteProperty(process, RUN_LABELLED);
      state.hook?.disable();
      Object.assign(state, { hook: undefined, current: undefined, values: new Map(), empty: emptySet() });
      state.requests.clear();
    },
  };
}

module.exports = { closeRequest, enter, openRequest, recordLabels, runIn, runLabelled };
