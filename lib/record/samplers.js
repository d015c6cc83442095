// V8's profilers on this thread: one for each inspector session, of which we keep as few as we can.
//
// A profiler that starts from cold walks the heap, cannot name the loops that were compiled before, and leaks memory
// if another is running. So recordings that overlap share one through `console.profile`, and it stays warm for a while.

const { setTimeout } = require('node:timers');
const { clock } = require('./clock.js');
const { connect, post } = require('./inspector.js');
const { ownWork } = require('./own-work.js');
const { perThread } = require('./thread-state.js');

/**
 * @import { SampledProfile } from '../../index.js'
 *
 * @typedef {object} Sampler
 * @property {import('node:inspector').Session} session
 * @property {number} interval In microseconds.
 * @property {number} users The recordings that it serves.
 * @property {boolean} isStarted Whether one of them has taken `Profiler.start`, of which a session has one.
 * @property {number} consoleProfiles Those that it runs, for anyone.
 * @property {Map<string, SampledProfile | undefined>} wanted The console profiles that are ours, by title.
 * @property {boolean} isLate Whether the program was running before it was.
 */

const WARM_MS = 5000;
/** Every session takes part in a console profile. One that is not needed for it hardly samples. */
const RESTING_INTERVAL = 1e9;

const pool = perThread('samplers', () => ({
  /** @type {Sampler[]} */
  samplers: [],
  titles: 0,
  /** @type {{ end: () => unknown, since: number } | undefined} The profile that nobody reads. */
  keepWarm: undefined,
  /** @type {NodeJS.Timeout | undefined} */
  timer: undefined,
}));

/**
 * Node's own sessions complain of a console profile on stderr, and a debugger would show it.
 * @param {boolean} [despiteDebugger]
 */
const canUseConsole = (despiteDebugger) =>
  !process.env.NODE_V8_COVERAGE &&
  !/(^|\s)--(cpu|heap)[-_]prof(\s|$)/.test(`${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`) &&
  (despiteDebugger || !require('node:inspector').url());

/** @param {Sampler} sampler */
const isRunning = (sampler) => sampler.isStarted || sampler.consoleProfiles > 0;

/**
 * @param {Sampler} sampler
 * @param {number} interval
 */
function setSamplingInterval(sampler, interval) {
  post(sampler.session, 'Profiler.setSamplingInterval', { interval });
  sampler.interval = interval;
}

/**
 * Returns what ends it.
 * @param {Sampler} [source] The one whose profile is wanted.
 */
function startConsoleProfile(source) {
  const { console } = require('node:inspector');
  const title = `cpuprof-native ${++pool.titles}`;
  for (const sampler of pool.samplers) if (!isRunning(sampler)) setSamplingInterval(sampler, RESTING_INTERVAL);
  source?.wanted.set(title, undefined);
  console.profile(title);
  return () => {
    console.profileEnd(title);
    const profile = /** @type {SampledProfile} */ (source?.wanted.get(title));
    source?.wanted.delete(title);
    return profile;
  };
}

/** The profile that does it is renewed, since it grows with its age. */
function keepWarm() {
  const old = pool.keepWarm;
  const isFresh = old && clock() - old.since < WARM_MS * 1000 && pool.samplers.every((it) => it.consoleProfiles > 0);
  if (!isFresh) {
    pool.keepWarm = { end: startConsoleProfile(), since: clock() };
    old?.end();
  }
  pool.timer ??= setTimeout(coolDown, WARM_MS).unref();
  pool.timer.refresh();
}

function coolDown() {
  ownWork(() => pool.keepWarm?.end());
  pool.keepWarm = undefined;
}

function addSampler() {
  /** @type {Sampler} */
  const sampler = {
    session: connect(),
    interval: 0,
    users: 0,
    isStarted: false,
    consoleProfiles: 0,
    wanted: new Map(),
    isLate: true,
  };
  // V8 has compiled the shared `emit` for the program's events. Ours would make it throw that code away.
  sampler.session.emit = (/** @type {string | symbol} */ event, /** @type {any} */ { params } = {}) => {
    if (event === 'Profiler.consoleProfileStarted') sampler.consoleProfiles++;
    if (event !== 'Profiler.consoleProfileFinished') return true;
    sampler.consoleProfiles--;
    // The program's own `console.profileEnd()` may end ours early.
    if (sampler.wanted.has(params.title)) sampler.wanted.set(params.title, params.profile);
    return true;
  };
  post(sampler.session, 'Profiler.enable');
  pool.samplers.push(sampler);
  return sampler;
}

/**
 * @param {number} interval
 * @param {boolean} isLate
 */
function coldSampler(interval, isLate) {
  if (pool.samplers.every(isRunning) && pool.samplers.some((it) => it.users === 0)) coolDown();
  const sampler = pool.samplers.find((it) => !isRunning(it)) ?? addSampler();
  setSamplingInterval(sampler, interval);
  return Object.assign(sampler, { isLate });
}

/**
 * Starts one of V8's profiles. They overlap freely.
 * @param {number} milliseconds Between samples.
 * @param {boolean} isLate Whether the program has begun.
 * @param {boolean} isRotated Whether it is renewed again and again, where each cold start would stall the program.
 */
function startProfile(milliseconds, isLate, isRotated) {
  const interval = Math.max(1, Math.round(milliseconds * 1000));
  const fits = (/** @type {Sampler} */ it) =>
    isRunning(it) && it.interval === interval && (!it.isStarted || canUseConsole(isRotated));
  const sampler = pool.samplers.find(fits) ?? coldSampler(interval, isLate);
  const endConsoleProfile = sampler.isStarted ? startConsoleProfile(sampler) : undefined;
  if (!endConsoleProfile) post(sampler.session, 'Profiler.start');
  sampler.isStarted = true;
  sampler.users++;
  return {
    isLate: sampler.isLate,
    /**
     * @param {boolean} isLast Whether it is known that no recording follows.
     * @returns {SampledProfile}
     */
    stop(isLast) {
      if (!isLast && canUseConsole() && (sampler.users === 1 || pool.samplers.length > 1)) keepWarm();
      sampler.users--;
      if (endConsoleProfile) return endConsoleProfile();
      sampler.isStarted = false;
      return post(sampler.session, 'Profiler.stop').profile;
    },
  };
}

module.exports = { startProfile };
