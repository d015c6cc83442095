// The source maps of scripts that a loader in this thread has transformed, such as tsx, ts-node or @babel/register.

const { findSourceMap } = require('node:module');
const { pathToFileURL } = require('node:url');

const SUPPORT = /[\\/]source-map-support[\\/]source-map-support\.js$/;

/** @returns {import('../../index.js').SourceMapLookUp} */
function loadedMaps() {
  const supports = Object.keys(require.cache).filter((path) => SUPPORT.test(path));
  return (file) =>
    findSourceMap(pathToFileURL(file).href)?.payload ??
    supports.map((path) => require.cache[path]?.exports.retrieveSourceMap?.(file)?.map).find(Boolean);
}

module.exports = { loadedMaps };
