// An open inspector lets anyone on the machine run code in the process, so one that we opened is seen to be closed.

const { setTimeout: sleep } = require('node:timers/promises');
const { connect } = require('./connection.js');
const { listeners } = require('./processes.js');

const CLOSES_WITHIN_MS = 1000;

/**
 * @param {number} pid
 * @param {string} [target] What `attach` can reach the inspector by.
 */
const howToClose = (pid, target = "<the ws:// URL on the process's stderr>") =>
  `Anyone on this machine can run code in process ${pid} through an open inspector. To close it, run ` +
  `"cpuprof attach ${target} --close", or restart the process.`;

/**
 * The target closes the port, and with it this connection. If we hang up at the same moment, Node can crash.
 * @param {import('./session.js').Session} session
 */
const closePort = (session) => session.call(() => /** @type {any} */ (process)._debugEnd()).catch(() => {});

/**
 * @param {number} pid
 * @param {URL} url
 */
async function closesSoon(pid, url) {
  const deadline = performance.now() + CLOSES_WITHIN_MS;
  while (listeners(pid).own.some(({ port }) => port === Number(url.port))) {
    if (performance.now() > deadline) return false;
    await sleep(20);
  }
  return true;
}

/**
 * Closes the port over a new connection.
 * @param {number} pid
 * @param {URL} url
 * @returns {Promise<string | undefined>} What to tell the user, if it is still open.
 */
async function closeNow(pid, url) {
  const connection = await connect(url, `process ${pid}`).catch(() => undefined);
  // A blocked target keeps the request, and acts on it when it goes on.
  if (connection) closePort(connection.session);
  const isClosed = await closesSoon(pid, url);
  await connection?.close();
  return isClosed ? undefined : `The inspector's port ${url.host} is still open. ${howToClose(pid, url.href)}`;
}

/** @type {typeof closeNow} For a port that has been asked to close. */
const ensureClosed = async (pid, url) => ((await closesSoon(pid, url)) ? undefined : closeNow(pid, url));

module.exports = { closeNow, closePort, ensureClosed, howToClose };
