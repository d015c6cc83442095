// The inbox that the command's processes write to while it runs. They may drop root, or be started as another user. So
// whoever knows its name may write there, and only their environment tells it.

const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');
const { writeError } = require('../../output/write-error.js');
const { announcedThreads, leaseOf } = require('../../record/inbox.js');
const { runningPids } = require('./processes.js');

/** @typedef {{ pid?: number, signal?: string | null }} Command How the command's own process ended. */

/**
 * @param {number} pid
 * @param {Command} command
 * @param {number[]} running
 */
function whyLost(pid, command, running) {
  if (running.includes(pid)) return 'still running, and blocked in native code';
  if (pid === command.pid && command.signal) return `killed by ${command.signal}`;
  return 'killed, crashed, or cut off from the temporary folder';
}

function makeFolders() {
  try {
    const outer = fs.mkdtempSync(resolve(tmpdir(), 'cpuprof-inbox-'));
    const inbox = join(outer, globalThis.crypto.randomUUID());
    fs.mkdirSync(inbox);
    fs.writeFileSync(leaseOf(inbox), String(process.pid));
    // Only root can start another user's process.
    if (process.getuid?.() === 0) {
      fs.chmodSync(leaseOf(inbox), 0o644);
      fs.chmodSync(inbox, 0o733);
      fs.chmodSync(outer, 0o711);
    }
    return { outer, inbox };
  } catch (error) {
    throw writeError(error, tmpdir());
  }
}

function openDropBox() {
  const { outer, inbox } = makeFolders();
  const endLease = () => fs.rmSync(leaseOf(inbox), { force: true });
  /**
   * Moves the files to a folder in the same temporary one, with the cause of each loss.
   * @param {string} target
   * @param {Command} command
   */
  function close(target, command) {
    endLease();
    const running = runningPids(inbox, { unrecorded: true });
    const files = fs.readdirSync(inbox).filter((name) => /\.(started|cpuprofile|failed)$/.test(name));
    for (const name of files) fs.renameSync(join(inbox, name), join(target, name));
    fs.rmSync(outer, { recursive: true, force: true, maxRetries: 3 });
    for (const { id, pid, file, failure } of announcedThreads(target)) {
      const path = join(target, `${id}.failed`);
      if (file || failure) continue;
      fs.rmSync(path, { recursive: true, force: true });
      fs.writeFileSync(path, whyLost(pid, command, running));
    }
  }
  return { inbox, endLease, close };
}

module.exports = { openDropBox };
