// What a finished capture offers. Methods are closures, so that they can be passed around as callbacks.

const { basename } = require('node:path');
const { entryScript } = require('./entry-script.js');
const { ownWork } = require('./own-work.js');
const { startThreadRecorder } = require('./thread-recorder.js');

/**
 * @import * as api from '../../index.js'
 * @import { Pieces } from '../output/files.js'
 */

/**
 * @param {api.Path | undefined} path
 * @param {string} extension
 * @param {() => Pieces} pieces
 */
const write = (path, extension, pieces) =>
  ownWork(() => require('../output/files.js').writeOutput(path || undefined, extension, pieces()));

/**
 * @param {api.Path | undefined} path
 * @param {string} extension
 * @param {() => Pieces} pieces
 */
function writeAsync(path, extension, pieces) {
  function* asOwnWork() {
    const iterator = ownWork(() => pieces()[Symbol.iterator]());
    const next = () => ownWork(() => iterator.next());
    for (let step = next(); !step.done; step = next()) yield step.value;
  }
  return ownWork(() => require('../output/async-files.js').writeOutputAsync(path || undefined, extension, asOwnWork));
}

/**
 * @param {() => api.Profile[]} metrics A profile for each.
 * @returns {api.Report}
 */
function reportOf(metrics) {
  /** @param {api.ReportOptions} [options] */
  const page = (options) => () => require('../output/html-report.js').pageOfMetrics(metrics(), options);
  return {
    writeToFile: (path, options) => write(path, '.html', page(options)),
    writeToFileAsync: (path, options) => writeAsync(path, '.html', page(options)),
    open: (options) =>
      ownWork(() => {
        const path = write(require('../output/files.js').temporaryPath('.html'), '.html', page(options));
        require('../output/open.js').openInBrowser(path);
        return path;
      }),
  };
}

/**
 * @param {api.ProfileInput} data
 * @param {string} [filename]
 */
function createReport(data, filename) {
  const profile = ownWork(() => require('../load/analyze.js').analyze(data, { name: filename || undefined }));
  return Object.freeze(reportOf(() => [profile]));
}

/**
 * @template {object} Extra
 * @param {api.Recording['data']} data
 * @param {string} root The working directory when recording began.
 * @param {Extra} [extra]
 * @returns {api.Recording & Extra}
 */
function recordingOf(data, root, extra) {
  /** @type {import('../profile/profile.js').Profile | undefined} */
  let profile;
  const analysed = () => {
    profile ??= ownWork(() => require('../load/analyze.js').analyze(data, { root }));
    return profile;
  };
  /** @type {Record<string, api.Profile>} */
  const heaps = {};
  /** @param {string} metric */
  const heap = (metric) => {
    if (!Reflect.get(data, 'x_cpuprof').heaps) return null;
    heaps[metric] ??= ownWork(() => require('../load/analyze.js').analyze(data, { root, metric }));
    return heaps[metric];
  };
  const report = Object.freeze(reportOf(() => [analysed(), heap('allocated') ?? [], heap('retained') ?? []].flat()));
  const json = () => require('../output/json.js').jsonPieces(data);
  const jsonxl = () => {
    const bytes = Buffer.concat(Array.from(json(), (piece) => Buffer.from(piece)));
    return [require('../addon.js').native((addon) => addon.encodeJsonxl(bytes))];
  };
  /** @type {api.Recording} */
  const recording = {
    data,
    report,
    get profile() {
      return analysed();
    },
    get allocations() {
      return heap('allocated');
    },
    get retained() {
      return heap('retained');
    },
    summary: (options) => ownWork(() => analysed().summary(options)),
    writeToFile: (path) => write(path, '.cpuprofile', json),
    writeToFileAsync: (path) => writeAsync(path, '.cpuprofile', json),
    writeJsonxlToFile: (path) => write(path, '.cpuprofile.jsonxl', jsonxl),
    writeReport: report.writeToFile,
    openReport: report.open,
  };
  return Object.freeze(Object.assign(recording, extra));
}

/**
 * A recorder that ends in a Recording.
 * @param {string} name
 * @param {Parameters<typeof startThreadRecorder>[0]} [options]
 */
function startRecording(name, options) {
  const root = process.cwd();
  const recorder = startThreadRecorder(options);
  return {
    mark: recorder.mark,
    /**
     * @template {object} Extra
     * @param {{ isLast?: boolean, extra?: Extra }} [options]
     */
    end({ isLast, extra } = {}) {
      const title = name || basename(entryScript()) || 'node';
      return recordingOf({ ...recorder.end(isLast), title }, root, extra);
    },
  };
}

module.exports = { createReport, startRecording };
