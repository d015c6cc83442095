// Next.js keeps what it knows of a request under a shared symbol, and assigns that again at each addition.

const { IncomingMessage } = require('node:http');
const { requestOf } = require('./request.js');

const META = Symbol.for('NextInternalRequestMeta');

/**
 * @param {unknown} req
 * @param {any} meta
 */
function noteRoute(req, meta) {
  const request = requestOf(req);
  if (!request) return;
  request.noteFramework();
  // With a status, Next renders its page for a 404 or an error, which is not the request's route.
  if (meta?.invokeStatus) return;
  const pattern = meta?.invokeOutput || meta?.match?.definition?.pathname;
  if (typeof pattern === 'string') request.pattern = pattern;
}

/** @type {import('../routes.js').Framework} */
const next = {
  isListener: (_, source) => source.includes('await handlersPromise') && source.includes('await requestHandler('),
  watch: (patches) => patches.onEverySet(IncomingMessage.prototype, META, noteRoute),
};

module.exports = { next };
