// Fastify makes a request of its own as soon as it has chosen the route, before any hook or validation.

const { memberOf, variablesOf } = require('./closures.js');
const { requestOf } = require('./request.js');

/** @param {unknown} prototype */
const isOfRequests = (prototype) =>
  Object(prototype) === prototype &&
  ['routeOptions', 'is404'].every((name) => Object.hasOwn(/** @type {object} */ (prototype), name));

/** @type {WeakMap<object, symbol | undefined>} Where requests keep their route. `routeOptions` is built at each read. */
const contextKeys = new WeakMap();

/**
 * @param {any} own Fastify's request.
 * @param {unknown} raw Node's.
 */
function noteRoute(own, raw) {
  const request = requestOf(raw);
  if (!request) return;
  request.noteFramework();
  const prototype = Object.getPrototypeOf(own);
  const key =
    contextKeys.get(prototype) ?? Object.getOwnPropertySymbols(own).find((it) => it.description === 'fastify.context');
  contextKeys.set(prototype, key);
  const context = key && own[key];
  if (context && !own.is404) request.pattern = context.config?.url;
}

/**
 * @param {object} prototype
 * @param {import('../patches.js').Patches} patches
 */
const watchRequests = (prototype, patches) => patches.onFirstSet(prototype, 'raw', noteRoute);

/** @type {import('../routes.js').Framework} */
const fastify = {
  isListener: (_, source) => source.includes('.routing(') && source.includes('.isAsyncConstraint('),
  adopt(listener, patches) {
    const prototypes = variablesOf(listener).map(([, value]) => memberOf(value, 'prototype'));
    watchRequests(prototypes.find(isOfRequests), patches);
  },
  // An app that cannot be found from its server shows itself when a request first reaches a handler.
  watch: (patches) =>
    patches.subscribe('tracing:fastify.request.handler:start', ({ request }) => {
      if (requestOf(request?.raw)?.pattern !== undefined || !request) return;
      noteRoute(request, request.raw);
      let prototype = request;
      while (prototype && !isOfRequests(prototype)) prototype = Object.getPrototypeOf(prototype);
      if (prototype) watchRequests(prototype, patches);
    }),
};

module.exports = { fastify };
