// Gives each incoming HTTP request a context of its own, without a change to the server.

const { closeRequest, enter, openRequest, runIn } = require('./labels.js');
const { REQUEST, watchRoutes } = require('./routes.js');
const { perThread } = require('./thread-state.js');

/** @typedef {(this: any, event: string, ...args: any[]) => boolean} Emit */
/** @typedef {ReturnType<typeof watchRoutes>} Routes */

const CONTEXT = Symbol.for('cpuprof-native.context');
const REQUEST_START = 'http.server.request.start';

const state = perThread('requests', () => ({
  users: 0,
  routes: /** @type {Routes | undefined} */ (undefined),
  undo: /** @type {(() => void)[]} */ ([]),
}));

/**
 * Returns what undoes it.
 * @param {any} target
 * @param {(emit: Emit) => Emit} wrap
 */
function wrapEmit(target, wrap) {
  const own = Object.getOwnPropertyDescriptor(target, 'emit');
  const value = wrap(target.emit);
  Object.defineProperty(target, 'emit', { value, configurable: true, writable: true });
  return () => {
    // Whoever has wrapped it since still calls ours, which then only passes the event on.
    if (target.emit !== value) return;
    if (own) Object.defineProperty(target, 'emit', own);
    else delete target.emit;
  };
}

/**
 * Events of a message come from its connection, which serves other requests too.
 * @param {boolean} endsRequest Whether the message's `close` is the end of its request.
 * @returns {(emit: Emit) => Emit}
 */
const inOwnContext = (endsRequest) => (emit) =>
  function emitForRequest(...args) {
    const context = this[CONTEXT];
    if (!context || state.users === 0) return emit.apply(this, args);
    try {
      return runIn(context, emit, this, args);
    } finally {
      if (endsRequest && args[0] === 'close') {
        closeRequest(context.request);
        context.request.release();
      }
    }
  };

/**
 * @param {any} server
 * @param {any} req
 * @param {any} res
 * @param {Routes} routes
 */
function contextOf(server, req, res, routes) {
  // HTTP/2 has announced the same request as a stream. A `checkContinue` handler may announce it again.
  req[CONTEXT] ??= req.stream?.[CONTEXT] ?? openRequest(routes.requestTo(server, req.method, req.url));
  req[REQUEST] = req[CONTEXT].request;
  res[CONTEXT] = req[CONTEXT];
  return req[CONTEXT];
}

/**
 * Node tells of an HTTP/1 request here, whatever an APM has done to the server's `emit`. The context is left when the
 * parser's callback ends.
 * @param {any} message
 */
function onRequestStart({ server, request, response }) {
  if (state.routes) enter(contextOf(server, request, response, state.routes));
}

/**
 * For HTTP/2, which has no such channel, and for requests that the program announces itself.
 * @type {(emit: Emit) => Emit}
 */
const openingRequests = (emit) =>
  function emitForServer(...args) {
    const [event, first, second] = args;
    const { routes } = state;
    if (routes && event === 'stream' && second?.[':method']) {
      first[CONTEXT] = openRequest(routes.requestTo(this, second[':method'], second[':path'] ?? ''));
      wrapEmit(first, inOwnContext(true));
      return runIn(first[CONTEXT], emit, this, args);
    }
    const isRequest = (event === 'request' || event === 'checkContinue') && typeof first?.url === 'string' && second;
    return routes && isRequest
      ? runIn(contextOf(this, first, second, routes), emit, this, args)
      : emit.apply(this, args);
  };

/** Returns what stops it. Every kind of HTTP server is a `net.Server`. */
function labelRequests() {
  if (state.users++ === 0) {
    const { subscribe, unsubscribe } = require('node:diagnostics_channel');
    const { IncomingMessage, ServerResponse } = require('node:http');
    state.routes = watchRoutes();
    subscribe(REQUEST_START, onRequestStart);
    state.undo = [
      wrapEmit(require('node:net').Server.prototype, openingRequests),
      wrapEmit(IncomingMessage.prototype, inOwnContext(false)),
      wrapEmit(ServerResponse.prototype, inOwnContext(true)),
      () => unsubscribe(REQUEST_START, onRequestStart),
      state.routes.stop,
    ];
  }
  return () => {
    if (--state.users > 0) return;
    state.routes = undefined;
    for (const undo of state.undo.splice(0)) undo();
  };
}

module.exports = { labelRequests };
