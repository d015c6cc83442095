/**
 * Posts requests while the debugger is on. They are sent together, so it is on only for as long as they take.
 * @template T
 * @param {import('./session.js').Session} session
 * @param {() => Promise<T>} post
 */
async function withDebugger(session, post) {
  // Or a `debugger` statement would pause the program.
  session.post('Debugger.setSkipAllPauses', { skip: true });
  // Chromium lets some requests overtake this one, so it is awaited.
  await Promise.all([
    session.post('Debugger.enable', { maxScriptsCacheSize: 0 }),
    session.post('Debugger.setSkipAllPauses', { skip: true }),
  ]);
  const [result] = await Promise.all([post(), session.post('Debugger.disable')]);
  return result;
}

module.exports = { withDebugger };
