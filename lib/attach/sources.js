// Takes from the target the texts and source maps of the sampled scripts that the project's folder does not have.

const fs = require('node:fs');
const { isAbsolute, sep } = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');

/**
 * @import { RawProfile } from '../../index.js'
 * @import { Session } from './session.js'
 */

const PLAIN_SCRIPT = /\.[cm]?js$/;
const SOURCE_FILE = /^file:.*\.([cm]?[jt]sx?|vue|svelte|coffee)$/;
/** Each read blocks the target, so a map without texts gets only so many. */
const MOST_SOURCES_READ = 200;
const FETCHES_WITHIN_MS = 5000;

/** @param {string} script */
const urlOf = (script) => (isAbsolute(script) ? pathToFileURL(script).href : script);

/**
 * @param {string} url
 * @param {string} root
 */
function pathInProject(url, root) {
  try {
    const path = fs.realpathSync(fileURLToPath(url));
    return path.startsWith(fs.realpathSync(root).replace(/[\\/]$/, '') + sep) && fs.statSync(path).isFile() && path;
  } catch {
    return false;
  }
}

/**
 * Runs in the target.
 * @param {string[]} urls
 */
function readFiles(urls) {
  const { readFileSync, statSync } = (process.getBuiltinModule ?? require)('node:fs');
  return urls.map((url) => {
    try {
      return statSync(new URL(url)).isFile() ? readFileSync(new URL(url), 'utf8') : null;
    } catch {
      return null;
    }
  });
}

/**
 * @param {Session} session
 * @param {URL} url
 * @returns {Promise<string | null>}
 */
async function readMap(session, url) {
  if (url.protocol === 'file:') return (await session.call(readFiles, [url.href]))[0];
  if (url.protocol === 'data:') {
    const data = url.href.slice(url.href.indexOf(',') + 1);
    return /^[^,]*;base64,/.test(url.href) ? Buffer.from(data, 'base64').toString() : decodeURIComponent(data);
  }
  // A page asks its own server, and no other.
  const options = `{ mode: 'same-origin', signal: AbortSignal.timeout(${FETCHES_WITHIN_MS}) }`;
  const expression = `globalThis.document && fetch(${JSON.stringify(url)}, ${options}).then((it) => it.text())`;
  return (await session.run('Runtime.evaluate', { expression, awaitPromise: true })).value;
}

/**
 * @param {Session} session
 * @param {string} script Its URL.
 * @param {string} link
 * @returns {Promise<string>} The map as JSON, which holds its sources' texts and no longer depends on where it lay.
 */
async function mapOf(session, script, link) {
  const url = new URL(link, script);
  const map = JSON.parse((await readMap(session, url)) ?? '');
  if (map.sections) return JSON.stringify(map);
  const [base, folder] = [url.protocol === 'data:' ? script : url, map.sourceRoot?.replace(/([^/])$/, '$1/') ?? ''];
  /** @type {string[]} */
  const sources = map.sources.map((/** @type {string} */ it) =>
    /^\w+:\/\//.test(folder + it) ? folder + it : new URL(folder + it, base).href,
  );
  const sourcesContent = sources.map((_, index) => map.sourcesContent?.[index] ?? null);
  const lacking = sources.filter((it, index) => sourcesContent[index] === null && SOURCE_FILE.test(it));
  if (lacking.length > 0 && lacking.length <= MOST_SOURCES_READ) {
    const texts = await session.call(readFiles, lacking).catch(() => []);
    for (const [index, text] of texts.entries()) sourcesContent[sources.indexOf(lacking[index])] = text;
  }
  return JSON.stringify({ ...map, sourceRoot: undefined, sources, sourcesContent });
}

/**
 * Posts requests while the debugger is on. They are sent together, so it is on only for as long as they take.
 * @template T
 * @param {Session} session
 * @param {() => Promise<T>} post
 */
async function withDebugger(session, post) {
  // Or a `debugger` statement would pause the program.
  session.post('Debugger.setSkipAllPauses', { skip: true });
  // Chromium lets some requests overtake this one, so it is awaited.
  await Promise.all([
    session.post('Debugger.enable', { maxScriptsCacheSize: 0 }),
    session.post('Debugger.setSkipAllPauses', { skip: true }),
  ]);
  const [result] = await Promise.all([post(), session.post('Debugger.disable')]);
  return result;
}

/**
 * @param {Session} session
 * @param {Pick<RawProfile['nodes'][0], 'callFrame'>[]} nodes
 * @param {{ root: string, sharesDisk: boolean }} where
 * @returns {Promise<{ sources?: Record<string, string>, scripts?: { maps: Record<string, string> } }>} Members of `x_cpuprof`.
 */
async function fetchSources(session, nodes, { root, sharesDisk }) {
  const scripts = [...new Map(nodes.map(({ callFrame }) => [callFrame.scriptId, callFrame.url]))]
    .filter(([, name]) => /^(file|https?):/.test(urlOf(name)))
    .map(([scriptId, name]) => ({ scriptId, name, path: pathInProject(urlOf(name), root) }))
    // A loader may have compiled any other kind of file, and then only the target has the map.
    .filter(({ path }) => !(sharesDisk && path && PLAIN_SCRIPT.test(path)));
  if (scripts.length === 0) return {};

  /** @type {Map<string, string>} */
  const links = new Map();
  session.on('Debugger.scriptParsed', ({ scriptId, sourceMapURL }) => links.set(scriptId, sourceMapURL));
  const textOf = (/** @type {{ scriptId: string }} */ { scriptId }) =>
    session.post('Debugger.getScriptSource', { scriptId }).then(
      (it) => it.scriptSource,
      () => undefined,
    );
  const texts = await withDebugger(session, () => Promise.all(scripts.map(textOf)));

  /** @type {Record<string, string>[]} */
  const [sources, maps] = [{}, {}];
  for (const [index, { scriptId, name, path }] of scripts.entries()) {
    // V8 may have collected the script, and a map may be missing or damaged. The samples matter more.
    const text = texts[index];
    if (text === undefined || (path && text === fs.readFileSync(path, 'utf8'))) continue;
    const link = links.get(scriptId);
    const map = link && (await mapOf(session, urlOf(name), link).catch(() => undefined));
    if (map) maps[name] = map;
    else if (!(sharesDisk && path)) sources[name] = text;
  }
  session.ended.throwIfAborted();
  return { sources, scripts: { maps } };
}

module.exports = { fetchSources };
