const { basename, resolve } = require('node:path');
const { native } = require('../addon.js');
const { usesColor } = require('../output/color.js');
const { descriptorOf, outputPath } = require('../output/files.js');
const { printable } = require('../output/quoting.js');
const { describe, describeFunction } = require('../profile/output.js');
const { partsOf } = require('../profile/profile.js');
const { writeWhole } = require('./interrupts.js');
const { jsonText, note, noteWarnings } = require('./terminal.js');

/**
 * @import { FunctionRow, Profile, TreeNode } from '../../index.js'
 * @import { Options } from './flags.js'
 */

/** Writing blocks the event loop, so no timer can show progress. The profile's size predicts a slow write instead. */
const SAMPLES_OF_A_SLOW_REPORT = 1_000_000;

/**
 * Returns the content of `describeFunction` as plain data.
 * @param {Profile} profile
 * @param {string} search
 */
function functionData(profile, search) {
  /** @type {FunctionRow} */
  const row = JSON.parse(native(() => partsOf(profile).handle.search(search)));
  /** @param {TreeNode} root */
  const firstLevel = (root) => root.children.map(({ fn, total }) => ({ fn, total }));
  return {
    function: row,
    callers: firstLevel(profile.callers(row)),
    callees: firstLevel(profile.callees(row)),
    lines: profile.lines(row),
  };
}

/**
 * What `describe` tells, as plain data.
 * @param {Profile} profile
 * @param {Options} options
 */
function summaryData(profile, { top, by }) {
  const stalls = JSON.parse(native(() => partsOf(profile).handle.stallCauses()));
  const keys = by === undefined ? profile.labelKeys : [by];
  const labels = Object.fromEntries(keys.map((key) => [key, profile.labels(key)]));
  return { ...profile.summary({ top }), ...(keys.length > 0 && { labels }), ...(stalls.length > 0 && { stalls }) };
}

/**
 * @param {Profile} profile
 * @param {Options} options
 * @param {string} command The start of the drill-down command.
 */
function printSummary(profile, { json, markdown = false, top, by, function: search }, command) {
  const parts = partsOf(profile);
  const style = { markdown, color: !markdown && usesColor(), top, by, command };
  const data = () => (search === undefined ? summaryData(profile, { top, by }) : functionData(profile, search));
  const words = () => (search === undefined ? describe(parts, style) : describeFunction(parts, search, style));
  const text = json ? jsonText(data()) : words();
  // A summary already includes the warnings.
  if (search !== undefined) noteWarnings(profile);
  process.stdout.write(`${text.trimEnd()}\n`);
}

/** @param {Options} options */
const reportPathOf = (options) =>
  resolve(options['output-dir'] ?? '.', options.filename ?? basename(outputPath(undefined, '.html')));

/**
 * Writes the report, and opens it unless told not to.
 * @param {Profile} profile
 * @param {string} path
 * @param {Options} options
 */
async function deliverReport(profile, path, options) {
  if (profile.summary({ top: 0 }).samples >= SAMPLES_OF_A_SLOW_REPORT) note('writing the report...');
  await writeWhole(path, () => profile.writeReport(path, { sources: !options['no-sources'] }));
  if (!options['no-open']) require('../output/open.js').openInBrowser(path);
}

/**
 * Prints the path of a file that was written, unless the file is stdout itself.
 * @param {string} path
 */
function printPath(path) {
  if (descriptorOf(path) !== 1) process.stdout.write(`${printable(path)}\n`);
}

module.exports = { deliverReport, printPath, printSummary, reportPathOf };
