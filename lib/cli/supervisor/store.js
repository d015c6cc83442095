// Moves recordings from the inbox to `<folder>/run-N`.

const fs = require('node:fs');
const { join } = require('node:path');
const { analyzeFileAsync } = require('../../../index.js');
const { native } = require('../../addon.js');
const { messageOf } = require('../../errors.js');
const { writeOutput } = require('../../output/files.js');
const { partsOf, withWarning } = require('../../profile/profile.js');
const { note } = require('../terminal.js');
const { announcedThreads } = require('../../record/inbox.js');

/**
 * @typedef {object} Recording
 * @property {number} pid
 * @property {string} name
 * @property {string} file Its path in the inbox.
 * @property {Buffer} bytes
 * @property {boolean} isRead Whether it could be parsed. If not, `bytes` is the file as the thread wrote it.
 */

const NAMES_SHOWN = 8;

/** @typedef {{ name: string, failure: string }} Lost */

/** @param {Lost[]} threads */
function lostWarning(threads) {
  const causes = [...new Set(threads.map(({ failure }) => failure))].slice(0, NAMES_SHOWN).map((cause) => {
    const names = threads.filter(({ failure }) => failure === cause).map(({ name }) => name);
    const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
    return `${names.slice(0, NAMES_SHOWN).join(', ')}${more}: ${cause}`;
  });
  return { code: 'missing-recording', message: `no recording from ${causes.join('; ')}`, count: threads.length };
}

/**
 * The first recording that can be read stores the warning about lost threads, for whoever reads the run later.
 * @param {string} inbox
 * @param {import('../../../index.js').LoadOptions} loadOptions
 * @returns {Promise<{ recordings: Recording[], unreported: Lost[] }>} `unreported` lists the lost threads if no recording
 * could store the warning.
 */
async function readRecordings(inbox, loadOptions) {
  const threads = announcedThreads(inbox);
  const recordings = [];
  let unreported = threads.filter(({ file }) => file === null);
  for (const { pid, name, file } of threads) {
    if (file === null) continue;
    try {
      // The samples are stored as they were recorded, so that a later load can choose its own repairs.
      const read = await analyzeFileAsync(file, {
        ...loadOptions,
        metric: undefined,
        gc: 'root',
        repairProgram: false,
      });
      const profile = unreported.length > 0 ? withWarning(read, lostWarning(unreported)) : read;
      const bytes = native(() => partsOf(profile).handle.exportRecording());
      recordings.push({ pid, name, file, bytes, isRead: true });
      unreported = [];
      for (const used of new Set([read, profile])) used.dispose();
    } catch (error) {
      note(`${name}: ${messageOf(error)}`);
      recordings.push({ pid, name, file, bytes: fs.readFileSync(file), isRead: false });
    }
  }
  return { recordings, unreported };
}

/**
 * Writes the recordings to a run's folder, under names that sort in thread order.
 * @param {Recording[]} recordings
 * @param {string} runFolder
 * @returns {string[]} The paths of the recordings that could be parsed.
 */
function keepRun(recordings, runFolder) {
  const digits = String(recordings.length - 1).length;
  const files = recordings.map(({ pid, bytes }, index) => {
    const name = `thread-${String(index).padStart(digits, '0')}.pid-${pid}.cpuprofile`;
    return writeOutput(join(runFolder, name), '.cpuprofile', [bytes]);
  });
  return files.filter((_, index) => recordings[index].isRead);
}

module.exports = { keepRun, lostWarning, readRecordings };
