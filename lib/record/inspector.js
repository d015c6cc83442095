const { codedError } = require('../errors.js');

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

module.exports = { connect, post };
