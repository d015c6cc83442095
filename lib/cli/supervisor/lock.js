// One `run` at a time writes to a folder. Its lock is a hidden folder there, in which its new runs wait.

const fs = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { makeFolder, missingFolders } = require('../../output/files.js');
const { SILENCE_MS, ownerOf, ownerSuffix } = require('../../output/owner.js');
const { writeError } = require('../../output/write-error.js');
const { usageError } = require('../parse.js');

const ATTEMPTS = 4;
const LONGEST_PAUSE_MS = 50;

/** @param {string} path */
function remove(path) {
  try {
    fs.rmSync(path, { recursive: true, force: true });
  } catch {
    // A lock that stays holds nobody up once its process has ended.
  }
}

/**
 * Clears the locks of runs that were killed.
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
 * Each writer shows itself before it looks for others, so of two that start together at least one sees the other.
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
    // Both may have stepped back.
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
  const heartbeat = setInterval(() => fs.utimes(lock, new Date(), new Date(), () => {}), SILENCE_MS / 12).unref();
  function release() {
    clearInterval(heartbeat);
    remove(lock);
    for (const path of missing) {
      try {
        fs.rmdirSync(path);
      } catch {
        // It holds results, or was never made.
      }
    }
  }
  try {
    await take(folder, lock);
    // A full disk may still have room for a name.
    fs.writeFileSync(join(lock, 'probe'), Buffer.alloc(4096, 1));
    fs.rmSync(join(lock, 'probe'));
  } catch (error) {
    release();
    throw writeError(error, folder);
  }
  return { staging: lock, release };
}

module.exports = { lockFolder };
