const { check, checkOptions, is } = require('../arguments.js');
const { invalidArgument } = require('../errors.js');

/** @type {Map<string, Capture>} */
const running = new Map();

class Capture {
  #name;
  #session = new (require('node:inspector').Session)();
  /** @type {((recording: any) => void)[]} */
  #actions = [];
  /** @type {any} */
  #recording;

  /**
   * @param {string} name
   * @param {number} interval
   */
  constructor(name, interval) {
    this.#name = name;
    this.#session.connect();
    this.#session.post('Profiler.enable');
    this.#session.post('Profiler.setSamplingInterval', { interval: Math.ceil(interval * 1000) });
    this.#session.post('Profiler.start');
  }

  /** @param {string | URL} [path] */
  writeReport(path) {
    this.#actions.push((recording) => recording.profile.writeReport(path));
    return this;
  }

  profileEnd() {
    if (this.#recording) return this.#recording;
    this.#session.post('Profiler.stop', (_, { profile: data }) => {
      this.#recording = { data, profile: require('../load/analyze.js').analyze(data) };
    });
    this.#session.disconnect();
    running.delete(this.#name);
    if (running.size === 0) process.off('exit', endAll);
    for (const action of this.#actions) action(this.#recording);
    return this.#recording;
  }
}

function endAll() {
  for (const capture of running.values()) capture.profileEnd();
}

/**
 * @param {string} [name]
 * @param {{ interval?: number }} [options]
 */
function profile(name = 'default', options = undefined) {
  const { interval = 1 } = checkOptions(options, { interval: is.positive });
  if (running.size === 0) process.on('exit', endAll);
  const capture = running.get(check('name', name, is.string)) ?? new Capture(name, interval);
  running.set(name, capture);
  return capture;
}

/** @param {string} [name] */
function profileEnd(name = 'default') {
  const capture = running.get(name);
  if (!capture) throw invalidArgument(`no capture named ${JSON.stringify(name)} is running`);
  return capture.profileEnd();
}

module.exports = { profile, profileEnd };
