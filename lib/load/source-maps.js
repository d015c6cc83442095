// A look-up function can only be called on this thread, so such a load has two steps: read, then map.

const { json, native, nativeAsync } = require('../addon.js');
const { check, rule } = require('../arguments.js');
const { invalidArgument, messageOf } = require('../errors.js');

/**
 * @import { NativeProfile } from '../../dist/addon.js'
 * @typedef {{ root: string, lookUp: import('../../index.js').SourceMapLookUp }} Settings
 */

const IS_MAP = rule(
  'a source map as an object or text, or undefined',
  (map) => typeof map === 'string' || (typeof map === 'object' && !('then' in map) && !ArrayBuffer.isView(map)),
);

/** @param {NativeProfile} handle */
const scriptsOf = (handle) => native((addon) => addon.scriptsToMap(handle));

/**
 * @param {string | object} map
 * @param {string} file
 */
function textOf(map, file) {
  try {
    return typeof map === 'string' ? map : JSON.stringify(map);
  } catch (error) {
    throw invalidArgument(`what sourceMaps returns for ${file} is no JSON: ${messageOf(error)}`);
  }
}

/**
 * @param {string[]} scripts
 * @param {string} root
 * @param {import('../../index.js').SourceMapLookUp} lookUp
 */
function optionsWithMaps(scripts, root, lookUp) {
  const maps = scripts.flatMap((file) => {
    const map = lookUp(file);
    if (map == null) return [];
    check('what sourceMaps returns', map, IS_MAP);
    return [[file, textOf(map, file)]];
  });
  return json({ root, sourceMaps: Object.fromEntries(maps) });
}

/**
 * @param {NativeProfile} handle
 * @param {Settings} settings
 */
function lookedUp(handle, { root, lookUp }) {
  try {
    const options = optionsWithMaps(scriptsOf(handle), root, lookUp);
    return native((addon) => addon.loadMapped(handle, options));
  } finally {
    handle.dispose();
  }
}

/**
 * @param {NativeProfile} handle
 * @param {Settings} settings
 */
async function lookedUpAsync(handle, { root, lookUp }) {
  try {
    const options = optionsWithMaps(scriptsOf(handle), root, lookUp);
    return await nativeAsync((addon) => addon.loadMappedAsync(handle, options));
  } finally {
    handle.dispose();
  }
}

module.exports = { lookedUp, lookedUpAsync, optionsWithMaps };
