// Profiles and comparisons as text.

const { sep } = require('node:path');
const { json, native } = require('../addon.js');
const { checkOptions, is } = require('../arguments.js');
const { pathWord, shellQuote } = require('../output/quoting.js');

/**
 * @import * as api from '../../index.js'
 * @import { Parts } from './profile.js'
 * @typedef {api.TextOptions & { markdown?: boolean, top?: number, by?: string, sort?: string, command?: string }} DescribeOptions
 */

/** Each function that is asked for beyond the usual ones gets room for its line. */
const BYTES_PER_FUNCTION = 400;

/** @param {api.TextOptions} [options] */
const plainStyle = (options) => checkOptions(options, { maxBytes: is.count, color: is.boolean });

/** @param {{ maxBytes?: number }} [options] */
const markdownStyle = (options) => ({ ...checkOptions(options, { maxBytes: is.count }), markdown: true });

/**
 * The options of Rust's text writers.
 * @param {import('./profile.js').Origin} origin
 * @param {DescribeOptions} options
 */
function textOptions({ root, paths }, { markdown = false, color = false, top, by, sort, maxBytes, command }) {
  const budget = maxBytes ?? (markdown ? 8192 : 4096) + (top ?? 0) * BYTES_PER_FUNCTION;
  return json({
    markdown,
    color,
    by,
    sort,
    top: top && Math.min(top, 2 ** 31),
    maxBytes: Math.min(budget, 2 ** 28),
    root: root.replaceAll(sep, '/'),
    command: command ?? `cpuprof ${paths?.map(pathWord).map(shellQuote).join(' ') ?? 'FILE'}`,
  });
}

/**
 * @param {Parts} parts
 * @param {DescribeOptions} options
 * @returns {string}
 */
function describe({ handle, origin }, options) {
  return native(() => handle.summaryText(textOptions(origin, options)));
}

/**
 * @param {Parts} parts
 * @param {string} search A function's name, a part of it, or its place.
 * @param {DescribeOptions} options
 * @returns {string}
 */
function describeFunction({ handle, origin }, search, options) {
  return native(() => handle.functionText(search, textOptions(origin, { maxBytes: 2 ** 20, ...options })));
}

/**
 * @param {Parts} parts
 * @param {string} list
 * @param {DescribeOptions} options
 * @returns {string}
 */
function describeList({ handle, origin }, list, options) {
  return native(() => handle.listText(json(list), textOptions(origin, { maxBytes: 2 ** 28, ...options })));
}

module.exports = { describe, describeFunction, describeList, markdownStyle, plainStyle, textOptions };
