// Koa's router writes the route to the request's context. All contexts inherit from one object in Koa's module.

const { ServerResponse } = require('node:http');
const { memberOf, variablesOf } = require('./closures.js');
const { requestOf } = require('./request.js');

/** @param {unknown} value */
const isOfContexts = (value) =>
  ['onerror', 'throw', 'toJSON'].every((name) => typeof memberOf(value, name) === 'function');

/**
 * koa-mount takes its prefix off the path, and names only the innermost.
 * @param {any} context
 */
function prefixOf({ mountPath, originalUrl, path }) {
  if (typeof mountPath !== 'string') return '';
  const [whole, prefix] = [originalUrl.split('?', 1)[0], mountPath.replace(/\/$/, '')];
  const rest = path.replace(/^\/?/, '/');
  const at = [prefix + rest, ...(rest === '/' ? [prefix] : [])].find((end) => whole.endsWith(end));
  if (at === undefined || whole === path) return '';
  return whole === at ? prefix : `/*${prefix}`;
}

/**
 * @param {any} context
 * @param {unknown} path
 */
function noteRoute(context, path) {
  const request = requestOf(context.req);
  // The router writes the paths of its middleware there too.
  const isRoute = context.matched?.some((/** @type {any} */ it) => it.path === path && it.methods.length > 0) ?? true;
  if (!request || !path || !isRoute) return;
  const prefix = prefixOf(context);
  request.pattern = prefix && path === '/' ? prefix : prefix + String(path);
}

/** @type {import('../routes.js').Framework} */
const koa = {
  isListener: (_, source) => source.includes('this.createContext(') && source.includes('this.handleRequest('),
  adopt(listener, patches) {
    const [, prototype] = variablesOf(listener).find(([, value]) => isOfContexts(value)) ?? [];
    patches.onEverySet(prototype, '_matchedRoute', noteRoute);
  },
  // An app that cannot be found from its server is known by how it begins: it sets 404, and waits for the end.
  watch: (patches) =>
    patches.onFirstSet(ServerResponse.prototype, '__onFinished', (res) => {
      const request = requestOf(res.req);
      if (request && res.statusCode === 404) request.noteFramework();
    }),
};

module.exports = { koa };
