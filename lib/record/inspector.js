// The thread's own inspector. On a Node that is not in the addon's table, it is the source of the samples.

const { json } = require('../addon.js');
const { codedError, messageOf } = require('../errors.js');
const { perThread } = require('./thread-state.js');

/** @import { Session } from 'node:inspector' */

/** Never disconnect the result, nor disable its profiler: V8 then resets the coverage of the whole thread. */
function connect() {
  const session = new (require('node:inspector').Session)();
  session.connect();
  return session;
}

/**
 * @param {Session} session
 * @param {string} method
 * @param {object} [parameters]
 * @returns {any}
 */
function post(session, method, parameters) {
  /** @type {{ error: Error | null, result?: object } | undefined} */
  let reply;
  session.post(method, parameters, (error, result) => {
    reply = { error, result };
  });
  if (!reply) throw codedError('CPUPROF_INTERNAL', `the inspector did not answer ${method} at once`);
  if (reply.error) throw reply.error;
  return reply.result;
}

/** @type {() => Session} */
const sampler = () => perThread(`inspector of ${__dirname}`, connect);

/**
 * Gives the reason if it cannot.
 * @param {number} interval In microseconds.
 */
function startProfiler(interval) {
  try {
    post(sampler(), 'Profiler.enable');
    post(sampler(), 'Profiler.setSamplingInterval', { interval });
    post(sampler(), 'Profiler.start');
  } catch (error) {
    return messageOf(error);
  }
}

const stopProfiler = () => json(post(sampler(), 'Profiler.stop').profile);

/**
 * What the `sourceMappingURL` of each script says. V8's debugger lists every script of the thread to answer.
 * @param {string[]} ids
 */
function mapLinks(ids) {
  /** @type {{ links: Map<string, string>, session: Session }} */
  const { links, session } = perThread('map links', () => {
    const links = new Map();
    /** @param {any} script */
    const note = ({ params: { scriptId, url, sourceMapURL } }) =>
      sourceMapURL && !url.includes('node_modules') && links.set(scriptId, sourceMapURL);
    return { links, session: connect().on('Debugger.scriptParsed', note) };
  });
  post(session, 'Debugger.enable', { maxScriptsCacheSize: 0 });
  // To turn the debugger off would drop the counters of block coverage.
  const { NODE_V8_COVERAGE, JEST_WORKER_ID, VITEST } = process.env;
  if (NODE_V8_COVERAGE || JEST_WORKER_ID || VITEST) post(session, 'Debugger.setSkipAllPauses', { skip: true });
  else post(session, 'Debugger.disable');
  return json(ids.map((id) => links.get(id) ?? null));
}

module.exports = { connect, mapLinks, post, startProfiler, stopProfiler };
