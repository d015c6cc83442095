const { preloadCapture } = require('../record/api.js');
const { isHooksThread, saveAtEndings } = require('../record/endings.js');
const { watchTestRunners } = require('../record/inline-maps.js');
const { ownWork } = require('../record/own-work.js');

/** @import { Capture, ReportOptions } from '../../index.js' */

/**
 * Records this thread until it ends.
 * @param {(capture: Capture, options: ReportOptions) => void} addAction
 */
function startPreload(addAction) {
  if (isHooksThread) return;
  ownWork(() => {
    const { capture, finish } = preloadCapture();
    addAction(capture, { sources: process.env.CPUPROF_SOURCES !== '0' });
    saveAtEndings(finish, { onSignals: true });
    watchTestRunners();
  });
}

module.exports = { startPreload };
