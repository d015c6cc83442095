// What a finished capture offers. Methods are closures, so that they can be passed around as callbacks.

const { basename } = require('node:path');
const { json, native } = require('../addon.js');
const { entryScript } = require('./entry-script.js');
const { ownWork } = require('./notes.js');
const { Recorder } = require('./recorder.js');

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
 * @param {import('../../dist/addon.js').NativeRecording} handle
 * @param {string} root The working directory when recording began.
 * @param {Extra} [extra]
 * @returns {api.Recording & Extra}
 */
function recordingOf(handle, root, extra) {
  /** @type {Record<string, api.Profile>} */
  const profiles = {};
  const analysed = (metric = 'time') =>
    (profiles[metric] ??= ownWork(() => {
      const { Profile } = require('../profile/profile.js');
      return new Profile(
        native(() => handle.load(json({ root, metric }))),
        { root },
      );
    }));
  const heap = (/** @type {string} */ metric) => (handle.hasHeaps() ? analysed(metric) : null);
  const report = Object.freeze(reportOf(() => [analysed(), heap('allocated') ?? [], heap('retained') ?? []].flat()));
  /** @type {api.Recording['data'] | undefined} Once it has been read, the program may have added to it. */
  let data;
  /** @type {() => Pieces} */
  const cpuprofile = () =>
    data ? require('../output/json.js').jsonPieces(data) : [native(() => handle.toCpuprofile())];
  const bytes = () => Buffer.concat(Array.from(cpuprofile(), (piece) => Buffer.from(piece)));
  const jsonxl = () => [native((addon) => addon.encodeJsonxl(bytes()))];
  /** @type {api.Recording} */
  const recording = {
    get data() {
      data ??= ownWork(() => JSON.parse(native(() => handle.toCpuprofile()).toString()));
      return /** @type {api.Recording["data"]} */ (data);
    },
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
    writeToFile: (path) => write(path, '.cpuprofile', cpuprofile),
    writeToFileAsync: (path) => writeAsync(path, '.cpuprofile', cpuprofile),
    writeJsonxlToFile: (path) => write(path, '.cpuprofile.jsonxl', jsonxl),
    writeReport: report.writeToFile,
    openReport: report.open,
  };
  return Object.freeze(Object.assign(recording, extra));
}

/**
 * A recorder that ends in a Recording.
 * @param {string} name
 * @param {ConstructorParameters<typeof Recorder>[0]} [options]
 */
function startRecording(name, options) {
  const root = process.cwd();
  const recorder = new Recorder({ ...options, title: name || basename(entryScript()) || 'node' });
  /** @type {<Extra extends object>(extra?: Extra) => api.Recording & Extra} */
  const end = (extra) => recordingOf(/** @type {any} */ (recorder.stop()), root, extra);
  return { recorder, root, end };
}

module.exports = { createReport, startRecording };
