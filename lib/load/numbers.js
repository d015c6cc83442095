// Sends long lists of whole numbers to Rust through one small buffer. Copying is cheaper than allocating new pages.

const { native } = require('../addon.js');

/** The buffer is a module constant, so that V8 can compile its address and length into the unrolled loop below. */
const buffer = new Int32Array(1 << 19);

/** @param {any} value */
const isWhole = (value) => typeof value === 'number' && (value | 0) === value;

/**
 * @param {any[]} list
 * @param {number} start
 * @param {number} count
 * @param {boolean} isSigned
 */
function fillBuffer(list, start, count, isSigned) {
  let at = 0;
  let signs = 0;
  for (; at + 4 <= count; at += 4) {
    const a = list[start + at];
    const b = list[start + at + 1];
    const c = list[start + at + 2];
    const d = list[start + at + 3];
    if (!(isWhole(a) && isWhole(b) && isWhole(c) && isWhole(d))) return false;
    signs |= a | b | c | d;
    buffer[at] = a;
    buffer[at + 1] = b;
    buffer[at + 2] = c;
    buffer[at + 3] = d;
  }
  for (; at < count; at++) {
    const value = list[start + at];
    if (!isWhole(value)) return false;
    signs |= value;
    buffer[at] = value;
  }
  return isSigned || signs >= 0;
}

/**
 * Sends the list in parts, and returns whether all its numbers fit in 32 bits. `send` is called at least once.
 * @param {any[]} list
 * @param {boolean} isSigned
 * @param {(part: Int32Array) => void} send
 */
function sendWholeNumbers(list, isSigned, send) {
  for (let start = 0; start === 0 || start < list.length; start += buffer.length) {
    const count = Math.min(buffer.length, list.length - start);
    if (!fillBuffer(list, start, count, isSigned)) return false;
    native(() => send(buffer.subarray(0, count)));
  }
  return true;
}

module.exports = { sendWholeNumbers };
