const { isMainThread, parentPort } = require('node:worker_threads');

/** @import { Capture, ReportOptions } from '../../index.js' */

/** Node's own thread for module hooks has no parent port, and runs nothing of the program's. */
const isHooksThread = !isMainThread && !parentPort;

/** Windows has no signals for the addon to guard, so there Ctrl-C is seen only by an event loop that turns. */
function saveOnWindowsInterrupt() {
  if (process.platform !== 'win32' || !isMainThread) return;
  process.prependOnceListener('SIGINT', () => {
    if (process.rawListeners('SIGINT').length > 0) return;
    require('../record/recorder.js').beforeEnd();
    require('../addon.js').native((addon) => addon.noteExit(true));
    process.kill(process.pid, 'SIGINT');
  });
}

/**
 * Records this thread until it ends.
 * @param {(capture: Capture, options: ReportOptions) => void} addAction
 */
function startPreload(addAction) {
  if (isHooksThread) return;
  addAction(require('../record/api.js').preloadCapture(), { sources: process.env.CPUPROF_SOURCES !== '0' });
  saveOnWindowsInterrupt();
}

module.exports = { isHooksThread, saveOnWindowsInterrupt, startPreload };
