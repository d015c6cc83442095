// Follows a request through Express's layers. A route knows its own path, and each layer on the way adds its mount.

const { IncomingMessage, ServerResponse } = require('node:http');
const { memberOf } = require('./closures.js');
const { mountOf, spelled } = require('./express-paths.js');
const { requestOf } = require('./request.js');
const { isRouteOfRestify } = require('./restify.js');

/**
 * @typedef {{ layer: object, outer: Mount | undefined, baseUrl: string }} Mount
 *
 * @typedef {object} Trail
 * @property {Mount | undefined} last The middleware that was entered last.
 * @property {Map<Function, Mount | undefined>} routers Where each router is mounted, by the `next` of its pass.
 */

/**
 * A router that is new to the request was called by the middleware that was entered last.
 * @param {import('../routes.js').IncomingRequest} request
 * @param {Function} next
 */
function mountOfRouter(request, next) {
  request.trail ??= { last: undefined, routers: new Map() };
  const { routers, last } = request.trail;
  if (!routers.has(next)) routers.set(next, last);
  return routers.get(next);
}

/**
 * @param {Mount | undefined} mount
 * @returns {string}
 */
const prefixOf = (mount) => (mount ? prefixOf(mount.outer) + mountOf(mount.layer) : '');

/**
 * @param {any} req
 * @param {any} route
 */
function noteRoute(req, route) {
  const request = requestOf(req);
  if (request && isRouteOfRestify(route)) request.pattern = spelled(route.path);
  if (!request || typeof req.next !== 'function' || route?.path === undefined) return;
  const mount = mountOfRouter(request, req.next);
  // The layers of a router that we have not met have taken more of the path.
  const unseen = (req.baseUrl ?? '').length > (mount?.baseUrl.length ?? 0) ? '/*' : '';
  const prefix = prefixOf(mount) + unseen;
  request.pattern = prefix && route.path === '/' ? prefix : prefix + spelled(route.path);
}

/** @param {import('../patches.js').Patches} patches */
function watch(patches) {
  const known = new WeakSet();

  /** @param {any} router A program may hold several copies of Express, each with layers of its own. */
  function watchLayersOf(router) {
    const layer = router?.stack?.[0];
    if (typeof layer?.match !== 'function') return;
    const prototype = Object.getPrototypeOf(layer);
    if (known.has(prototype)) return;
    known.add(prototype);
    for (const name of ['handleRequest', 'handle_request']) patches.onCall(prototype, name, enter);
  }

  /** @type {(layer: any, args: any[]) => void} */
  function enter(layer, [req, , next]) {
    const request = requestOf(req);
    // The handlers of one route are layers too, with a `next` that is no router's.
    if (!request || next !== req.next) return;
    const outer = mountOfRouter(request, next);
    if (request.trail) request.trail.last = layer.route ? outer : { layer, outer, baseUrl: req.baseUrl ?? '' };
    watchLayersOf(layer.handle);
  }

  patches.onEverySet(IncomingMessage.prototype, 'route', noteRoute);
  // Every router sets it first, also one that is used without Express.
  patches.onFirstSet(IncomingMessage.prototype, 'baseUrl', (req) => requestOf(req)?.noteFramework());
  // An app sets it as soon as it has made the response its own. In Express 4, `router` throws.
  patches.onEverySet(ServerResponse.prototype, 'locals', ({ app }) => {
    if (typeof app === 'function') watchLayersOf(app.lazyrouter ? app._router : app.router);
  });
}

/** @type {import('../routes.js').Framework} */
const express = {
  isListener: (fn) => ['handle', 'use', 'route'].every((name) => typeof memberOf(fn, name) === 'function'),
  watch,
};

module.exports = { express };
