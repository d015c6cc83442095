// Hono keeps a request's route in private fields, so the app is found once for each server and asked again.

const { connect, post } = require('./inspector.js');
const { runIn } = require('./labels.js');
const { ownWork } = require('./own-work.js');
const { perThread } = require('./thread-state.js');

const HANDOVER = Symbol.for('cpuprof-native.handover');
const objectGroup = 'cpuprof-native hono';

/** @type {WeakMap<object, any>} The app of each server that has been looked at, or null. */
const apps = new WeakMap();

/**
 * Only the inspector can look into the closure of the request listener, which holds `app.fetch`.
 * @param {Function} listener
 */
function findApp(listener) {
  const session = perThread('closure session', connect);
  /** @type {(method: string, parameters: object) => any} */
  const ask = (method, parameters) => post(session, `Runtime.${method}`, { objectGroup, ...parameters });
  const members = (/** @type {any} */ { objectId }) => ask('getProperties', { objectId, ownProperties: true });
  /** @type {(fn: any) => any[]} */
  function variablesOf(fn) {
    const scopes = members(fn).internalProperties.find((/** @type {any} */ it) => it.name === '[[Scopes]]');
    const local = members(scopes.value).result.filter(
      (/** @type {any} */ it) => it.value?.objectId && it.value.description !== 'Global',
    );
    return local.flatMap((/** @type {any} */ scope) => members(scope.value).result);
  }
  /** @type {(remote: any) => any} */
  function objectOf({ objectId }) {
    const functionDeclaration = `function () { process[Symbol.for('${HANDOVER.description}')] = this; }`;
    ask('callFunctionOn', { objectId, functionDeclaration });
    return Reflect.get(process, HANDOVER);
  }

  Reflect.set(process, HANDOVER, listener);
  try {
    const remote = ask('evaluate', { expression: `process[Symbol.for('${HANDOVER.description}')]` }).result;
    const fetch = variablesOf(remote).find(({ name }) => name === 'fetchCallback').value;
    const near = variablesOf(fetch).map(({ value }) => value);
    const base = near.find((value) => /^class _?Hono\b|^class.*#dispatch/s.test(value?.description ?? ''));
    const app = near.find((value) => value?.className?.endsWith('Hono'));
    if (app) return objectOf(app);
    const prototype = members(base).result.find((/** @type {any} */ it) => it.name === 'prototype').value;
    const all = objectOf(ask('queryObjects', { prototypeObjectId: prototype.objectId }).objects);
    const own = objectOf(fetch);
    return all.find((/** @type {any} */ it) => it.fetch === own);
  } catch {
    // It is another library, or a version of Hono that is laid out differently. The path then stands for the route.
    return undefined;
  } finally {
    Reflect.deleteProperty(process, HANDOVER);
    ask('releaseObjectGroup', {});
  }
}

/**
 * @param {import('node:net').Server} server
 * @param {string} method
 * @param {string} path
 * @returns {string | undefined}
 */
function honoPattern(server, method, path) {
  if (!apps.has(server)) {
    const listener = server.listeners('request').find((it) => String(it).includes('fetchCallback'));
    apps.set(server, listener && runIn(undefined, () => ownWork(() => findApp(listener))));
  }
  const app = apps.get(server);
  if (!app) return undefined;
  try {
    const [matched] = app.router.match(method === 'HEAD' ? 'GET' : method, app.getPath({ url: `http://host${path}` }));
    const routes = matched.map((/** @type {any} */ [[, route]]) => route);
    // Middleware takes `next` as well.
    return routes.find((/** @type {any} */ route) => route.method !== 'ALL' || route.handler.length < 2)?.path;
  } catch {
    return undefined;
  }
}

module.exports = { honoPattern };
