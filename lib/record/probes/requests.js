// Gives each incoming HTTP request a context of its own, without a change to the server.

const { watchAwaited } = require('./awaited.js');
const { closeRequest, enter, openRequest, runIn } = require('./labels.js');
const { sharedProbe } = require('./patches.js');
const { watchPool } = require('./pool.js');
const { REQUEST } = require('./routes/request.js');
const { watchRoutes } = require('./routes.js');

/** @typedef {(this: any, event: string, ...args: any[]) => boolean} Emit */

const CONTEXT = Symbol.for('cpuprof-native.context');

/**
 * Events of a message come from its connection, which serves other requests too.
 * @param {(request: any) => void} [end] Where the message's `close` is the end of its request.
 * @returns {(emit: Emit) => Emit}
 */
const inOwnContext = (end) => (emit) =>
  function emitForRequest(...args) {
    const context = this[CONTEXT];
    if (!context) return emit.apply(this, args);
    try {
      return runIn(context, emit, this, args);
    } finally {
      if (end && args[0] === 'close') end(context.request);
    }
  };

const labelRequests = sharedProbe('requests', (patches) => {
  const requestTo = watchRoutes(patches);
  const awaited = watchAwaited(patches, watchPool(patches));

  /** @type {(server: any, method: string, url: string) => import('./labels.js').Context} */
  function open(server, method, url) {
    const request = requestTo(server, method, url);
    const context = openRequest(request);
    awaited.onOpen(request);
    return context;
  }

  /** @param {import('./routes.js').IncomingRequest} request */
  function end(request) {
    awaited.onClose(request);
    closeRequest(request);
    request.release();
  }

  /** @type {(server: any, req: any, res: any) => import('./labels.js').Context} */
  function contextOf(server, req, res) {
    // HTTP/2 has announced the same request as a stream. A `checkContinue` handler may announce it again.
    req[CONTEXT] ??= req.stream?.[CONTEXT] ?? open(server, req.method, req.url);
    req[REQUEST] = req[CONTEXT].request;
    res[CONTEXT] = req[CONTEXT];
    return req[CONTEXT];
  }

  /**
   * For HTTP/2, which has no channel, and for requests that the program announces itself.
   * @type {(emit: Emit) => Emit}
   */
  const openingRequests = (emit) =>
    function emitForServer(...args) {
      const [event, first, second] = args;
      if (patches.isOn() && event === 'stream' && second?.[':method']) {
        first[CONTEXT] = open(this, second[':method'], second[':path'] ?? '');
        const value = inOwnContext(end)(first.emit);
        Object.defineProperty(first, 'emit', { value, configurable: true, writable: true });
        return runIn(first[CONTEXT], emit, this, args);
      }
      const isRequest = (event === 'request' || event === 'checkContinue') && typeof first?.url === 'string' && second;
      return patches.isOn() && isRequest
        ? runIn(contextOf(this, first, second), emit, this, args)
        : emit.apply(this, args);
    };

  const { IncomingMessage, ServerResponse } = require('node:http');
  // Node tells of an HTTP/1 request here, whatever an APM has done to the server's `emit`. The context is left when the
  // parser's callback ends.
  patches.subscribe('http.server.request.start', ({ server, request, response }) =>
    enter(contextOf(server, request, response)),
  );
  // Every kind of HTTP server is a `net.Server`.
  patches.wrap(require('node:net').Server.prototype, 'emit', openingRequests);
  patches.wrap(IncomingMessage.prototype, 'emit', inOwnContext());
  patches.wrap(ServerResponse.prototype, 'emit', inOwnContext(end));
});

module.exports = { labelRequests };
