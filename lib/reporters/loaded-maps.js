// The source maps that a loader has handed to Node or to source-map-support, as tsx, ts-node and @babel/register do.

const { findSourceMap } = require('node:module');
const { pathToFileURL } = require('node:url');

const SUPPORT = /[\\/]source-map-support[\\/]source-map-support\.js$/;

/** @returns {(file: string, url?: string) => ReturnType<import('../../index.js').SourceMapLookUp>} */
function loadedMaps() {
  const supports = Object.keys(require.cache).filter((path) => SUPPORT.test(path));
  return (file, url = pathToFileURL(file).href) =>
    findSourceMap(url)?.payload ??
    supports.map((path) => require.cache[path]?.exports.retrieveSourceMap?.(file)?.map).find(Boolean);
}

module.exports = { loadedMaps };
