// Records the runs. Each keeps its inbox until all are stored, so that a failure to store them loses nothing.

const fs = require('node:fs');
const { constants } = require('node:os');
const { join } = require('node:path');
const { messageOf } = require('../../errors.js');
const { announcedThreads } = require('../../record/inbox.js');
const { loadOptionsOf } = require('../input.js');
const { note, withProgress } = require('../terminal.js');
const { keepRun, readRecordings } = require('./store.js');
const { INTERRUPTS } = require('./supervise.js');

/**
 * @import { Lost } from './store.js'
 *
 * @typedef {object} Run A run that has at least one recording.
 * @property {string} name The name of its folder.
 * @property {string[]} staged The files of the recordings that were read.
 * @property {string[]} raw The same recordings in the inbox, as the threads wrote them.
 *
 * @typedef {object} Recorded
 * @property {Run[]} runs
 * @property {Lost[]} lost Threads without a recording.
 * @property {Lost[]} unreported The lost threads that no staged file has a warning about.
 * @property {Lost[]} unread Threads whose recording is kept, but could not be read.
 * @property {unknown} [failure] Why the last run could not be staged.
 *
 * @typedef {object} Places Two folders, each of which holds `run-N` folders.
 * @property {string} inboxes
 * @property {string} staging
 */

/**
 * Makes this process end as the command did, once the results are out.
 * @param {import('./supervise.js').Ending} ending
 */
function passOn({ code, signal }) {
  process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
  // A shell stops a loop or a script only if its child died of the signal.
  if (signal && INTERRUPTS.includes(signal) && process.platform !== 'win32') {
    process.once('exit', () => process.kill(process.pid, signal));
  }
}

/**
 * @param {Recorded} recorded The run is added to this.
 * @param {string} name
 * @param {Places} places
 * @param {import('../flags.js').Options} options
 * @returns {Promise<boolean>} Whether a recording was read and staged.
 */
async function stage(recorded, name, { inboxes, staging }, options) {
  const inbox = join(inboxes, name);
  const { recordings, unreported } = await withProgress('reading the recordings', () =>
    readRecordings(inbox, loadOptionsOf(options)),
  );
  const written = new Set(recordings.map(({ file }) => file));
  for (const thread of announcedThreads(inbox)) {
    if (thread.file === null || !written.has(thread.file)) recorded.lost.push(thread);
  }
  recorded.unreported.push(...unreported);
  recorded.unread.push(
    ...recordings.filter(({ isRead }) => !isRead).map(({ name }) => ({ name, failure: 'kept, but not readable' })),
  );
  if (recordings.length === 0) {
    fs.rmSync(inbox, { recursive: true, force: true, maxRetries: 3 });
    return false;
  }
  /** @type {Run} */
  const run = { name, staged: [], raw: recordings.filter(({ isRead }) => isRead).map(({ file }) => file) };
  recorded.runs.push(run);
  // With only the recordings left in it, the inbox can be loaded like a stored run.
  for (const path of fs.readdirSync(inbox).map((entry) => join(inbox, entry))) {
    if (!written.has(path)) fs.rmSync(path, { recursive: true, force: true });
  }
  run.staged = keepRun(recordings, join(staging, name));
  return run.staged.length > 0;
}

/**
 * Stops after the first run that fails, is interrupted, or has no recording that can be read and staged.
 * @param {(inbox: string) => Promise<void>} record Makes one run.
 * @param {Places} places
 * @param {import('../flags.js').Options} options
 * @param {() => Promise<unknown>} interrupted
 */
async function recordRuns(record, places, options, interrupted) {
  const count = options.runs ?? 1;
  /** @type {Recorded} */
  const recorded = { runs: [], lost: [], unreported: [], unread: [] };
  for (let run = 1; run <= count; run++) {
    if (count > 1) note(`run ${run} of ${count}`);
    const name = `run-${run}`;
    let isStaged = false;
    try {
      fs.mkdirSync(join(places.inboxes, name));
      await record(join(places.inboxes, name));
      isStaged = await stage(recorded, name, places, options);
    } catch (error) {
      if (recorded.runs.length === 0) throw error;
      if (recorded.runs.at(-1)?.name === name) recorded.failure = error;
      else {
        // The runs before this one are complete, and are kept.
        note(messageOf(error));
        process.exitCode ||= 2;
      }
    }
    if (!isStaged || process.exitCode || (await interrupted())) {
      if (run < count) note(`stopped after run ${run} of ${count}`);
      break;
    }
  }
  return recorded;
}

module.exports = { passOn, recordRuns, stage };
