// The route of a request: its framework's own pattern, or else its path with the ids folded.
// This runs in the program, since a raw URL may hold secrets and must never be stored.

const { honoPattern } = require('./hono.js');

/** On a request of Node's: its IncomingRequest. */
const REQUEST = Symbol.for('cpuprof-native.request');

/** A number or a date, three digits anywhere, a long token with a digit, a hash, or an e-mail address. */
const ID = /^[\d.,:-]*\d$|(?:\d\D*){3}|^(?=.*\d)(?:[\w=+%-]{16,}|[\da-f]{6,})$|.(?:@|%40)/i;
const LONGEST_PATH = 200;

/** @param {string} url */
function pathOf(url) {
  const end = url.search(/[?#;]/);
  const path = end < 0 ? url : url.slice(0, end);
  return path.startsWith('/') ? path : path.replace(/^\w+:\/\/[^/]*\/?/, '/');
}

/** Only a segment with one of these characters can be an id. */
const MAY_BE_ID = /[^/\d@]*[\d@][^/]*/g;
const NUMBERS = /\/\d+(?=\/|$)/g;

/** @param {string} path */
function folded(path) {
  const short = path.slice(0, LONGEST_PATH).replace(NUMBERS, '/:id');
  return /[\d@]/.test(short) ? short.replace(MAY_BE_ID, (segment) => (ID.test(segment) ? ':id' : segment)) : short;
}

class IncomingRequest {
  /** @type {string | undefined} */
  pattern;
  /** @type {Map<string, string> | undefined} The pattern of each path at which Express has mounted a router. */
  mounts;
  /** @type {import('./labels.js').Context[] | undefined} */
  contexts;

  /**
   * @param {import('node:net').Server} server
   * @param {string} method
   * @param {string} url
   */
  constructor(server, method, url) {
    this.server = server;
    this.method = method;
    this.url = url;
  }

  route() {
    const path = this.pattern === undefined ? pathOf(this.url) : '';
    return `${this.method} ${this.pattern ?? honoPattern(this.server, this.method, path) ?? folded(path)}`;
  }

  /** Timers and promises can hold its context for long. */
  release() {
    this.url = '';
    this.mounts = undefined;
  }
}

/**
 * Tells of every assignment to a property of the objects that inherit from `prototype`. Returns what stops it.
 * @param {object} prototype
 * @param {string} name
 * @param {(owner: any, value: any) => void} onSet It is called before the value changes.
 */
function watchProperty(prototype, name, onSet) {
  if (name in prototype) return () => {};
  const stored = Symbol(name);
  /** @type {PropertyDescriptor & ThisType<any>} */
  const own = {
    configurable: true,
    enumerable: true,
    get() {
      return this[stored];
    },
    set(value) {
      onSet(this, value);
      this[stored] = value;
    },
  };
  Object.defineProperty(prototype, name, {
    configurable: true,
    set(value) {
      Object.defineProperty(this, name, own)[name] = value;
    },
  });
  return () => void Reflect.deleteProperty(prototype, name);
}

/**
 * Express keeps no pattern for a mount. But it has just set `params` to what the mount matched.
 * @param {any} req
 * @param {unknown} baseUrl
 */
function noteMount(req, baseUrl) {
  /** @type {IncomingRequest | undefined} */
  const request = req[REQUEST];
  const outer = req.baseUrl ?? '';
  if (!request || typeof baseUrl !== 'string' || baseUrl.length <= outer.length) return;
  request.mounts ??= new Map();
  const outerPattern = request.mounts.get(outer) ?? outer;
  let [rest, pattern] = [baseUrl.slice(outer.length), ''];
  for (const [name, value] of Object.entries(req.params ?? {}).reverse()) {
    if (value === undefined || outerPattern.split('/').includes(`:${name}`)) continue;
    const spellings = [[value].flat().map(encodeURIComponent).join('/'), [value].flat().join('/')];
    const found = spellings.find((text) => text && rest.includes(text));
    if (!found) continue;
    const at = rest.lastIndexOf(found);
    [rest, pattern] = [rest.slice(0, at), `:${name}${rest.slice(at + found.length)}${pattern}`];
  }
  request.mounts.set(baseUrl, outerPattern + rest + pattern);
}

/**
 * @param {any} req
 * @param {any} route
 */
function noteExpressRoute(req, route) {
  if (!req[REQUEST] || route?.path === undefined) return;
  const mount = req[REQUEST].mounts?.get(req.baseUrl) ?? '';
  req[REQUEST].pattern = mount && route.path === '/' ? mount : `${mount}${route.path}`;
}

/**
 * @param {any} req
 * @param {unknown} pattern
 */
function notePattern(req, pattern) {
  if (req?.[REQUEST] && pattern) req[REQUEST].pattern = String(pattern);
}

/** No module is patched, so bundled frameworks are seen too. Returns what undoes each step. */
function watchFrameworks() {
  const { subscribe, unsubscribe } = require('node:diagnostics_channel');
  const { prototype } = require('node:http').IncomingMessage;
  const FASTIFY = 'tracing:fastify.request.handler:start';
  const onFastifyRoute = (/** @type {any} */ { request, route }) => notePattern(request?.raw, route?.url);
  subscribe(FASTIFY, onFastifyRoute);
  return [
    () => void unsubscribe(FASTIFY, onFastifyRoute),
    watchProperty(prototype, 'baseUrl', noteMount),
    watchProperty(prototype, 'route', noteExpressRoute),
    // Koa's router writes this to a context, which inherits from nothing else that can be reached.
    watchProperty(Object.prototype, '_matchedRoute', (context, path) => notePattern(context.req, path)),
  ];
}

module.exports = { IncomingRequest, REQUEST, watchFrameworks };
