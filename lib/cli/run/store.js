// Moves recordings from the inbox to `<folder>/run-N`.

const fs = require('node:fs');
const { join } = require('node:path');
const { analyzeFileAsync } = require('../../../index.js');
const { messageOf } = require('../../errors.js');
const { writeOutput } = require('../../output/files.js');
const { note } = require('../terminal.js');
const { announcedThreads } = require('./inbox.js');

/** @typedef {{ pid: number, bytes: Buffer }} Recording */

/** Only files named like this are ever deleted. */
const OWN_FILE = /^thread-\d+\.pid-\d+\.cpuprofile$/;

/**
 * @param {string} inbox
 * @param {import('../../../index.js').LoadOptions} loadOptions
 */
async function readRecordings(inbox, loadOptions) {
  /** @type {Recording[]} */
  const recordings = [];
  const lost = [];
  for (const { pid, name, file } of announcedThreads(inbox)) {
    if (file === null) {
      lost.push(name);
      continue;
    }
    try {
      const profile = await analyzeFileAsync(file, loadOptions);
      recordings.push({ pid, bytes: profile.export('cpuprofile') });
      profile.dispose();
    } catch (error) {
      note(`${name}: ${messageOf(error)}`);
      lost.push(name);
    }
  }
  return { recordings, lost };
}

/**
 * The names sort in the order of the threads.
 * @param {Recording[]} recordings
 * @param {string} runFolder
 */
function keepRun(recordings, runFolder) {
  const digits = String(recordings.length - 1).length;
  return recordings.map(({ pid, bytes }, index) => {
    const name = `thread-${String(index).padStart(digits, '0')}.pid-${pid}.cpuprofile`;
    return writeOutput(join(runFolder, name), '.cpuprofile', [bytes]);
  });
}

/**
 * Removes what an earlier `run` kept here, which would be taken for part of this one.
 * @param {string} folder
 */
function clearRuns(folder) {
  if (!fs.existsSync(folder)) return;
  for (const entry of fs.readdirSync(folder)) {
    const runFolder = join(folder, entry);
    if (!/^run-\d+$/.test(entry) || !fs.statSync(runFolder, { throwIfNoEntry: false })?.isDirectory()) continue;
    const names = fs.readdirSync(runFolder);
    const others = names.filter((name) => !OWN_FILE.test(name));
    for (const name of names) if (OWN_FILE.test(name)) fs.rmSync(join(runFolder, name));
    if (others.length > 0)
      note(`${runFolder} holds files that cpuprof run did not write, such as ${others[0]}; they stay`);
    else if (fs.lstatSync(runFolder).isDirectory()) fs.rmdirSync(runFolder);
  }
}

module.exports = { clearRuns, keepRun, readRecordings };
