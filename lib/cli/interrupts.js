const fs = require('node:fs');
const { setImmediate } = require('node:timers/promises');
const { INTERRUPTS } = require('./supervisor/supervise.js');

/**
 * Keeps signals from ending this process until the work is done.
 * @template T
 * @param {(held: () => Promise<NodeJS.Signals | undefined>) => T | Promise<T>} work `held` gives the first so far.
 * @param {(signal: NodeJS.Signals) => void} after Gets the first, if one came.
 */
async function holdingInterrupts(work, after) {
  /** @type {NodeJS.Signals | undefined} */
  let first;
  /** @param {NodeJS.Signals} signal */
  const hold = (signal) => {
    first ??= signal;
  };
  async function held() {
    // Signals are delivered when the loop polls, which it surely does between two immediates.
    await setImmediate();
    await setImmediate();
    return first;
  }
  for (const signal of INTERRUPTS) process.on(signal, hold);
  try {
    return await work(held);
  } finally {
    await held();
    for (const signal of INTERRUPTS) process.off(signal, hold);
    if (first) after(first);
  }
}

/**
 * A signal takes effect once the file is written, so that it leaves no draft.
 * @param {string} target
 * @param {() => string} write
 */
async function writeWhole(target, write) {
  // A pipe has no draft, and may wait for its reader for ever.
  if (fs.existsSync(target) && !fs.statSync(target).isFile()) return write();
  return holdingInterrupts(write, (signal) => process.kill(process.pid, signal));
}

module.exports = { holdingInterrupts, writeWhole };
