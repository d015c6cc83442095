const fs = require('node:fs');
const { constants, tmpdir } = require('node:os');
const { basename, join, resolve } = require('node:path');
const { codedError } = require('../../errors.js');
const { outputPath } = require('../../output/files.js');
const { withWarning } = require('../../profile/profile.js');
const { SELECTING_FLAGS } = require('../flags.js');
const { commandFor, cutsRuns, filterOf, loadOptionsOf, loadRuns } = require('../input.js');
const { usageError } = require('../parse.js');
const { deliverReport, printSummary } = require('../results.js');
const { clearRuns, keepRun, lostWarning, readRecordings } = require('../run/store.js');
const { INTERRUPTS, supervise } = require('../run/supervise.js');
const { shellQuote } = require('../../output/quoting.js');
const { note, withProgress } = require('../terminal.js');

/**
 * @import { Options } from '../flags.js'
 *
 * @typedef {object} Kept
 * @property {{ folder: string, files: string[] }[]} runs Those with a recording that was read.
 * @property {string[]} lost Threads without a recording, of which no stored file tells.
 * @property {string[]} unread Threads whose recording is kept, but could not be read.
 */

const TITLE_LENGTH = 100;

/**
 * Makes this process end as the command did, once the results are out.
 * @param {import('../run/supervise.js').Ending} ending
 */
function passOn({ code, signal }) {
  process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
  // A shell stops a loop or a script only if its child died of the signal.
  if (signal && INTERRUPTS.includes(signal) && process.platform !== 'win32') {
    process.once('exit', () => process.kill(process.pid, signal));
  }
}

/**
 * Stops after the first run that fails or has no recording that can be read.
 * @param {string[]} command
 * @param {string} folder
 * @param {Options} options
 */
async function recordRuns(command, folder, options) {
  const runs = options.runs ?? 1;
  /** @type {Kept} */
  const kept = { runs: [], lost: [], unread: [] };
  for (let run = 1; run <= runs; run++) {
    if (runs > 1) note(`run ${run} of ${runs}`);
    const inbox = fs.mkdtempSync(resolve(tmpdir(), 'cpuprof-run-'));
    try {
      passOn(await supervise(command, inbox, { stdoutToStderr: Boolean(options.json) }));
      const { recordings, untold } = await withProgress('reading the recordings', () =>
        readRecordings(inbox, loadOptionsOf(options)),
      );
      kept.lost.push(...untold);
      kept.unread.push(...recordings.filter(({ isRead }) => !isRead).map(({ name }) => name));
      if (recordings.length > 0) {
        // Only now, so that a mistyped command does not cost the earlier results.
        if (run === 1) clearRuns(folder);
        const runFolder = join(folder, `run-${run}`);
        const files = keepRun(recordings, runFolder);
        if (files.length > 0) kept.runs.push({ folder: runFolder, files });
      }
      if (kept.runs.length < run || process.exitCode) {
        if (run < runs) note(`stopped after run ${run} of ${runs}`);
        break;
      }
    } finally {
      fs.rmSync(inbox, { recursive: true, force: true, maxRetries: 3 });
    }
  }
  return kept;
}

/**
 * @param {Kept} kept
 * @param {string} title
 * @param {string} folder
 */
function whyNothing({ lost, unread }, title, folder) {
  if (unread.length > 0) return `no recording could be read; they are kept in ${folder}, as they were written`;
  if (lost.length > 0) return lostWarning(lost).message;
  const failed = process.exitCode ? `failed with status ${process.exitCode}, and ` : '';
  return `nothing was recorded: ${title} ${failed}started no Node.js process that could load the preload in NODE_OPTIONS`;
}

/**
 * What the drill-down reads. Only as the runs of one folder are several cut one by one, and a folder that holds other
 * files may stand for those: then it is the first run.
 * @param {string} folder
 * @param {string[]} runFolders
 * @param {Options} options
 */
function drillDownInputs(folder, runFolders, options) {
  if (runFolders.length === 1 || !cutsRuns(options)) return runFolders;
  const others = fs.readdirSync(folder).filter((name) => !runFolders.includes(join(folder, name)));
  return others.every((name) => name.endsWith('.html')) ? [folder] : [runFolders[0]];
}

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: 'run',
  usage: 'cpuprof run [options] -- <command>',
  about: 'Record a command with its workers and child processes',
  flags: ['runs', 'output-dir', 'filename', 'no-open', 'no-sources', 'json', 'markdown', 'top', ...SELECTING_FLAGS],
  examples: ['cpuprof run -- npm test', 'cpuprof run --runs 5 -o before -n -- node build.js'],
  wrapsCommand: true,
  async main(command, options) {
    if (!command[0]) throw usageError('name a command to record, as in: cpuprof run -- node app.js');
    const folder = options['output-dir'] ?? basename(outputPath(undefined, ''));
    // A wrong expression, or a folder that cannot be made, should fail before the command has run for an hour.
    filterOf(options);
    const isNew = fs.mkdirSync(folder, { recursive: true }) !== undefined;
    const kept = await recordRuns(command, folder, options).finally(() => {
      if (isNew && fs.existsSync(folder) && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
    });

    const title = command.map(shellQuote).join(' ').slice(0, TITLE_LENGTH);
    if (kept.runs.length === 0) throw codedError('CPUPROF_NO_PROFILE', whyNothing(kept, title, folder));
    note(`profiles: ${folder}`);
    // The stored frames are mapped already.
    const { 'source-maps': _, ...selection } = options;
    let profile = await loadRuns(
      kept.runs.map((run) => run.files),
      title,
      selection,
    );
    if (kept.lost.length > 0) profile = withWarning(profile, lostWarning(kept.lost));
    if (kept.unread.length > 0) profile = withWarning(profile, lostWarning(kept.unread, 'kept, but not readable'));
    const inputs = drillDownInputs(
      folder,
      kept.runs.map((run) => run.folder),
      options,
    );
    printSummary(profile, options, commandFor(inputs, selection));
    note(`report: ${deliverReport(profile, { filename: 'report.html', ...options, 'output-dir': folder })}`);
  },
};
