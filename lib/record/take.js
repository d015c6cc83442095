const { basename } = require('node:path');
const { threadId } = require('node:worker_threads');
const { check, checkOptions, is, rule } = require('../arguments.js');
const { recordingOf } = require('./recording.js');
const { startSession } = require('./session.js');

/** @import { CaptureOptions } from '../../index.js' */

const IS_NAME = rule('a string', (name) => typeof name === 'string' || typeof name === 'number');

/** @param {unknown} name */
const nameOf = (name) => String(check('name', name, IS_NAME));

/** @param {CaptureOptions} [options] */
const captureOptions = (options) => checkOptions(options, { interval: is.interval });

/**
 * A session with marks, which ends in a Recording.
 * @param {string} name
 * @param {CaptureOptions} [options]
 */
function startTake(name, options) {
  const root = process.cwd();
  const session = startSession(captureOptions(options));
  /** @type {{ name: string, time: number }[]} */
  const marks = [];
  return {
    /** @param {string} name */
    mark(name) {
      marks.push({ name, time: session.now() });
    },
    /**
     * @template {object} Extra
     * @param {Extra} [extra]
     */
    end(extra) {
      const data = Object.assign(session.stop(), {
        title: name || basename(process.argv[1] ?? '') || 'node',
        x_marks: marks.map(({ name, time }) => ({ name, timestamp: session.align(time) })),
        x_threadName: threadId === 0 ? 'main' : `worker ${threadId}`,
        x_pid: process.pid,
        x_tid: threadId,
      });
      return recordingOf(data, root, extra);
    },
  };
}

module.exports = { captureOptions, nameOf, startTake };
