const { basename, resolve } = require('node:path');
const { descriptorOf, outputPath } = require('../output/files.js');
const { printable } = require('../output/quoting.js');
const { writeWhole } = require('./interrupts.js');
const { note } = require('./terminal.js');

/**
 * @import { Profile } from '../../index.js'
 * @import { Options } from './flags.js'
 */

/** Writing blocks the event loop, so no timer can show progress. The profile's size predicts a slow write instead. */
const SAMPLES_OF_A_SLOW_REPORT = 1_000_000;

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

module.exports = { deliverReport, printPath, reportPathOf };
