const fs = require('node:fs');
const { setImmediate } = require('node:timers/promises');
const { INTERRUPTS } = require('./supervisor/supervise.js');

/**
 * Keeps signals from ending this process until the work is done.
 * @template T
 * @param {(held: () => Promise<NodeJS.Signals | undefined>) => T | Promise<T>} work `held` returns the first signal
 * that has arrived.
 * @param {(signal: NodeJS.Signals) => void} after Is called with the first signal, if one arrived.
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
 * Delays signals until the file is written, so that no temporary file is left behind.
 * @param {string} target
 * @param {() => string} write
 */
async function writeWhole(target, write) {
  // A pipe needs no temporary file, and writing to it can block for ever, so it must stay interruptible.
  if (fs.existsSync(target) && !fs.statSync(target).isFile()) return write();
  return holdingInterrupts(write, (signal) => process.kill(process.pid, signal));
}

module.exports = { holdingInterrupts, writeWhole };
