const { resolve } = require('node:path');
const { json } = require('../addon.js');
const { checkOptions, is, pathOf, rule } = require('../arguments.js');

const LOAD_RULES = {
  name: is.string,
  metric: is.string,
  gc: is.oneOf('caller', 'root'),
  repairProgram: is.boolean,
  maxSampleDuration: is.positive,
  root: is.path,
  sourceMaps: rule('true, false, a list of paths or a function', (value) =>
    Array.isArray(value) ? value.every(is.path.accepts) : ['boolean', 'function'].includes(typeof value),
  ),
  limits: is.object,
};
const LIMIT_RULES = { bytes: is.count, nodes: is.count, samples: is.count };

/** @param {number | undefined} value */
const finite = (value) => value && Math.min(value, Number.MAX_SAFE_INTEGER);

/** @typedef {{ name: string, root: string, encoded: string, lookUp?: import('../../index.js').SourceMapLookUp }} Loading */

/** @type {Loading | undefined} They depend only on the current folder. */
let defaults;

/** @param {import('../../index.js').LoadOptions} [given] */
function loadOptions(given) {
  if (given !== undefined) return encode(given);
  if (defaults?.root !== process.cwd()) defaults = encode({});
  return defaults;
}

/**
 * @param {import('../../index.js').LoadOptions} given
 * @returns {Loading}
 */
function encode(given) {
  const options = checkOptions(given, LOAD_RULES);
  const { bytes, nodes, samples } = checkOptions(options.limits, LIMIT_RULES, 'limits.');
  const root = resolve(pathOf(options.root ?? '.'));
  const { sourceMaps = true } = options;
  const lookUp = typeof sourceMaps === 'function' ? sourceMaps : undefined;
  const encoded = json({
    ...options,
    root,
    // Maps from a look-up function are applied in a second step, after loading.
    sourceMaps: Array.isArray(sourceMaps)
      ? sourceMaps.map((path) => resolve(pathOf(path)))
      : lookUp
        ? null
        : sourceMaps,
    maxSampleDuration: finite(options.maxSampleDuration),
    limits: { bytes: finite(bytes), nodes: finite(nodes), samples: finite(samples) },
  });
  return { name: options.name ?? 'the input', root, encoded, lookUp };
}

module.exports = { loadOptions };
