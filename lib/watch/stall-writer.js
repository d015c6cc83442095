// Keeps the last seconds of a thread's recording, and writes the stalls that Rust finds in them.

const { json, native } = require('../addon.js');
const { writeOutput } = require('../output/files.js');
const { joinedParts } = require('../record/thread-recorder.js');
const { deleteOldest, newStallPath } = require('./stall-files.js');

/** @import { RawProfile } from '../../index.js' */

/** In microseconds: how much of the time before a block is kept with it. */
const LEAD = 5e6;

/** Without a root nothing is read from the disk. Repairs and source maps are left to whoever opens the file. */
const AS_RECORDED = json({ gc: 'root', repairProgram: false });

/** @param {{ folder: string, keep: number, threshold: number, interval: number }} settings */
function stallWriter({ folder, keep, threshold, interval }) {
  /** @type {RawProfile[]} */
  const parts = [];
  /** The end of the last finished stall. No time is in two files, so the figures of the folder add up. */
  let since = 0;
  /** @type {{ path: string, end: number } | undefined} The file of a block that was still running. */
  let unfinished;

  /** @param {boolean} isRunning */
  function findStalls(isRunning) {
    const bytes = Buffer.from(JSON.stringify(joinedParts(parts)));
    const handle = native((addon) => addon.loadBytes(bytes, AS_RECORDED));
    try {
      return native((addon) => addon.cutOutStalls(handle, json({ threshold, interval, since, lead: LEAD, isRunning })));
    } finally {
      handle.dispose();
    }
  }

  return {
    /** @param {RawProfile} part */
    add: (part) => void parts.push(part),
    /** Call it only between blocks. */
    forgetOldParts() {
      while (parts[0].endTime < parts[parts.length - 1].endTime - LEAD) parts.shift();
    },
    /**
     * @param {boolean} isRunning Whether the thread is inside a block now.
     * @param {(path: string, duration: number) => void} onFinished
     */
    write(isRunning, onFinished) {
      for (const stall of findStalls(isRunning)) {
        const path = unfinished && stall.start < unfinished.end ? unfinished.path : newStallPath(folder);
        unfinished = stall.isRunning ? { path, end: stall.end } : undefined;
        if (!stall.isRunning) since = stall.end;
        writeOutput(path, '', [stall.bytes]);
        if (!stall.isRunning) onFinished(path, (stall.end - stall.start) / 1000);
        deleteOldest(folder, keep);
      }
    },
  };
}

module.exports = { stallWriter };
