// Workers inherit the flag, and a pool of them would open a tab each.
if (require('node:worker_threads').isMainThread) {
  require('./start.js').startPreload((capture, options) => capture.openReport(options));
}
