// Gives each incoming HTTP request a context of its own, without a change to the server.

const { closeRequest, openRequest, runIn } = require('./labels.js');
const { IncomingRequest, REQUEST, watchFrameworks } = require('./routes.js');
const { perThread } = require('./thread-state.js');

/** @typedef {(this: any, event: string, ...args: any[]) => boolean} Emit */

const CONTEXT = Symbol.for('cpuprof-native.context');

const state = perThread('requests', () => ({ users: 0, undo: /** @type {(() => void)[]} */ ([]) }));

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

/** @type {(emit: Emit) => Emit} */
const openingRequests = (emit) =>
  function emitForServer(...args) {
    const [event, first, second] = args;
    if (state.users === 0) return emit.apply(this, args);
    if (event === 'stream' && second?.[':method']) {
      first[CONTEXT] = openRequest(new IncomingRequest(this, second[':method'], second[':path'] ?? ''));
      wrapEmit(first, inOwnContext(true));
    } else if ((event === 'request' || event === 'checkContinue') && typeof first?.url === 'string' && second) {
      // HTTP/2 has announced the same request as a stream. A `checkContinue` handler may announce it again.
      first[CONTEXT] ??= first.stream?.[CONTEXT] ?? openRequest(new IncomingRequest(this, first.method, first.url));
      first[REQUEST] = first[CONTEXT].request;
      second[CONTEXT] = first[CONTEXT];
    } else {
      return emit.apply(this, args);
    }
    return runIn(first[CONTEXT], emit, this, args);
  };

/** Returns what stops it. Every kind of HTTP server is a `net.Server`. */
function labelRequests() {
  if (state.users++ === 0) {
    const { IncomingMessage, ServerResponse } = require('node:http');
    state.undo = [
      wrapEmit(require('node:net').Server.prototype, openingRequests),
      wrapEmit(IncomingMessage.prototype, inOwnContext(false)),
      wrapEmit(ServerResponse.prototype, inOwnContext(true)),
      ...watchFrameworks(),
    ];
  }
  return () => {
    if (--state.users === 0) for (const undo of state.undo.splice(0)) undo();
  };
}

module.exports = { labelRequests };
