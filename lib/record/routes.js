// The route of a request: its framework's own pattern, or on a server without one its path with the ids folded.
// This runs in the program, since a raw URL may hold secrets and must never be stored.

const { METHODS } = require('node:http');
const { runIn } = require('./labels.js');
const { ownWork } = require('./own-work.js');
const { functionsBehind } = require('./routes/closures.js');
const { express } = require('./routes/express.js');
const { fastify } = require('./routes/fastify.js');
const { hono } = require('./routes/hono.js');
const { koa } = require('./routes/koa.js');
const { REQUEST, startPatches } = require('./routes/patches.js');
const { foldedPath } = require('./routes/plain-path.js');

/**
 * @import { Patches } from './routes/patches.js'
 *
 * @typedef {object} Site What is known of one server.
 * @property {boolean} hasFramework
 * @property {((method: string, url: string) => string | undefined)[]} routers Those that are asked after the request.
 *
 * @typedef {object} Framework
 * @property {(fn: Function, source: string) => boolean} isListener Whether this is where it takes requests from Node.
 * @property {(patches: Patches) => void} [watch] What needs no server.
 * @property {(listener: Function, patches: Patches, site: Site) => void} [adopt] Called at a server's first request.
 */

const FRAMEWORKS = [express, fastify, hono, koa];
/** HTTP/2 takes any word for a method. */
const KNOWN_METHODS = new Set(METHODS);

class IncomingRequest {
  /** @type {string | undefined} */
  pattern;
  /** @type {import('./routes/express.js').Trail | undefined} */
  trail;
  /** @type {import('./labels.js').Context[] | undefined} */
  contexts;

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

  route() {
    const { site, method, url } = this;
    let { pattern } = this;
    for (const ask of site.routers) pattern ??= ask(method, url);
    pattern ??= site.hasFramework ? '(no route)' : foldedPath(url);
    return `${KNOWN_METHODS.has(method) ? method : '(other)'} ${pattern}`;
  }

  /** Timers and promises can hold its context for long. */
  release() {
    this.url = '';
    this.trail = undefined;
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
  return site;
}

/** Frameworks are known by their shape and not by their files, so bundled ones are seen too. */
function watchRoutes() {
  const patches = startPatches();
  /** @type {WeakMap<object, Site>} */
  const sites = new WeakMap();
  for (const framework of FRAMEWORKS) framework.watch?.(patches);
  return {
    /**
     * Call it before the server's listeners.
     * @param {import('node:net').Server} server
     * @param {string} method
     * @param {string} url
     */
    requestTo(server, method, url) {
      const site = sites.get(server) ?? runIn(undefined, () => ownWork(() => examine(server, patches)));
      sites.set(server, site);
      return new IncomingRequest(site, method, url);
    },
    stop: patches.undo,
  };
}

module.exports = { IncomingRequest, REQUEST, watchRoutes };
