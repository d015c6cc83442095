// Gives each incoming HTTP request a context of its own, without a change to the server.

const { closeRequest, enter, openRequest, runIn } = require('./labels.js');
const { sharedProbe } = require('./patches.js');
const { REQUEST } = require('./routes/request.js');
const { watchRoutes } = require('./routes.js');

/** @typedef {(this: any, event: string, ...args: any[]) => boolean} Emit */

const CONTEXT = Symbol.for('cpuprof-native.context');

/**
 * Events of a message come from its connection, which serves other requests too.
 * @param {boolean} endsRequest Whether the message's `close` is the end of its request.
 * @returns {(emit: Emit) => Emit}
 */
const inOwnContext = (endsRequest) => (emit) =>
  function emitForRequest(...args) {
    const context = this[CONTEXT];
    if (!context) return emit.apply(this, args);
    try {
      return runIn(context, emit, this, args);
    } finally {
      if (endsRequest && args[0] === 'close') {
        closeRequest(context.request);
        context.request.release();
      }
    }
  };

const labelRequests = sharedProbe('requests', (patches) => {
  const requestTo = watchRoutes(patches);

  /** @type {(server: any, req: any, res: any) => import('./labels.js').Context} */
  function contextOf(server, req, res) {
    // HTTP/2 has announced the same request as a stream. A `checkContinue` handler may announce it again.
    req[CONTEXT] ??= req.stream?.[CONTEXT] ?? openRequest(requestTo(server, req.method, req.url));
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
        first[CONTEXT] = openRequest(requestTo(this, second[':method'], second[':path'] ?? ''));
        const value = inOwnContext(true)(first.emit);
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
  patches.wrap(IncomingMessage.prototype, 'emit', inOwnContext(false));
  patches.wrap(ServerResponse.prototype, 'emit', inOwnContext(true));
});

module.exports = { labelRequests };
