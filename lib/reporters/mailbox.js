// Carries parts from workers to the reporter, where the runner has no channel for them.

const fs = require('node:fs');
const { join, resolve } = require('node:path');
const { messageOf } = require('../errors.js');

/** @import { Part } from './recorder.js' */

let sent = 0;

/**
 * @param {string} outputDir
 * @param {number} pid The reporter's.
 */
const mailboxOf = (outputDir, pid) => resolve(outputDir, `.parts-${pid}`);

/**
 * The reporter's mailbox, emptied: an interrupted run leaves its parts, and in a container the next has the same pid.
 * @param {string} outputDir
 */
function openMailbox(outputDir) {
  const mailbox = mailboxOf(outputDir, process.pid);
  try {
    if (fs.existsSync(mailbox)) fs.rmSync(mailbox, { recursive: true });
  } catch (error) {
    require('../output/notice.js').notice(`warning: an earlier run may be taken for this one: ${messageOf(error)}`);
  }
  return mailbox;
}

/**
 * @param {string} mailbox
 * @param {Part} part
 */
function send(mailbox, part) {
  try {
    // Not through `writeOutput`, which each test file's process would have to load. A draft goes with the mailbox.
    const draft = join(mailbox, `${process.pid}-${sent++}`);
    fs.mkdirSync(mailbox, { recursive: true });
    fs.writeFileSync(draft, JSON.stringify(part));
    fs.renameSync(draft, `${draft}.json`);
  } catch (error) {
    require('../output/notice.js').notice(`${part.file} was not measured: ${messageOf(error)}`);
  }
}

/**
 * Empties the mailbox.
 * @param {string} mailbox
 * @returns {Generator<Part>}
 */
function* receive(mailbox) {
  if (!fs.existsSync(mailbox)) return;
  try {
    for (const name of fs.readdirSync(mailbox).filter((name) => name.endsWith('.json'))) {
      yield JSON.parse(fs.readFileSync(join(mailbox, name), 'utf8'));
    }
  } finally {
    fs.rmSync(mailbox, { recursive: true, force: true });
  }
}

module.exports = { mailboxOf, openMailbox, receive, send };
