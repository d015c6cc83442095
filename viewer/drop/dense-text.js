// Bytes as the text of a page: six in seven characters. Base64 takes eight, which the page has no room for.

/** ASCII, but for `<`, white space, and the codes that a terminal acts on most. 116 to the 7th is just over 2 to the 48th. */
const DIGITS = [...Array(128).keys()].filter((code) => ![0, 7, 8, 9, 10, 12, 13, 26, 27, 32, 60, 127].includes(code));
const [BYTES, CHARACTERS] = [6, 7];

/**
 * Writes each group of `taken` digits in one base as `given` digits in another, the lowest first.
 * @param {Uint8Array} digits
 * @param {[base: number, taken: number]} from
 * @param {[base: number, given: number]} to
 */
function rebased(digits, [base, taken], [newBase, given]) {
  const out = new Uint8Array(Math.ceil(digits.length / taken) * given);
  for (let start = 0, at = 0; start < digits.length; start += taken) {
    let value = 0;
    for (let i = Math.min(start + taken, digits.length) - 1; i >= start; i--) value = value * base + digits[i];
    for (const stop = at + given; at < stop; at++) {
      const higher = Math.floor(value / newBase);
      out[at] = value - higher * newBase;
      value = higher;
    }
  }
  return out;
}

/**
 * A last group that is short has one more character than bytes, so the text tells its own length.
 * @param {Uint8Array} bytes
 */
function toDenseText(bytes) {
  const length = bytes.length + Math.ceil(bytes.length / BYTES);
  const digits = rebased(bytes, [256, BYTES], [DIGITS.length, CHARACTERS]).subarray(0, length);
  return new TextDecoder().decode(digits.map((digit) => DIGITS[digit]));
}

/** @param {string} text */
function fromDenseText(text) {
  const digitOf = new Uint8Array(128).map((_, code) => DIGITS.indexOf(code));
  const digits = new TextEncoder().encode(text).map((code) => digitOf[code]);
  const length = text.length - Math.ceil(text.length / CHARACTERS);
  return rebased(digits, [DIGITS.length, CHARACTERS], [256, BYTES]).subarray(0, length);
}

module.exports = { fromDenseText, toDenseText };
