const { check, is, reportOptions } = require('../arguments.js');
const { messageOf } = require('../errors.js');
const { nameOf } = require('./options.js');
const { ownWork } = require('./notes.js');
const { startRecording } = require('./recording.js');

/**
 * @import * as api from '../../index.js'
 * @typedef {(recording: api.Recording) => unknown} Action
 */

/** @param {unknown} error */
const reportFailure = (error) => require('../output/notice.js').notice(messageOf(error));

/**
 * @param {string} name
 * @param {Parameters<typeof startRecording>[1]} [options]
 * @param {() => void} [release] Called when the program itself ends the capture.
 */
function startCapture(name, options, release) {
  const { recorder, root, end: endRecording } = startRecording(name, { ...options, beforeEnd });
  /** @type {Action[]} */
  const actions = [];
  /** @type {api.Recording | undefined} */
  let recording;
  /** Whether an action is one that the addon cannot do. */
  let needsScript = false;

  /** @param {(error: unknown) => void} onFailure */
  function end(onFailure) {
    recording ??= ownWork(endRecording);
    process.once('exit', beforeEnd);
    // Taken off one by one: if an action exits the process, the exit handler runs the rest.
    for (let action = actions.shift(); action; action = actions.shift()) {
      try {
        action(recording);
      } catch (error) {
        onFailure(error);
      }
    }
    process.off('exit', beforeEnd);
    return recording;
  }

  /** Otherwise the addon writes the files, after the program's exit listeners. Failures leave its status as it is. */
  function beforeEnd() {
    try {
      if (needsScript || recording) end(reportFailure);
    } catch (error) {
      reportFailure(error);
    }
  }

  /**
   * @param {Action} action
   * @param {object} [destination] The same action, for the addon.
   */
  function addAction(action, destination) {
    if (recording && actions.length === 0) action(recording);
    else actions.push(action);
    if (!destination) needsScript = true;
    else if (!recording) recorder.saveAtEnd(destination);
    return capture;
  }

  /**
   * The path is settled now: the program may change folder before it ends.
   * @param {api.Path | undefined} path
   * @param {string} extension
   * @param {object} destination
   * @param {(recording: api.Recording, target: string) => unknown} write
   */
  function writeOnEnd(path, extension, destination, write) {
    const { descriptorOf, outputPath } = ownWork(() => require('../output/files.js'));
    const target = outputPath(path || undefined, extension);
    const isFile = descriptorOf(target) === undefined;
    return addAction((ended) => write(ended, target), isFile ? { ...destination, path: target } : undefined);
  }

  /** @param {api.ReportOptions} options */
  const report = (options) => ({
    kind: 'report',
    ...ownWork(() => require('../output/html-report.js').pageSettings(root, options)),
  });

  /** @type {api.Capture} */
  const capture = {
    onEnd: (callback) => addAction(check('callback', callback, is.function)),
    mark(name) {
      const text = nameOf(name);
      if (!recording) recorder.mark(text);
      return capture;
    },
    writeToFile: (path) =>
      writeOnEnd(path, '.cpuprofile', { kind: 'cpuprofile' }, (ended, target) => ended.writeToFile(target)),
    writeJsonxlToFile: (path) =>
      writeOnEnd(path, '.cpuprofile.jsonxl', { kind: 'jsonxl' }, (ended, target) => ended.writeJsonxlToFile(target)),
    writeReport(path, options) {
      const checked = reportOptions(options);
      return writeOnEnd(path, '.html', report(checked), (ended, target) => ended.writeReport(target, checked));
    },
    openReport(options) {
      const checked = reportOptions(options);
      const path = ownWork(() => require('../output/files.js').temporaryPath('.html'));
      const browsers = ownWork(() => require('../output/open.js').browsersFor(path));
      return addAction((ended) => ended.openReport(checked), { ...report(checked), path, browsers });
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
  return { capture: Object.freeze(capture), isRunning: () => !recording };
}

module.exports = { startCapture };
