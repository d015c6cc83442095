// What `run` and `attach` share: from the recording of the runs to their folder, their summary and the report.

const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, join, resolve } = require('node:path');
const { codedError, messageOf } = require('../../errors.js');
const { checkWritable, outputPath } = require('../../output/files.js');
const { writeError } = require('../../output/write-error.js');
const { withWarning } = require('../../profile/profile.js');
const { CAPTURE_FLAGS, SELECTING_FLAGS } = require('../flags.js');
const { commandFor, cutsRuns, filterOf, loadRuns } = require('../input.js');
const { holdingInterrupts } = require('../interrupts.js');
const { refuseToOverwrite } = require('../overwrite.js');
const { deliverReport, reportPathOf } = require('../results.js');
const { printSummary } = require('../summary.js');
const { lockFolder } = require('./lock.js');
const { recordRuns } = require('./record.js');
const { checkReplaceable, hasRuns, replaceRuns } = require('./replace.js');
const { lostWarning } = require('./store.js');
const { note } = require('../terminal.js');

/**
 * @import { Options } from '../flags.js'
 * @import { Places, Recorded } from './record.js'
 *
 * @typedef {object} Job
 * @property {(inbox: string) => Promise<void>} record Makes one run.
 * @property {string} title
 * @property {string} folder
 * @property {string} report
 * @property {Options} options
 */

const JOB_FLAGS = [
  'runs',
  'output-dir',
  'filename',
  'no-open',
  'no-sources',
  'json',
  'markdown',
  'top',
  'list',
  'sort',
  'by',
  ...CAPTURE_FLAGS,
  ...SELECTING_FLAGS,
];

/**
 * @param {Recorded} recorded
 * @param {string} title
 */
function whyNothing({ lost }, title) {
  if (lost.length > 0) return lostWarning(lost).message;
  const failed = process.exitCode ? `failed with status ${process.exitCode}, and ` : '';
  return `nothing was recorded: ${title} ${failed}started no Node.js process that could load the preload in NODE_OPTIONS. Recording needs Node.js; Bun and Deno have --cpu-prof`;
}

/**
 * Chooses the inputs of the drill-down command. Several runs are cut separately only if their parent folder is named.
 * If that folder holds other files, they might be read instead of the runs, so the first run is named.
 * @param {string} folder
 * @param {string[]} runFolders
 * @param {Options} options
 */
function drillDownInputs(folder, runFolders, options) {
  if (runFolders.length === 1 || !cutsRuns(options)) return runFolders;
  const others = fs.readdirSync(folder).filter((name) => !runFolders.includes(join(folder, name)));
  return others.every((name) => name.startsWith('.') || name.endsWith('.html')) ? [folder] : [runFolders[0]];
}

/**
 * Drops `--source-maps`, because the frames of stored runs are already mapped.
 * @param {Options} options
 */
const withoutMaps = ({ 'source-maps': _, ...selection }) => selection;

/**
 * Prints the summary of the runs, reading them from `folder`.
 * @param {Recorded} recorded
 * @param {Job} job
 * @param {string} folder
 * @param {boolean} isStored If false, `folder` is the temporary folder that holds the inboxes.
 */
async function summarize(recorded, { title, options }, folder, isStored) {
  const runs = recorded.runs.filter(({ raw }) => raw.length > 0);
  if (runs.length === 0) {
    const message = `no recording could be read; they are kept in ${folder}, as they were written`;
    throw codedError('CPUPROF_NO_PROFILE', message);
  }
  const files = runs.map(({ name, staged, raw }) =>
    isStored ? staged.map((file) => join(folder, name, basename(file))) : raw,
  );
  const selection = isStored ? withoutMaps(options) : options;
  const lost = isStored ? recorded.unreported : recorded.lost;
  /** @param {Options} options */
  const load = async ({ metric }) => {
    let profile = await loadRuns(files, title, { ...selection, metric });
    if (lost.length > 0) profile = withWarning(profile, lostWarning(lost));
    if (recorded.unread.length > 0) profile = withWarning(profile, lostWarning(recorded.unread));
    return profile;
  };
  const profile = await load(options);
  const runFolders = runs.map(({ name }) => join(folder, name));
  try {
    printSummary(profile, options, commandFor(drillDownInputs(folder, runFolders, options), selection));
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).syscall !== 'write') throw error;
    // The report may be on a disk that still has room.
    note(messageOf(error));
    process.exitCode ||= 2;
  }
  return { profile, load };
}

/**
 * Throws if the new runs will give no summary, as under a `--thread` that they do not have.
 * @param {Recorded} recorded
 * @param {Job} job
 */
async function checkSelection(recorded, { title, options }) {
  const files = recorded.runs.map(({ staged }) => staged).filter((staged) => staged.length > 0);
  if (files.length === 0) throw codedError('CPUPROF_NO_PROFILE', 'no recording could be read');
  if (cutsRuns(options) || filterOf(options)) (await loadRuns(files, title, withoutMaps(options))).dispose();
}

/**
 * Stores the runs, or else leaves them in their inboxes and says so.
 * @param {Recorded} recorded
 * @param {Job} job
 * @param {Places} places
 */
async function store(recorded, job, { inboxes, staging }) {
  const { folder } = job;
  const sayWhere = () => note(`nothing in ${folder} was replaced; the new recording is in ${inboxes}`);
  try {
    if (!recorded.failure && hasRuns(folder)) await checkSelection(recorded, job);
  } catch (error) {
    sayWhere();
    throw error;
  }
  try {
    if (recorded.failure) throw recorded.failure;
    replaceRuns(folder, staging);
  } catch (error) {
    sayWhere();
    await summarize(recorded, job, inboxes, false).catch((reason) => note(messageOf(reason)));
    throw writeError(error, folder);
  }
  removeInboxes(inboxes);
  note(`profiles: ${folder}`);
}

function makeInboxes() {
  try {
    return fs.mkdtempSync(resolve(tmpdir(), 'cpuprof-run-'));
  } catch (error) {
    throw writeError(error, tmpdir());
  }
}

/** @param {string} inboxes */
const removeInboxes = (inboxes) => fs.rmSync(inboxes, { recursive: true, force: true, maxRetries: 3 });

/**
 * @param {Job} job
 * @param {() => Promise<unknown>} interrupted
 */
async function recordAndReport(job, interrupted) {
  const { record, folder, options } = job;
  const { staging, release } = await lockFolder(folder);
  try {
    checkReplaceable(folder, options.runs ?? 1);
    checkWritable(job.report);
    if (await interrupted()) return;
    const places = { inboxes: makeInboxes(), staging };
    let recorded;
    try {
      recorded = await recordRuns(record, places, options, interrupted);
      if (recorded.runs.length === 0) throw codedError('CPUPROF_NO_PROFILE', whyNothing(recorded, job.title));
    } catch (error) {
      removeInboxes(places.inboxes);
      throw error;
    }
    await store(recorded, job, places);
    const { profile, load } = await summarize(recorded, job, folder, true);
    await deliverReport(profile, job.report, options, load);
    note(`report: ${job.report}`);
  } finally {
    release();
  }
}

/**
 * @param {Pick<Job, 'title' | 'record'> & { inputs: string[] }} what The report must not replace any of the `inputs`.
 * @param {Options} options
 * @param {(signal: NodeJS.Signals) => void} afterInterrupt Is called once the results are out.
 */
async function runJob({ title, record, inputs }, options, afterInterrupt) {
  const folder = options['output-dir'] ?? basename(outputPath(undefined, ''));
  const report = reportPathOf({ filename: 'report.html', ...options, 'output-dir': folder });
  // Invalid options should fail now, and not after an hour of recording.
  filterOf(options);
  if (options.filename) refuseToOverwrite(report, inputs, options);
  await holdingInterrupts(
    (interrupted) => recordAndReport({ record, title, folder, report, options }, interrupted),
    afterInterrupt,
  );
}

module.exports = { JOB_FLAGS, runJob };
