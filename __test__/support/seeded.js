// Random choices that are the same in every run, for tests and benchmarks.

/**
 * `below(n)` is a whole number under n, from a linear congruential generator's high bits.
 * @param {number} seed
 */
function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  /** @param {number} bound */
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  /** @type {<T>(items: readonly T[]) => T[]} */
  const shuffled = (items) => {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = below(last + 1);
      [result[last], result[other]] = [result[other], result[last]];
    }
    return result;
  };
  /** @type {<T>(items: readonly T[]) => T} */
  const pick = (items) => items[below(items.length)];
  return { below, shuffled, pick };
}

module.exports = { seeded };
