// Two attaches to one process would share its heap profiler and its port, and the first to end would cut the other off.

const { once } = require('node:events');
const { createServer } = require('node:net');
const { setTimeout: sleep } = require('node:timers/promises');
const { attachError } = require('./error.js');
const { RENEW_MS } = require('./thread.js');

/** @param {string} name */
const isTaken = (name) => attachError(`another attach is recording ${name}: wait until it ends`);

/**
 * Keeps other attaches by pid out, before any signal is sent. Linux frees an abstract socket's name however we end.
 * @param {number} pid
 * @returns {Promise<() => void>} What lets them in again.
 */
async function claim(pid) {
  if (process.platform !== 'linux') return () => {};
  const space = require('node:fs').readlinkSync('/proc/self/ns/pid');
  const lock = createServer((socket) => socket.destroy());
  lock.listen({ path: `\0cpuprof-attach-${space}-${pid}`, exclusive: true }).unref();
  await once(lock, 'listening').catch((error) => {
    if (error.code === 'EADDRINUSE') throw isTaken(`process ${pid}`);
  });
  return () => void lock.close();
}

/** Runs in the target. */
const renewals = () => /** @type {any} */ (process)[Symbol.for('cpuprof-native.attach')]?.renewals;

/**
 * Finds an attach that came by another way. One that was killed leaves its agent for a while, but no longer renews it.
 * @param {import('./session.js').Session} session
 * @param {string} name
 */
async function refuseIfRecorded(session, name) {
  const before = await session.call(renewals);
  if (before === undefined) return;
  for (const deadline = performance.now() + RENEW_MS * 1.5; performance.now() < deadline; ) {
    await sleep(250);
    const now = await session.call(renewals).catch(() => {
      throw attachError(`another attach was recording ${name}, and has closed its port: try again`);
    });
    if (now === undefined) return;
    if (now !== before) throw isTaken(name);
  }
}

module.exports = { claim, refuseIfRecorded };
