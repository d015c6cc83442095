// The files that `watch` keeps in its folder.

const fs = require('node:fs');
const { join } = require('node:path');
const { threadId } = require('node:worker_threads');

/** Only files with such a name are ever deleted. They sort by age. */
const OWN_FILE = /^stall\.\d{8}T\d{9}Z\.\d+\.\d+\.[\da-z]+\.cpuprofile$/;

/**
 * The random part is for containers, which share pids.
 * @param {string} folder
 */
function newStallPath(folder) {
  const stamp = new Date().toISOString().replace(/[-:.]/g, '');
  const random = Math.floor(Math.random() * 2 ** 24).toString(36);
  return join(folder, `stall.${stamp}.${process.pid}.${threadId}.${random}.cpuprofile`);
}

/**
 * Counts those of earlier and of other processes too, so that a server that restarts does not fill the disk.
 * @param {string} folder
 * @param {number} keep
 */
function deleteOldest(folder, keep) {
  const own = fs.readdirSync(folder).filter((name) => OWN_FILE.test(name));
  for (const name of own.sort().slice(0, -keep)) fs.rmSync(join(folder, name), { force: true });
}

module.exports = { deleteOldest, newStallPath };
