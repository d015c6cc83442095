// A `Math.random` that gives the same numbers in every run, so that random inputs take the same steps.

const { imul } = Math;
let state = 0;

/** The bits of a counter, mixed. */
function next() {
  state = (state + 0x9e3779b9) | 0;
  let bits = imul(state ^ (state >>> 16), 0x85ebca6b);
  bits = imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

const random = () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;

/**
 * Starts the numbers that belong to a name. Gives what goes back to the earlier ones.
 * @param {string} name
 */
function seed(name) {
  const earlier = state;
  state = 0;
  for (let at = 0; at < name.length; at++) state = next() ^ name.charCodeAt(at);
  return () => {
    state = earlier;
  };
}

/** @param {{ Math: Math }} global */
function replaceRandom(global) {
  // A program may have frozen or replaced it.
  Reflect.set(Object(global.Math), 'random', random);
}

module.exports = { replaceRandom, seed };
