const { sep } = require('node:path');
const { json, native } = require('../addon.js');
const { checkOptions, is } = require('../arguments.js');
const { shellQuote } = require('../output/quoting.js');
const { renderPage } = require('../report/page.js');
const { partsOf } = require('./profile.js');

/**
 * @import * as api from '../../index.js'
 * @typedef {api.TextOptions & { markdown?: boolean, top?: number, command?: string }} DescribeOptions
 */

/** Each function that is asked for beyond the usual ones gets room for its line. */
const BYTES_PER_FUNCTION = 400;

/**
 * The options of Rust's text writers.
 * @param {import('./profile.js').Origin} origin
 * @param {DescribeOptions} options
 */
function textOptions({ root, paths }, { markdown = false, color = false, top, maxBytes, command }) {
  const budget = maxBytes ?? (markdown ? 8192 : 4096) + (top ?? 0) * BYTES_PER_FUNCTION;
  return json({
    markdown,
    color,
    top: top && Math.min(top, 2 ** 31),
    maxBytes: Math.min(budget, 2 ** 28),
    root: root.replaceAll(sep, '/'),
    command: command ?? `cpuprof ${paths?.map(shellQuote).join(' ') ?? 'FILE'}`,
  });
}

/**
 * @param {api.Profile} profile
 * @param {DescribeOptions} options
 * @returns {string}
 */
function describe(profile, options) {
  const { handle, origin } = partsOf(profile);
  return native(() => handle.summaryText(textOptions(origin, options)));
}

/**
 * @param {api.Profile} profile
 * @param {string} search A function's name, a part of it, or its place.
 * @param {DescribeOptions} options
 * @returns {string}
 */
function describeFunction(profile, search, options) {
  const { handle, origin } = partsOf(profile);
  return native(() => handle.functionText(search, textOptions(origin, { maxBytes: 2 ** 20, ...options })));
}

/**
 * The same as plain data.
 * @param {api.Profile} profile
 * @param {string} search
 */
function functionData(profile, search) {
  /** @type {api.FunctionRow} */
  const row = JSON.parse(native(() => partsOf(profile).handle.search(search)));
  /** @param {api.TreeNode} root */
  const firstLevel = (root) => root.children.map(({ fn, total }) => ({ fn, total }));
  return {
    function: row,
    callers: firstLevel(profile.callers(row)),
    callees: firstLevel(profile.callees(row)),
    lines: profile.lines(row),
  };
}

/**
 * @param {string} title
 * @param {{ handle: { reportPayload(options: string): Buffer }, origin: import('./profile.js').Origin }} parts
 * @param {api.ReportOptions} [options]
 * @returns {(string | Buffer)[]}
 */
function pageOf(title, { handle, origin }, options) {
  const { sources = true } = checkOptions(options, { sources: is.boolean });
  const encoded = json({ root: origin.root.replaceAll(sep, '/'), sources });
  return renderPage(
    title,
    native(() => handle.reportPayload(encoded)),
  );
}

/**
 * @param {api.Profile} profile
 * @param {api.ReportOptions} [options]
 */
const reportPieces = (profile, options) => pageOf(profile.name, partsOf(profile), options);

module.exports = { describe, describeFunction, functionData, pageOf, reportPieces, textOptions };
