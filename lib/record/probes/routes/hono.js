// Hono keeps a request's route in private fields, so the app is found once for each server and asked again.

const { perThread } = require('../../thread-state.js');
const { functionsBehind, instancesOf, memberOf, sourceOf, valuesNamedIn, variablesOf } = require('./closures.js');

/** @typedef {{ method: string, path: string, handler: any }} Route */

/** @type {WeakMap<Function, unknown>} By their `fetch`, so that a later recording does not walk the heap again. */
const apps = perThread('hono apps', () => new WeakMap());

/** @param {unknown} value */
const isApp = (value) => Array.isArray(memberOf(value, 'routes')) && typeof memberOf(value, 'getPath') === 'function';

/** @type {(fn: Function, source: string) => boolean} */
const isFetch = (_, source) => source.length < 300 && /this\b.*\[1\],\s*[\w$]+\[0\],\s*[\w$]+\.method\b/s.test(source);

/**
 * An arrow's `this` is hidden even from the inspector, so the app is looked for by its `fetch`.
 * @param {Function} fetch
 * @param {Function} caller
 */
function appOf(fetch, caller) {
  const isOwner = (/** @type {unknown} */ value) => isApp(value) && memberOf(value, 'fetch') === fetch;
  const named = [...valuesNamedIn(caller)].find(isOwner);
  if (named) return named;
  const [, base] = variablesOf(fetch).find(([, value]) => memberOf(memberOf(value, 'prototype'), 'basePath')) ?? [];
  return instancesOf(base.prototype).find(isOwner);
}

/** @param {Route} route Middleware takes `next` as well. The handlers of a sub-app with `onError` are wrapped. */
function isHandler({ handler }) {
  let inner = handler;
  while (inner.__COMPOSED_HANDLER) inner = inner.__COMPOSED_HANDLER;
  return inner.length < 2;
}

/** @param {Route} route */
const isExact = ({ path }) => !path.endsWith('*');

/**
 * @param {any} app
 * @param {string} method
 * @param {string} target
 */
function patternOf(app, method, target) {
  try {
    const url = new URL(target.startsWith('/') ? `http://host${target}` : target).href;
    const [matched] = app.router.match(method === 'HEAD' ? 'GET' : method, app.getPath({ url }));
    /** @type {Route[]} */
    const routes = matched.map((/** @type {any} */ [[, route]]) => route);
    const handler = routes.find(isHandler);
    if (handler && isExact(handler)) return handler.path;
    // A handler may take `next` too. It is then told from middleware by having one method and a whole path.
    const before = handler ? routes.slice(0, routes.indexOf(handler)) : routes;
    return (before.find((route) => route.method !== 'ALL' && isExact(route)) ?? handler)?.path;
  } catch {
    // Hono refuses such a URL as well.
    return undefined;
  }
}

/** @type {import('../routes.js').Framework} */
const hono = {
  isListener: (_, source) => /\{\s*incoming(?::\s*[\w$]+)?,\s*outgoing(?::\s*[\w$]+)?\s*\}\s*\)/.test(source),
  adopt(listener, _, site) {
    const name = /([\w$]+)\([\w$]+,\s*\{\s*incoming\b/.exec(sourceOf(listener))?.[1];
    const [, callback] = variablesOf(listener).find(([it]) => it === name) ?? [];
    for (const [fetch] of functionsBehind([callback], isFetch)) {
      const app = apps.get(fetch) ?? appOf(fetch, callback);
      apps.set(fetch, app);
      if (app) site.routers.push((method, url) => patternOf(app, method, url));
    }
  },
};

module.exports = { hono };
