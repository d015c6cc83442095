// Runs beside the tests: notes when each one runs, and turns each file's recording into a compact part.

const { join } = require('node:path');
const { json, native } = require('../addon.js');
const { messageOf } = require('../errors.js');
const { optionsWithMaps } = require('../load/source-maps.js');
const { ownWorkWatchers } = require('../record/notes.js');
const { Recorder: ThreadRecorder } = require('../record/recorder.js');

/**
 * @typedef {object} Part What one file's tests cost.
 * @property {string} file
 * @property {(string | null)[]} keys By which the reporter knows the tests that `packed` holds; null if disowned.
 * @property {string} [packed]
 * @property {string} [fault]
 * @property {string} [warning]
 *
 * @typedef {Pick<import('../../index.js').CaptureOptions, 'interval' | 'allocations'> & { steps?: boolean }} Sampling
 * @typedef {Recorder | import('./steps/recorder.js').StepRecorder} AnyRecorder
 * @typedef {{ time: number, cpu: number, bytes: number }} Moment
 * @typedef {{ from: number, to: number, cpu: number }} Span
 * @typedef {{ name: string, isShared?: boolean }} Hook `isShared` if it serves every file.
 * @typedef {Hook & { spans: Span[], since?: Omit<Moment, 'bytes'> }} HookCall
 * @typedef {{ key: string | null, spans: Span[], hooks: HookCall[], between: number, bytes: number, since?: Moment }} Timed
 */

/** @type {(from: Omit<Moment, 'bytes'>, to: Omit<Moment, 'bytes'>) => Span} */
const spanOf = (from, to) => ({ from: from.time, to: to.time, cpu: to.cpu - from.cpu });

/**
 * One entry for each hook that ran for a test.
 * @param {Timed} timed
 * @param {number} test
 */
function chargesOf({ hooks }, test) {
  /** @type {Map<string, Hook & { test: number, spans: Span[] }>} */
  const charges = new Map();
  for (const { name, isShared, spans } of hooks) {
    const charge = charges.get(name) ?? { name, isShared, test, spans: [] };
    charges.set(name, charge);
    for (const span of spans) charge.spans.push(span);
  }
  return [...charges.values()];
}

/** Records one file. No method throws: a fault ends the recording, and is told in the part. */
class Recorder {
  #runner;
  /** @type {Map<unknown, Timed>} */
  #tests = new Map();
  /** @type {Timed | undefined} */
  #latest;
  /** @type {HookCall[]} */
  #hooksBeforeNext = [];
  /** @type {Set<Timed | HookCall>} */
  #running = new Set();
  /** The CPU time outside of bodies and hooks since the latest body began. */
  #between = 0;
  /** @type {number | undefined} The CPU clock when a body or a hook ended, until the next starts. */
  #endedAt;
  /** @type {ThreadRecorder | undefined} */
  #session;
  /** @type {string | undefined} */
  #fault;

  /**
   * @param {'jest' | 'mocha' | 'vitest' | 'node-test'} runner
   * @param {Sampling} [sampling]
   */
  constructor(runner, { interval, allocations } = {}) {
    this.#runner = runner;
    try {
      this.#session = new ThreadRecorder({ interval, allocations, isBare: true });
      ownWorkWatchers.add(this.#leaveOut);
    } catch (error) {
      this.#fault = messageOf(error);
    }
  }

  /**
   * The moment at which something starts. The bytes are read first, since that takes time.
   * @returns {Moment}
   */
  now() {
    const bytes = this.#bytes();
    return { ...this.#clocks(), bytes };
  }

  #bytes() {
    return this.#session?.hasAllocations ? native((addon) => addon.allocatedBytes()) : 0;
  }

  #clocks() {
    return this.#session ? native((addon) => ({ cpu: addon.threadCpuTime(), time: addon.now() })) : { cpu: 0, time: 0 };
  }

  /** @param {Timed | HookCall} timed */
  #start(timed, since = 'bytes' in timed ? this.now() : this.#clocks()) {
    timed.since = since;
    this.#running.add(timed);
    this.#closeGap(since);
  }

  /** @param {Timed | HookCall} timed */
  #stop(timed) {
    if (!timed.since) return;
    const end = this.#clocks();
    if ('bytes' in timed) timed.bytes += this.#bytes() - timed.since.bytes;
    timed.spans.push(spanOf(timed.since, end));
    timed.since = undefined;
    this.#running.delete(timed);
    this.#endedAt = end.cpu;
  }

  /** What it costs to start, end or read a capture inside a test is no part of that test. */
  #leaveOut = () => {
    const running = [...this.#running];
    for (const timed of running) this.#stop(timed);
    this.#endedAt = undefined;
    return () => {
      for (const timed of running) this.#start(timed);
    };
  };

  /** @param {{ cpu: number }} start Of a body or a hook. */
  #closeGap({ cpu }) {
    if (this.#latest) this.#between += Math.max(0, cpu - (this.#endedAt ?? cpu));
    this.#endedAt = undefined;
  }

  /**
   * A test's body starts. Another attempt replaces the one before.
   * @param {unknown} id
   * @param {string} key
   * @param {Moment} [since]
   */
  begin(id, key, since) {
    /** @type {Timed} */
    const test = { key, spans: [], bytes: 0, between: 0, hooks: this.#hooksBeforeNext.splice(0) };
    this.#tests.set(id, test);
    this.#start(test, since);
    test.between = this.#between;
    this.#between = 0;
    this.#latest = test;
  }

  /**
   * The body ends or is interrupted.
   * @param {unknown} id
   */
  pause(id) {
    const test = this.#tests.get(id);
    if (!test?.since) return;
    this.#stop(test);
    this.#latest = test;
  }

  /** @param {unknown} id */
  resume(id) {
    const test = this.#tests.get(id);
    if (test && !test.since) this.#start(test);
  }

  /**
   * What has run as this test's body so far was a fixture.
   * @param {unknown} id
   * @param {Hook} hook
   */
  recast(id, hook) {
    const test = this.#tests.get(id);
    if (!test?.since) return;
    this.#stop(test);
    test.hooks.push({ ...hook, spans: test.spans.splice(0) });
    test.bytes = 0;
    this.#start(test);
  }

  /**
   * The runner will not tell of this test as one that ran, so a namesake would get its figures. Its time stays, since
   * it may overlap another test's.
   * @param {unknown} id
   */
  disown(id) {
    const test = this.#tests.get(id);
    if (test) test.key = null;
  }

  /**
   * A hook starts, and ends when the result is first called.
   * @param {Hook} hook
   * @param {boolean} leads Whether it prepares the next test, or else belongs to the latest.
   */
  hook(hook, leads) {
    const test = leads ? undefined : this.#latest;
    /** @type {HookCall} */
    const call = { ...hook, spans: [] };
    this.#start(call);
    return () => {
      if (!call.since) return;
      this.#stop(call);
      (test?.hooks ?? this.#hooksBeforeNext).push(call);
    };
  }

  /**
   * @param {string} file
   * @param {string} root
   * @param {import('../../index.js').SourceMapLookUp} lookUp For scripts that were transformed as they were loaded.
   * @returns {Part}
   */
  finish(file, root, lookUp) {
    ownWorkWatchers.delete(this.#leaveOut);
    for (const id of this.#tests.keys()) this.pause(id);
    for (const call of this.#hooksBeforeNext) this.#latest?.hooks.push(call);
    const tests = [...this.#tests.values()];
    try {
      if (!this.#session) return { file, keys: [], fault: this.#fault };
      const packed = this.#measure(this.#session, tests, root, lookUp);
      return { file, keys: tests.map(({ key }) => key), packed };
    } catch (error) {
      return { file, keys: [], fault: messageOf(error) };
    }
  }

  /**
   * @param {ThreadRecorder} session
   * @param {Timed[]} timed
   * @param {string} root
   * @param {import('../../index.js').SourceMapLookUp} lookUp
   */
  #measure(session, timed, root, lookUp) {
    const recorded = /** @type {import('../../dist/addon.js').NativeRecording} */ (session.stop());
    const tests = timed.map(({ spans, between, bytes }) => ({
      between,
      spans,
      allocated: session.hasAllocations ? bytes : undefined,
    }));
    const hooks = timed.flatMap(chargesOf);
    const timetable = json({ runner: this.#runner, ownFolder: join(__dirname, '..'), tests, hooks });
    const recording = native(() => recorded.load('{}'));
    recorded.dispose();
    try {
      const measured = native((addon) => new addon.NativeMeasuredFile(recording, timetable));
      const options = optionsWithMaps(
        native(() => measured.scripts()),
        root,
        lookUp,
      );
      return native(() => measured.pack(options));
    } finally {
      recording.dispose();
    }
  }
}

/** @type {(...args: ConstructorParameters<typeof Recorder>) => AnyRecorder} */
const newRecorder = (runner, sampling) =>
  sampling?.steps ? new (require('./steps/recorder.js').StepRecorder)(runner) : new Recorder(runner, sampling);

module.exports = { Recorder, newRecorder };
