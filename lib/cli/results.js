const { basename, resolve } = require('node:path');
const { messageOf } = require('../errors.js');
const { descriptorOf, outputPath, writeOutput } = require('../output/files.js');
const { printable } = require('../output/quoting.js');
const { print } = require('../output/stdout.js');
const { writeWhole } = require('./interrupts.js');
const { note } = require('./terminal.js');

/**
 * @import { Profile } from '../../index.js'
 * @import { Options } from './flags.js'
 * @typedef {(options: Options) => Promise<Profile>} Reload Reads the same input again.
 */

/** Writing blocks the event loop, so no timer can show progress. The profile's size predicts a slow write instead. */
const SAMPLES_OF_A_SLOW_REPORT = 1_000_000;

/** @param {Options} options */
const reportPathOf = (options) =>
  resolve(options['output-dir'] ?? '.', options.filename ?? basename(outputPath(undefined, '.html')));

/**
 * The same selection in the input's other metrics. Allocations have neither times nor labels to select by.
 * @param {Profile} profile
 * @param {Options} options
 * @param {Reload} reload
 */
async function otherMetrics(profile, options, reload) {
  // A page makes that metric from a time profile that has it.
  const givesCpu = (/** @type {Profile} */ it) => it.metric === 'time' && it.summary({ top: 0 }).cpu !== null;
  /** @type {Profile[]} */
  const others = [];
  for (const metric of options.from || options.to || options.label ? [] : profile.metrics) {
    try {
      if (metric === profile.metric || (metric === 'cpu' && [profile, ...others].some(givesCpu))) continue;
      others.push(await reload({ ...options, metric }));
    } catch (error) {
      note(printable(`the report leaves out the metric ${metric}: ${messageOf(error)}`));
    }
  }
  return others;
}

/**
 * Writes the report, and opens it unless told not to.
 * @param {Profile} profile
 * @param {string} path
 * @param {Options} options
 * @param {Reload} [reload] Without it, the report has only the metrics that the profile holds.
 */
async function deliverReport(profile, path, options, reload) {
  if (profile.summary({ top: 0 }).samples >= SAMPLES_OF_A_SLOW_REPORT) note('writing the report...');
  const metrics = [profile, ...(reload ? await otherMetrics(profile, options, reload) : [])];
  const { pageOfMetrics } = require('../output/html-report.js');
  await writeWhole(path, () => writeOutput(path, '.html', pageOfMetrics(metrics, { sources: !options['no-sources'] })));
  if (!options['no-open']) require('../output/open.js').openInBrowser(path);
}

/**
 * Prints the path of a file that was written, unless the file is stdout itself.
 * @param {string} path
 */
function printPath(path) {
  if (descriptorOf(path) !== 1) print(`${printable(path)}\n`);
}

module.exports = { deliverReport, printPath, reportPathOf };
