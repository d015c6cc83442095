// Checks the arguments of the recording functions.

const { check, checkOptions, is } = require('../arguments.js');

/** In bytes. `bench/allocations.js` measures its cost against its accuracy. */
const DEFAULT_ALLOCATION_INTERVAL = 16_384;

/** @param {unknown} name */
const nameOf = (name) => String(check('name', name, is.name));

const CAPTURE_RULES = { interval: is.interval, requests: is.boolean, allocations: is.allocations, imports: is.boolean };

/** @param {import('../../index.js').CaptureOptions} [options] */
const captureOptions = (options) => checkOptions(options, CAPTURE_RULES);

module.exports = { CAPTURE_RULES, DEFAULT_ALLOCATION_INTERVAL, captureOptions, nameOf };
