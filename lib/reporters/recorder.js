// Runs beside the tests: notes when each one runs, and turns each file's recording into a compact part.

const { join } = require('node:path');
const { json, native } = require('../addon.js');
const { messageOf } = require('../errors.js');
const { optionsWithMaps } = require('../load/source-maps.js');
const { Recorder: ThreadRecorder } = require('../record/recorder.js');

/**
 * @typedef {object} Part What one file's tests cost.
 * @property {string} file
 * @property {(string | null)[]} keys By which the reporter knows the tests that `packed` holds; null if disowned.
 * @property {string} [packed]
 * @property {string} [fault]
 *
 * @typedef {Pick<import('../../index.js').CaptureOptions, 'interval' | 'allocations'>} Sampling
 * @typedef {{ time: number, cpu: number, bytes: number }} Moment
 * @typedef {{ key: string | null, spans: { from: number, to: number, cpu: number }[], hooks: number, bytes: number, since?: Moment }} Timed
 */

/** Records one file. No method throws: a fault ends the recording, and is told in the part. */
class Recorder {
  #runner;
  /** @type {Map<unknown, Timed>} */
  #tests = new Map();
  /** @type {Timed | undefined} */
  #latest;
  #hooksBeforeNext = 0;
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

  /**
   * A test's body starts. Another attempt replaces the one before.
   * @param {unknown} id
   * @param {string} key
   * @param {Moment} [since]
   */
  begin(id, key, since) {
    this.#latest = { key, spans: [], bytes: 0, hooks: this.#hooksBeforeNext };
    this.#hooksBeforeNext = 0;
    this.#tests.set(id, this.#latest);
    this.#latest.since = since ?? this.now();
  }

  /**
   * The body ends or is interrupted.
   * @param {unknown} id
   */
  pause(id) {
    const test = this.#tests.get(id);
    if (!test?.since) return;
    const { time, cpu } = this.#clocks();
    test.bytes += this.#bytes() - test.since.bytes;
    test.spans.push({ from: test.since.time, to: time, cpu: cpu - test.since.cpu });
    test.since = undefined;
    this.#latest = test;
  }

  /** @param {unknown} id */
  resume(id) {
    const test = this.#tests.get(id);
    if (test) test.since ??= this.now();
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
   * @param {boolean} leads Whether it prepares the next test, or else belongs to the latest.
   */
  hook(leads) {
    /** @type {number | undefined} */
    let since = this.#clocks().cpu;
    const test = leads ? undefined : this.#latest;
    return () => {
      const cpu = since === undefined ? 0 : this.#clocks().cpu - since;
      since = undefined;
      if (test) test.hooks += cpu;
      else this.#hooksBeforeNext += cpu;
    };
  }

  /**
   * @param {string} file
   * @param {string} root
   * @param {import('../../index.js').SourceMapLookUp} lookUp For scripts that were transformed as they were loaded.
   * @returns {Part}
   */
  finish(file, root, lookUp) {
    for (const id of this.#tests.keys()) this.pause(id);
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
    const tests = timed.map(({ spans, hooks, bytes }) => ({
      hooks,
      spans,
      allocated: session.hasAllocations ? bytes : undefined,
    }));
    const timetable = json({ runner: this.#runner, ownFolder: join(__dirname, '..'), tests });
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

exports.Recorder = Recorder;
