// Carries parts from workers to the reporter, where the runner has no channel for them.

const fs = require('node:fs');
const { join, resolve } = require('node:path');
const { messageOf } = require('../errors.js');
const { writeOutput } = require('../output/files.js');
const { notice } = require('../output/notice.js');

/** @import { Part } from './recorder.js' */

let sent = 0;

/**
 * @param {string} outputDir
 * @param {number} pid The reporter's.
 */
const mailboxOf = (outputDir, pid) => resolve(outputDir, `.parts-${pid}`);

/**
 * @param {string} mailbox
 * @param {Part} part
 */
function send(mailbox, part) {
  try {
    writeOutput(join(mailbox, `${process.pid}-${sent++}.json`), '', [JSON.stringify(part)]);
  } catch (error) {
    notice(`${part.file} was not measured: ${messageOf(error)}`);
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

module.exports = { mailboxOf, receive, send };
