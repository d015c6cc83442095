// The top-level recording functions, and which capture each of them means.

const { check, is } = require('../arguments.js');
const { invalidArgument } = require('../errors.js');
const { startCapture } = require('./capture.js');
const { createReport } = require('./recording.js');
const { ownWork } = require('./session.js');
const { captureOptions, nameOf, startTake } = require('./take.js');

/**
 * @import * as api from '../../index.js'
 * @typedef {ReturnType<typeof startCapture>} Started
 */

const DEFAULT = '';

/** @type {Map<string, Started>} One ended by the exit stays, so that the program's exit handler can ask for it. */
const byName = new Map();
/** @type {Set<ReturnType<typeof startTake>>} */
const measuring = new Set();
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
  captureOptions(options);
  let started = byName.get(key);
  if (!started?.isRunning()) {
    started = ownWork(() => startCapture(key, options, () => byName.delete(key)));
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
  const unnamed = key === DEFAULT ? [preloaded?.capture, ...measuring] : [];
  const targets = [byName.get(key)?.capture, ...unnamed].filter((target) => target !== undefined);
  if (targets.length === 0) throw notRunning(key);
  for (const target of targets) target.mark(text);
}

/**
 * @param {() => any} fn
 * @param {api.CaptureOptions} [options]
 * @returns {any} A recording, or a promise of one.
 */
function measure(fn, options) {
  check('fn', fn, is.function);
  const take = ownWork(() => startTake(typeof fn.name === 'string' ? fn.name : DEFAULT, options));
  measuring.add(take);
  /** @param {unknown} [value] */
  const end = (value) => {
    measuring.delete(take);
    return ownWork(() => take.end({ value }));
  };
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

/** The one capture that all preloads of a thread share. */
function preloadCapture() {
  preloaded ??= startCapture(DEFAULT);
  return preloaded;
}

module.exports = { createReport, mark, measure, preloadCapture, profile, profileEnd };
