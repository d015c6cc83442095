const fs = require('node:fs');
const { constants, tmpdir } = require('node:os');
const { basename, join, resolve } = require('node:path');
const { analyzeFileAsync } = require('../../../index.js');
const { codedError } = require('../../errors.js');
const { outputPath } = require('../../output/files.js');
const { withWarning } = require('../../profile/profile.js');
const { SELECTING_FLAGS } = require('../flags.js');
const { commandFor, loadOptionsOf, narrow } = require('../input.js');
const { usageError } = require('../parse.js');
const { deliverReport, printSummary } = require('../results.js');
const { clearRuns, keepRun, readRecordings } = require('../run/store.js');
const { INTERRUPTS, supervise } = require('../run/supervise.js');
const { shellQuote } = require('../../output/quoting.js');
const { note, withProgress } = require('../terminal.js');

/** @import { Options } from '../flags.js' */

const LOST_NAMES_SHOWN = 8;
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

/** @param {string[]} names */
function lostWarning(names) {
  const more = names.length > LOST_NAMES_SHOWN ? ` and ${names.length - LOST_NAMES_SHOWN} more` : '';
  const listed = names.slice(0, LOST_NAMES_SHOWN).join(', ') + more;
  const message = `no recording from ${listed}: terminated, killed or still running`;
  return { code: 'missing-recording', message, count: names.length };
}

/**
 * Stops after the first run that fails or records nothing.
 * @param {string[]} command
 * @param {string} folder
 * @param {Options} options
 */
async function recordRuns(command, folder, options) {
  const runs = options.runs ?? 1;
  /** @type {{ folders: string[], files: string[], lost: string[] }} */
  const kept = { folders: [], files: [], lost: [] };
  for (let run = 1; run <= runs; run++) {
    if (runs > 1) note(`run ${run} of ${runs}`);
    const inbox = fs.mkdtempSync(resolve(tmpdir(), 'cpuprof-run-'));
    try {
      passOn(await supervise(command, inbox, { stdoutToStderr: Boolean(options.json) }));
      const { recordings, lost } = await withProgress('reading the recordings', () =>
        readRecordings(inbox, loadOptionsOf(options)),
      );
      kept.lost.push(...lost);
      if (recordings.length > 0) {
        // Only now, so that a mistyped command does not cost the earlier results.
        if (run === 1) clearRuns(folder);
        const runFolder = join(folder, `run-${run}`);
        kept.files.push(...keepRun(recordings, runFolder));
        kept.folders.push(runFolder);
      }
      if (recordings.length === 0 || process.exitCode) {
        if (run < runs) note(`stopped after run ${run} of ${runs}`);
        break;
      }
    } finally {
      fs.rmSync(inbox, { recursive: true, force: true, maxRetries: 3 });
    }
  }
  return kept;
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
    // A folder that cannot be made should fail before the command has run for an hour.
    const isNew = fs.mkdirSync(folder, { recursive: true }) !== undefined;
    const { folders, files, lost } = await recordRuns(command, folder, options).finally(() => {
      if (isNew && fs.existsSync(folder) && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
    });

    const title = command.map(shellQuote).join(' ').slice(0, TITLE_LENGTH);
    if (files.length === 0) {
      const notNode = `nothing was recorded: ${title} started no Node.js process that kept NODE_OPTIONS`;
      throw codedError('CPUPROF_NO_PROFILE', lost.length > 0 ? lostWarning(lost).message : notNode);
    }
    note(`profiles: ${folder}`);
    const name = folders.length > 1 ? `${title} (sum of ${folders.length} runs)` : title;
    const whole = await analyzeFileAsync(files, { ...loadOptionsOf(options), name });
    const profile = narrow(lost.length > 0 ? withWarning(whole, lostWarning(lost)) : whole, options);
    printSummary(profile, options, commandFor(folders, options));
    note(`report: ${deliverReport(profile, { filename: 'report.html', ...options, 'output-dir': folder })}`);
  },
};
