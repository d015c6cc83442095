// An inspector's HTTP side, which lists what can be attached to.

const { once } = require('node:events');
const { json } = require('node:stream/consumers');
const { messageOf } = require('../errors.js');
const { attachError } = require('./error.js');
const { publicUrl } = require('./script-urls.js');

const ANSWERS_WITHIN_MS = 4000;

/**
 * Inspectors refuse any name but localhost, such as that of a container. A proxy that ends TLS needs the real one.
 * @param {URL} url
 */
const headersFor = (url) => (url.protocol === 'wss:' ? {} : { host: `localhost:${url.port || 80}` });

/**
 * @param {URL} url The WebSocket's.
 * @param {string} path
 * @returns {Promise<import('node:http').IncomingMessage>}
 */
async function get(url, path) {
  const client = url.protocol === 'wss:' ? require('node:https') : require('node:http');
  const options = { headers: headersFor(url), agent: false, signal: AbortSignal.timeout(ANSWERS_WITHIN_MS) };
  const request = client.get(new URL(path, url.href.replace(/^ws/, 'http')), options).on('error', () => {});
  return (await once(request, 'response'))[0];
}

/**
 * Node answers this from a thread of its own, even while its program is blocked.
 * @param {URL} url
 */
const isReachable = (url) =>
  get(url, '/json/version').then(
    (response) => Boolean(response.destroy()),
    () => false,
  );

/**
 * @param {string} address As `host:port`.
 * @returns {Promise<URL>} It has that address, whichever one the inspector believes it has.
 */
async function socketUrlAt(address) {
  const base = new URL(`ws://${address}`);
  const response = await get(base, '/json/list').catch((error) => {
    const why = error.name === 'AbortError' ? 'no answer' : (error.code ?? messageOf(error));
    throw attachError(
      `cannot reach an inspector at ${address} (${why}): start the target with --inspect, and check that the port is forwarded`,
      error,
    );
  });
  const list = await json(response).catch(() => undefined);
  const all = (Array.isArray(list) ? list : []).filter((it) => URL.canParse(it?.webSocketDebuggerUrl));
  const programs = all.filter(({ type }) => type === 'node' || type === 'page');
  const found = programs.length > 0 ? programs : all;
  const urls = found.map((it) => new URL(`${base.origin}${new URL(it.webSocketDebuggerUrl).pathname}`));
  if (urls.length === 1) return urls[0];
  if (urls.length === 0) {
    throw attachError(
      `the port ${address} is taken by something that is no inspector, or by one that keeps its URL to itself: ` +
        'name the port of --inspect, or under --inspect-publish-uid=stderr the ws:// URL that it printed',
    );
  }
  const choices = urls.map((url, index) => `${url} (${publicUrl(String(found[index].url))})`);
  throw attachError(`${address} has ${urls.length} targets; name one of ${choices.join(', ')}`);
}

/**
 * The rest of a WebSocket's URL is the key to the inspector, so only its address is stored or printed.
 * @param {number | string} target
 */
const nameOfTarget = (target) => (/^wss?:\/\//.test(String(target)) ? new URL(target.toString()).host : String(target));

module.exports = { ANSWERS_WITHIN_MS, headersFor, isReachable, nameOfTarget, socketUrlAt };
