// The route of a request: its framework's own pattern, or on a server without one its path with the ids folded.
// This runs in the program, since a raw URL may hold secrets and must never be stored.

const { IncomingMessage, METHODS } = require('node:http');
const { runIn, updateRoute } = require('./labels.js');
const { ownWork } = require('../notes.js');
const { functionsBehind } = require('./routes/closures.js');
const { express } = require('./routes/express.js');
const { fastify } = require('./routes/fastify.js');
const { hapi } = require('./routes/hapi.js');
const { hono } = require('./routes/hono.js');
const { koa } = require('./routes/koa.js');
const { next } = require('./routes/next.js');
const { pathFolder } = require('./routes/plain-path.js');
const { requestOf } = require('./routes/request.js');
const { restify } = require('./routes/restify.js');

/**
 * @import { Patches } from './patches.js'
 *
 * @typedef {object} Site What is known of one server.
 * @property {boolean} hasFramework
 * @property {ReturnType<typeof pathFolder>} [fold] Where no framework was found.
 * @property {((method: string, url: string) => string | undefined)[]} routers Those that are asked after the request.
 *
 * @typedef {object} Framework
 * @property {(fn: Function, source: string) => boolean} isListener Whether this is where it takes requests from Node.
 * @property {(patches: Patches) => void} [watch] What needs no server.
 * @property {(listener: Function, patches: Patches, site: Site) => void} [adopt] Called at a server's first request.
 */

const FRAMEWORKS = [express, fastify, hapi, hono, koa, next, restify];
/** HTTP/2 takes any word for a method. */
const KNOWN_METHODS = new Set(METHODS);

const MOST_NAMES = 2048;
/** @type {Map<string, Record<string, string>>} By pattern and method. A string that is built anew must be hashed anew. */
const names = new Map();

/**
 * @param {string} method
 * @param {string} pattern
 */
function routeName(method, pattern) {
  let ofPattern = names.get(pattern);
  if (!ofPattern) {
    if (names.size === MOST_NAMES) names.clear();
    ofPattern = {};
    names.set(pattern, ofPattern);
  }
  ofPattern[method] ??= `${method} ${pattern}`;
  return ofPattern[method];
}

class IncomingRequest {
  /** @type {string | undefined} */
  #pattern;
  /** @type {import('./routes/express.js').Trail | undefined} */
  trail;
  /** @type {import('./labels.js').Context[] | undefined} */
  contexts;
  turn = 0;
  /** @type {string | undefined} */
  #route;
  #isPath = false;
  /** @type {unknown[] | undefined} */
  #params;

  /**
   * @param {Site} site
   * @param {string} method
   * @param {string} url
   */
  constructor(site, method, url) {
    this.site = site;
    this.method = method;
    this.url = url;
  }

  get pattern() {
    return this.#pattern;
  }

  /** The recorder learns of it at once, since the handler may never return. */
  set pattern(pattern) {
    if (pattern === this.#pattern) return;
    this.#pattern = pattern;
    this.#route = undefined;
    updateRoute(this);
  }

  /** For a framework that shows itself only now. The path that has stood for the route so far must go. */
  noteFramework() {
    this.site.hasFramework = true;
    if (!this.#isPath) return;
    this.#isPath = false;
    this.#route = undefined;
    updateRoute(this);
  }

  /** @param {unknown} params Where a router that we do not know puts what it takes from the path, now or later. */
  noteParams(params) {
    if (!this.#isPath) return;
    this.#params = [...(this.#params ?? []), params];
    updateRoute(this);
  }

  route() {
    const { site, method, url } = this;
    if (this.#route !== undefined && site.routers.length === 0 && !this.#params) return this.#route;
    let { pattern } = this;
    for (const ask of site.routers) pattern ??= ask(method, url);
    this.#isPath = pattern === undefined && !site.hasFramework;
    pattern ??= site.hasFramework || !site.fold ? '(no route)' : site.fold(url, this.#params);
    this.#route = routeName(KNOWN_METHODS.has(method) ? method : '(other)', pattern);
    return this.#route;
  }

  /** Timers and promises can hold its context for long. */
  release() {
    this.url = '';
    this.trail = undefined;
    this.#params = undefined;
  }
}

/**
 * @param {import('node:net').Server} server
 * @param {Patches} patches
 */
function examine(server, patches) {
  /** @type {Site} */
  const site = { hasFramework: false, routers: [] };
  const frameworkOf = (/** @type {Function} */ fn, /** @type {string} */ source) =>
    FRAMEWORKS.find((it) => it.isListener(fn, source));
  for (const [listener, framework] of functionsBehind(server.listeners('request'), frameworkOf)) {
    site.hasFramework = true;
    try {
      framework.adopt?.(listener, patches, site);
    } catch {
      // This version is laid out differently, so its requests have no route.
    }
  }
  if (site.hasFramework) return site;
  site.fold = pathFolder([...server.listeners('request'), ...server.listeners('stream')]);
  patches.onEverySet(IncomingMessage.prototype, 'params', (req, params) => requestOf(req)?.noteParams(params));
  return site;
}

/**
 * Frameworks are known by their shape and not by their files, so bundled ones are seen too.
 * @param {Patches} patches
 * @returns {(server: import('node:net').Server, method: string, url: string) => IncomingRequest} Call it before the
 *   server's listeners.
 */
function watchRoutes(patches) {
  /** @type {WeakMap<object, Site>} */
  const sites = new WeakMap();
  for (const framework of FRAMEWORKS) framework.watch?.(patches);
  return (server, method, url) => {
    let site = sites.get(server);
    if (!site) {
      site = runIn(undefined, () => ownWork(() => examine(server, patches)));
      sites.set(server, site);
    }
    return new IncomingRequest(site, method, url);
  };
}

module.exports = { IncomingRequest, watchRoutes };
