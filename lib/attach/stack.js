// Runs in the target, as a part of the agent.

/** @typedef {{ id: string, place: { scriptHash: string, lineNumber: number, columnNumber: number } }} Frame */

const DEPTH = 30;

/** @returns {any[]} V8's call sites. The program's own settings are put back before it runs again. */
function callSites() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const hadOwn = Object.hasOwn(Error, 'prepareStackTrace');
  // These fail in silence under --frozen-intrinsics.
  Reflect.set(Error, 'prepareStackTrace', (/** @type {Error} */ _, /** @type {unknown} */ sites) => sites);
  Reflect.set(Error, 'stackTraceLimit', DEPTH);
  try {
    const { stack } = new Error();
    return Array.isArray(stack) ? stack : [];
  } finally {
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
    if (hadOwn) Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    else Reflect.deleteProperty(Error, 'prepareStackTrace');
  }
}

/** @returns {Frame[]} The program's own frames that this call has interrupted, innermost first. */
const interruptedFrames = () =>
  callSites()
    .filter((site) => site.getFileName() && !site.getFileName().startsWith('node:') && !site.isAsync())
    .map((site) => ({
      id: `${site.getFileName()}:${site.getEnclosingLineNumber()}:${site.getEnclosingColumnNumber()}`,
      place: {
        scriptHash: site.getScriptHash(),
        lineNumber: site.getLineNumber() - 1,
        columnNumber: site.getColumnNumber() - 1,
      },
    }));

module.exports = { interruptedFrames };
