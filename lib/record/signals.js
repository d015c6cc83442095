/**
 * Calls `flush` on the first SIGINT and on the first SIGTERM, and then lets the signal do what it would have done.
 * Workers get no signals, so there it does nothing.
 * @param {(fatal: boolean) => void} flush Synchronous. `fatal` says that the program has no handler of its own.
 */
function flushOnSignals(flush) {
  if (!require('node:worker_threads').isMainThread) return;
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM'])) {
    // First in line and gone before the others run: signal-exit acts only when it finds itself alone.
    process.prependListener(signal, function onSignal() {
      try {
        flush(process.listenerCount(signal) === 1);
      } finally {
        process.off(signal, onSignal);
        if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
      }
    });
  }
  // A script that never waits would end without a turn of the event loop, and a signal sent to it would be lost.
  setImmediate(() => {});
}

module.exports = { flushOnSignals };
