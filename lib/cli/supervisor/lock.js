// Only one `cpuprof run` at a time may write to a folder. The lock is a hidden subfolder, which also stages new runs.

const fs = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { makeFolder, missingFolders } = require('../../output/files.js');
const { STALE_AFTER_MS, ownerOf, ownerSuffix } = require('../../output/owner.js');
const { writeError } = require('../../output/write-error.js');
const { usageError } = require('../parse.js');

const ATTEMPTS = 4;
const LONGEST_PAUSE_MS = 50;

/** @param {string} path */
function remove(path) {
  try {
    fs.rmSync(path, { recursive: true, force: true });
  } catch {
    // A leftover lock is ignored once its process has ended.
  }
}

/**
 * Returns another live process that holds a lock, if any. Removes the locks of processes that were killed.
 * @param {string} folder
 * @param {string} ownLock
 */
function otherWriter(folder, ownLock) {
  const locks = fs.readdirSync(folder).filter((name) => name.endsWith('.lock'));
  for (const path of locks.map((name) => join(folder, name))) {
    const owner = path === ownLock ? undefined : ownerOf(path);
    if (owner?.isGone) remove(path);
    else if (owner) return { pid: owner.pid, path };
  }
  return undefined;
}

/**
 * Each writer creates its lock before it looks for others. If two start together, at least one sees the other.
 * @param {string} folder
 * @param {string} lock
 */
async function take(folder, lock) {
  for (let attempt = 1; ; attempt++) {
    makeFolder(lock);
    const other = otherWriter(folder, lock);
    if (!other) return;
    remove(lock);
    if (attempt === ATTEMPTS) {
      throw usageError(
        `another cpuprof run (pid ${other.pid}) is writing to ${folder}: wait for it, or choose another folder with -o. Its lock is ${other.path}`,
      );
    }
    // Both writers may have backed off, so each retries after a random pause.
    await sleep(Math.random() * LONGEST_PAUSE_MS);
  }
}

/**
 * Makes the folder, proves that it takes data, and keeps other runs out until `release`.
 * @param {string} folder
 * @returns {Promise<{ staging: string, release: () => void }>}
 */
async function lockFolder(folder) {
  const lock = join(folder, `${ownerSuffix()}.lock`);
  const missing = missingFolders(folder).reverse();
  const heartbeat = setInterval(() => fs.utimes(lock, new Date(), new Date(), () => {}), STALE_AFTER_MS / 12).unref();
  function release() {
    clearInterval(heartbeat);
    remove(lock);
    for (const path of missing) {
      try {
        fs.rmdirSync(path);
      } catch {
        // The folder holds results, or was never created.
      }
    }
  }
  try {
    await take(folder, lock);
    // A full disk may still allow an empty file, so the probe writes data.
    fs.writeFileSync(join(lock, 'probe'), Buffer.alloc(4096, 1));
    fs.rmSync(join(lock, 'probe'));
  } catch (error) {
    release();
    throw writeError(error, folder);
  }
  return { staging: lock, release };
}

module.exports = { lockFolder };
