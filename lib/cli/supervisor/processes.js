// Finds and signals the command's recorded descendants, which may outlive it.

const { execFileSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { INBOX_VARIABLE, announcedThreads } = require('../../record/inbox.js');

/**
 * Pids are reused, so a process counts as ours only while its environment names our inbox.
 * @param {number} pid
 * @param {string} inbox
 */
function isOurs(pid, inbox) {
  try {
    const environment =
      process.platform === 'linux'
        ? readFileSync(`/proc/${pid}/environ`)
        : execFileSync('ps', ['eww', '-p', String(pid)], { stdio: 'pipe' });
    return environment.includes(`${INBOX_VARIABLE}=${inbox}`);
  } catch {
    return false;
  }
}

/**
 * @param {string} inbox
 * @param {{ unrecorded?: boolean }} [only] Leaves out the processes that have finished their recordings.
 */
function runningPids(inbox, { unrecorded = false } = {}) {
  const threads = announcedThreads(inbox).filter(({ isFinished }) => !unrecorded || !isFinished);
  return [...new Set(threads.map(({ pid }) => pid))].filter((pid) => isOurs(pid, inbox));
}

/**
 * @param {number[]} pids
 * @param {NodeJS.Signals} signal
 */
function signalAll(pids, signal) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // The process has just ended.
    }
  }
}

module.exports = { runningPids, signalAll };
