const { json, native } = require('../addon.js');
const { check, checkOptions, is, rule } = require('../arguments.js');
const { Profile } = require('../profile/profile.js');
const { loadOptions } = require('./options.js');

/** @import * as api from '../../index.js' */

const IS_UNIT = is.oneOf('nanoseconds', 'microseconds', 'milliseconds', 'seconds', 'bytes', 'none');
const IS_STACK = rule('a list of frames', Array.isArray);

/** @param {any} value */
const isPosition = (value) => value == null || (Number.isInteger(value) && value >= 0 && value < 2 ** 32);
const IS_FRAME = rule(
  '{ name, file?, line?, column? }',
  (frame) =>
    typeof frame?.name === 'string' &&
    typeof (frame.file ?? '') === 'string' &&
    isPosition(frame.line) &&
    isPosition(frame.column),
);

/**
 * An invalid value becomes `NaN`. Rust's error for that names the frame, which is more useful than a type error.
 * @param {unknown} value
 */
const numberOf = (value) => (typeof value === 'number' ? value : Number.NaN);

/** @implements {api.ProfileBuilder} */
class ProfileBuilder {
  #handle;
  #root;
  /** @type {Map<string, { file: string, line: number, column: number, id: number }>} The last frame of each name. */
  #recent = new Map();

  /** @param {api.BuilderOptions} [options] */
  constructor(options) {
    const { name, unit = 'milliseconds' } = checkOptions(options, { name: is.string, unit: IS_UNIT });
    const { root, encoded } = loadOptions({ name, sourceMaps: false });
    this.#root = root;
    this.#handle = native((addon) => new addon.NativeBuilder(json(unit), encoded));
  }

  /**
   * @param {readonly api.Frame[]} stack
   * @param {number} weight
   */
  appendSample(stack, weight) {
    const ids = Array.from(check('stack', stack, IS_STACK), (frame) => this.#idOf(frame));
    native(() => this.#handle.append(ids, numberOf(weight)));
    return this;
  }

  /**
   * @param {api.Frame} frame
   * @param {number} at
   */
  enterFrame(frame, at) {
    const id = this.#idOf(frame);
    native(() => this.#handle.enter(id, numberOf(at)));
    return this;
  }

  /**
   * @param {api.Frame} frame
   * @param {number} at
   */
  leaveFrame(frame, at) {
    const id = this.#idOf(frame);
    native(() => this.#handle.leave(id, numberOf(at)));
    return this;
  }

  build() {
    return new Profile(
      native(() => this.#handle.build()),
      { root: this.#root },
    );
  }

  /** @param {api.Frame} frame */
  #idOf(frame) {
    const { name } = check('a frame', frame, IS_FRAME);
    const [file, line, column] = [frame.file ?? '', frame.line ?? 0, frame.column ?? 0];
    const recent = this.#recent.get(name);
    if (recent?.file === file && recent.line === line && recent.column === column) return recent.id;
    const id = native(() => this.#handle.functionId(name, file, line, column));
    this.#recent.set(name, { file, line, column, id });
    return id;
  }
}

exports.ProfileBuilder = ProfileBuilder;
