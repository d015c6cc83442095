const { check, is, reportOptions } = require('../arguments.js');
const { messageOf } = require('../errors.js');
const { saveAtEndings } = require('./endings.js');
const { nameOf } = require('./options.js');
const { ownWork } = require('./own-work.js');
const { startRecording } = require('./recording.js');

/**
 * @import * as api from '../../index.js'
 * @typedef {(recording: api.Recording) => unknown} Action
 */

/** @type {Set<() => void>} For each capture with something left to do, what does it without throwing. */
const unfinished = new Set();

/** @param {unknown} error */
const reportFailure = (error) => require('../output/notice.js').notice(messageOf(error));

/** Ends every capture and runs its actions. Failures are printed, so that the exit status stays the program's. */
function finishCaptures() {
  for (const finish of unfinished) finish();
}

// First in line, since a handler of the program's may throw or exit.
process.prependListener('exit', finishCaptures);

/** @param {boolean} isEnd A program that handles a signal may still want its own captures. */
function saveCaptures(isEnd) {
  if (!isEnd) return;
  finishCaptures();
  require('../output/async-files.js').finishWrites();
}

/**
 * @param {string} name
 * @param {Parameters<typeof startRecording>[1]} [options]
 * @param {() => void} [release] Called when the program itself ends the capture.
 */
function startCapture(name, options, release) {
  saveAtEndings(saveCaptures, { onSignals: false });
  const recorder = startRecording(name, options);
  /** @type {Action[]} */
  const actions = [];
  /** @type {api.Recording | undefined} */
  let recording;

  /**
   * @param {(error: unknown) => void} onFailure
   * @param {boolean} [isLast]
   */
  function end(onFailure, isLast) {
    recording ??= ownWork(() => recorder.end({ isLast }));
    // Taken off one by one: if an action exits the process, the exit handler runs the rest.
    for (let action = actions.shift(); action; action = actions.shift()) {
      try {
        action(recording);
      } catch (error) {
        onFailure(error);
      }
    }
    unfinished.delete(finish);
    return recording;
  }

  function finish() {
    try {
      end(reportFailure, true);
    } catch (error) {
      reportFailure(error);
    }
  }

  /** @param {Action} action */
  function onEnd(action) {
    check('callback', action, is.function);
    if (recording && actions.length === 0) action(recording);
    else actions.push(action);
    return capture;
  }

  /**
   * The path is settled now: the program may change folder before it ends.
   * @param {api.Path | undefined} path
   * @param {string} extension
   * @param {(recording: api.Recording, target: string) => unknown} write
   */
  function writeOnEnd(path, extension, write) {
    const target = ownWork(() => require('../output/files.js').outputPath(path || undefined, extension));
    return onEnd((ended) => write(ended, target));
  }

  /** @type {api.Capture} */
  const capture = {
    onEnd,
    mark(name) {
      const text = nameOf(name);
      if (!recording) recorder.mark(text);
      return capture;
    },
    writeToFile: (path) => writeOnEnd(path, '.cpuprofile', (ended, target) => ended.writeToFile(target)),
    writeJsonxlToFile: (path) =>
      writeOnEnd(path, '.cpuprofile.jsonxl', (ended, target) => ended.writeJsonxlToFile(target)),
    writeReport(path, options) {
      const checked = reportOptions(options);
      return writeOnEnd(path, '.html', (ended, target) => ended.writeReport(target, checked));
    },
    openReport(options) {
      const checked = reportOptions(options);
      return onEnd((ended) => ended.openReport(checked));
    },
    profileEnd() {
      if (recording) return recording;
      release?.();
      /** @type {unknown[]} */
      const failures = [];
      const ended = end((error) => failures.push(error));
      for (const failure of failures.slice(1)) reportFailure(failure);
      if (failures.length > 0) throw failures[0];
      return ended;
    },
  };
  Object.freeze(capture);

  unfinished.add(finish);
  return { capture, finish, isRunning: () => !recording };
}

module.exports = { startCapture };
