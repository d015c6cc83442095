const { preloadCapture } = require('../record/api.js');
const { finishCaptures } = require('../record/capture.js');
const { ownWork } = require('../record/session.js');
const { flushOnSignals } = require('../record/signals.js');

/** @import { Capture, ReportOptions } from '../../index.js' */

let watchesSignals = false;

/**
 * Records this thread until it ends.
 * @param {(capture: Capture, options: ReportOptions) => void} addAction
 */
function startPreload(addAction) {
  ownWork(() => {
    const { capture, finish } = preloadCapture();
    addAction(capture, { sources: process.env.CPUPROF_SOURCES !== '0' });
    if (watchesSignals) return;
    watchesSignals = true;
    flushOnSignals((fatal) => {
      finish();
      // A program that handles the signal may still want its own captures.
      if (!fatal) return;
      finishCaptures();
      require('../output/async-files.js').finishWrites();
    });
  });
}

module.exports = { startPreload };
