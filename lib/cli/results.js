const { basename, resolve } = require('node:path');
const { outputPath } = require('../output/files.js');
const { describe, describeFunction, functionData } = require('../profile/output.js');
const { jsonText, note, usesColor } = require('./terminal.js');

/**
 * @import { Profile } from '../../index.js'
 * @import { Options } from './flags.js'
 */

/** Writing blocks the event loop, so the size has to tell beforehand whether it will take long. */
const SAMPLES_OF_A_SLOW_REPORT = 1_000_000;

/**
 * @param {Profile} profile
 * @param {Options} options
 * @param {string} command The start of the drill-down command.
 */
function printSummary(profile, { json, markdown = false, top, function: search }, command) {
  const style = { markdown, color: !markdown && usesColor(), top, command };
  const data = () => (search === undefined ? profile.summary({ top }) : functionData(profile, search));
  const words = () => (search === undefined ? describe(profile, style) : describeFunction(profile, search, style));
  const text = json ? jsonText(data()) : words();
  process.stdout.write(`${text.trimEnd()}\n`);
}

/**
 * Writes the report, and opens it unless told not to.
 * @param {Profile} profile
 * @param {Options} options
 * @returns {string} Its path.
 */
function deliverReport(profile, options) {
  const filename = options.filename ?? basename(outputPath(undefined, '.html'));
  if (profile.summary({ top: 0 }).samples >= SAMPLES_OF_A_SLOW_REPORT) note('writing the report...');
  const path = profile.writeReport(resolve(options['output-dir'] ?? '.', filename), {
    sources: !options['no-sources'],
  });
  if (!options['no-open']) require('../output/open.js').openInBrowser(path);
  return path;
}

module.exports = { deliverReport, printSummary };
