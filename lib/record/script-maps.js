// The source maps that exist only in this thread's memory, because a loader compiled the scripts as they were loaded.

const { dirname, isAbsolute, resolve } = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');
const { perThread } = require('./thread-state.js');

/** @import { RawProfile } from '../../index.js' */

/** Node cannot run these as they are, other than by stripping their types. */
const COMPILED = /\.(?![cm]?js$)\w+$/;

/** @type {Map<string, string | undefined>} By script, since a later text of the same file has another map. */
const known = perThread('script maps', () => new Map());

/**
 * The path of a script of the app.
 * @param {string} url
 */
function appPath(url) {
  if (/[\\/]node_modules[\\/]/.test(url)) return undefined;
  if (url.startsWith('file:')) return fileURLToPath(url);
  return isAbsolute(url) ? url : undefined;
}

/**
 * A map that leads to other files belongs to a build on disk, and is read from there when it is needed.
 * @param {unknown} found
 * @param {string} path
 * @returns {string | undefined} The map as JSON, without the sources' text.
 */
function mapToItself(found, path) {
  if (!found) return undefined;
  const { sourcesContent: _, ...map } = typeof found === 'string' ? JSON.parse(found) : found;
  /** @param {string} source */
  const isItself = (source) =>
    (source.startsWith('file:') ? fileURLToPath(source) : resolve(dirname(path), source)) === path;
  if (!map.sources.some(isItself)) return undefined;
  const sources = map.sources.map((/** @type {string} */ it) => (isItself(it) ? pathToFileURL(path).href : it));
  return JSON.stringify({ ...map, sourceRoot: undefined, sources });
}

/**
 * @template T
 * @param {() => T} read
 * @returns {T | undefined} Nothing for a URL or a map that is damaged: the samples matter more.
 */
function ifSound(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/**
 * @param {Pick<RawProfile['nodes'][0], 'callFrame'>[]} nodes
 * @returns {Record<string, string>} By the URL of the script.
 */
function mapsInMemory(nodes) {
  /** @type {Map<string, string>} */
  const urls = new Map();
  for (const { callFrame } of nodes) urls.set(callFrame.scriptId, callFrame.url);
  const fresh = [...urls].flatMap(([id, url]) => {
    const path = known.has(id) ? undefined : ifSound(() => appPath(url));
    return path ? [{ id, url, path }] : [];
  });

  if (fresh.length > 0) {
    const { inlineMapsOf, isInTestRunner, runnerMap } = require('./inline-maps.js');
    const lookUp = require('./loaded-maps.js').loadedMaps();
    for (const { id, url, path } of fresh) {
      known.set(
        id,
        ifSound(() => mapToItself(runnerMap(path) ?? lookUp(path, url), path)),
      );
    }
    const missing = fresh.filter(({ id, path }) => !known.get(id) && (COMPILED.test(path) || isInTestRunner()));
    const inline = missing.length > 0 ? ifSound(() => inlineMapsOf(missing.map(({ id }) => id))) : undefined;
    for (const { id, path } of missing) {
      known.set(
        id,
        ifSound(() => mapToItself(inline?.get(id), path)),
      );
    }
  }
  return Object.fromEntries([...urls].map(([id, url]) => [url, known.get(id)]).filter(([, map]) => map));
}

module.exports = { mapsInMemory };
