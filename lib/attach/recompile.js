// Runs in the target, as a part of the agent.

/**
 * Makes V8 drop the compiled code of the functions at these places, by asking where they could have breakpoints.
 *
 * The program must not run until the debugger is off again, so this is one call and not several requests. A loop that
 * resumes under the debugger can crash the process if it has a breakpoint, and on Node 22 stop taking interrupts.
 * @param {import('./stack.js').Frame['place'][]} places
 */
function recompile(places) {
  const session = new (require('node:inspector').Session)();
  /** @type {object[]} */
  const starts = [];
  session.on('Debugger.scriptParsed', ({ params: { scriptId, hash } }) => {
    for (const { scriptHash, ...position } of places) if (scriptHash === hash) starts.push({ scriptId, ...position });
  });
  session.connect();
  try {
    session.post('Debugger.enable', { maxScriptsCacheSize: 0 });
    for (const start of starts) session.post('Debugger.getPossibleBreakpoints', { start, restrictToFunction: true });
  } finally {
    session.disconnect();
  }
}

module.exports = { recompile };
