// The top-level recording functions, and which capture each of them means.

const { check, is } = require('../arguments.js');
const { invalidArgument } = require('../errors.js');
const { startCapture } = require('./capture.js');
const { runLabelled } = require('./probes/labels.js');
const { markAll } = require('./probes/marks.js');
const { captureOptions, nameOf } = require('./options.js');
const { ownWork } = require('./notes.js');
const { createReport, startRecording } = require('./recording.js');

/**
 * @import * as api from '../../index.js'
 * @typedef {ReturnType<typeof startCapture>} Started
 */

const DEFAULT = '';

/** @type {Map<string, Started>} One ended by the exit stays, so that the program's exit handler can ask for it. */
const byName = new Map();
/** @type {Started | undefined} Apart from the default capture, which the program may end long before it exits. */
let preloaded;

/** @param {string | undefined} name */
const keyOf = (name) => nameOf(name ?? DEFAULT);

/** @param {string} key */
const notRunning = (key) =>
  invalidArgument(`no ${key ? `capture named ${JSON.stringify(key)}` : 'default capture'} is running`);

/**
 * @param {string} [name]
 * @param {api.CaptureOptions} [options]
 */
function profile(name, options) {
  const key = keyOf(name);
  const checked = captureOptions(options);
  let started = byName.get(key);
  if (!started?.isRunning()) {
    started = ownWork(() => startCapture(key, checked, () => byName.delete(key)));
    byName.set(key, started);
  }
  return started.capture;
}

/** @param {string} [name] */
function profileEnd(name) {
  const key = keyOf(name);
  const started = byName.get(key) ?? (key === DEFAULT ? preloaded : undefined);
  if (!started) throw notRunning(key);
  return started.capture.profileEnd();
}

/**
 * @param {string} name
 * @param {string} [profileName]
 */
function mark(name, profileName) {
  const text = nameOf(name);
  const key = keyOf(profileName);
  if (key === DEFAULT) return markAll(text);
  const started = byName.get(key);
  if (!started) throw notRunning(key);
  started.capture.mark(text);
}

/**
 * @param {() => any} fn
 * @param {api.CaptureOptions} [options]
 * @returns {any} A recording, or a promise of one.
 */
function measure(fn, options) {
  check('fn', fn, is.function);
  const recorder = ownWork(() =>
    startRecording(typeof fn.name === 'string' ? fn.name : DEFAULT, captureOptions(options)),
  );
  /** @param {unknown} [value] */
  const end = (value) => ownWork(() => recorder.end({ value }));
  /** @param {unknown} error */
  const fail = (error) => {
    end();
    throw error;
  };
  let value;
  try {
    value = fn();
    if (typeof value?.then === 'function') return Promise.resolve(value).then(end, fail);
  } catch (error) {
    fail(error);
  }
  return end(value);
}

/** @type {typeof api.label} */
const label = (labels, fn) => runLabelled(check('labels', labels, is.object), check('fn', fn, is.function));

/** The one capture that all preloads of a thread share. */
function preloadCapture() {
  preloaded ??= ownWork(() => startCapture(DEFAULT, { isPreload: true }));
  return preloaded.capture;
}

module.exports = { createReport, label, mark, measure, preloadCapture, profile, profileEnd };
