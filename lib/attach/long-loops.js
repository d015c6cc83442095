// V8 cannot name a loop that it compiled before the profiler started: the time goes to the caller. A breakpoint in the
// function makes V8 drop that code, and compile it again in the profiler's sight. The breakpoint never pauses.

const { setTimeout: sleep } = require('node:timers/promises');
const { withDebugger } = require('./debugger.js');

/**
 * @import { Session } from './session.js'
 * @import { Frame } from './stack.js'
 */

const WATCH_MS = 100;
const LOOKS_APART_MS = 4;
/** A loop may be in the innermost function that stays on the stack, or in its caller. */
const INNERMOST = 2;

/**
 * Looks at the thread's stack for a moment, for the functions that stay on it.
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
  return [...found.values()];
}

/**
 * @param {Session} session
 * @param {import('./thread.js').Agent} agent
 * @param {() => Promise<unknown>} start Posts what starts the profiler.
 */
async function startNamingLoops(session, agent, start) {
  const frames = await findLongLoops(agent);
  if (frames.length === 0) return start();
  return withDebugger(session, () => {
    for (const { place } of frames) session.post('Debugger.setBreakpointByUrl', { ...place, condition: 'false' });
    return start();
  });
}

module.exports = { startNamingLoops };
