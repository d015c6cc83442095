// V8 cannot name a loop that it compiled before the profiler started: the time goes to the caller. So the functions that
// stay on the stack are compiled again, in the profiler's sight.

const { setTimeout: sleep } = require('node:timers/promises');

/** @import { Frame } from './stack.js' */

const WATCH_MS = 100;
const LOOKS_APART_MS = 4;
/** A loop may be in the innermost function that stays on the stack, or in its caller. */
const INNERMOST = 2;

/**
 * Looks at the thread's stack for a moment, for the places of the functions that stay on it.
 * @param {import('./thread.js').Agent} agent
 */
async function findLongLoops(agent) {
  /** @type {Map<string, Frame>} */
  const found = new Map();
  let previous = new Set();
  for (let since = performance.now(), looks = 0; looks < 3 || performance.now() - since < WATCH_MS; looks++) {
    /** @type {Frame[]} */
    const stack = await agent('stack');
    for (const frame of stack.filter(({ id }) => previous.has(id)).slice(0, INNERMOST)) found.set(frame.id, frame);
    previous = new Set(stack.map(({ id }) => id));
    await sleep(LOOKS_APART_MS);
  }
  return Array.from(found.values(), ({ place }) => place);
}

module.exports = { findLongLoops };
