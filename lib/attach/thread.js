// Records one thread of the target.

const { setTimeout: sleep } = require('node:timers/promises');
const { PROFILER } = require('../record/overhead.js');
const { STORE_VERSION } = require('../record/thread-recorder.js');
const { BUNDLE_URL, bundle } = require('./bundle.js');

/**
 * @import { RawProfile } from '../../index.js'
 * @import { Session } from './session.js'
 * @typedef {(method: keyof ReturnType<typeof import('./agent.js').createAgent>, ...args: unknown[]) => Promise<any>} Agent
 */

/** A thread whose event loop does not turn for this long counts as stuck. */
const STUCK_MS = 100;
const PAUSES_WITHIN_MS = 500;
const RENEW_MS = 3000;

/** @type {string | undefined} */
let agentSource;

/**
 * @param {Session} session That of a thread of Node.
 * @param {boolean} openedPort
 * @returns {Promise<Agent>}
 */
async function sendAgent(session, openedPort) {
  agentSource ??= bundle(require.resolve('./agent.js'));
  const expression = `${agentSource}.createAgent(${openedPort})`;
  const { objectId } = await session.run('Runtime.evaluate', { expression, includeCommandLineAPI: true });
  /** @type {Agent} */
  const agent = (method, ...args) => {
    const reply = session
      .run('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration: `function (...args) { return this.${method}(...args); }\n//# sourceURL=${BUNDLE_URL}\n`,
        arguments: args.map((value) => ({ value })),
        returnByValue: true,
      })
      .then(({ value }) => value);
    reply.catch(() => {});
    return reply;
  };
  const renewal = setInterval(() => (session.ended.aborted ? clearInterval(renewal) : agent('renew')), RENEW_MS).unref();
  return agent;
}

/** @param {Agent} agent */
async function isStuck(agent) {
  for (const since = performance.now(); !(await agent('hasTurned')); await sleep(5)) {
    if (performance.now() - since > STUCK_MS) return true;
  }
  return false;
}

/**
 * V8 cannot name a loop that it compiled before the profiler started. One step of the debugger makes it drop that code.
 * @param {Session} session
 * @param {() => Promise<unknown>} start Posts its requests at once, so that they are handled during the pause.
 */
async function startInPause(session, start) {
  let isPaused = false;
  const paused = new Promise((resolve) => {
    session.once('Debugger.paused', () => {
      isPaused = true;
      resolve(undefined);
    });
  });
  await session.post('Debugger.enable', { maxScriptsCacheSize: 0 });
  // A pause that came unasked is someone else's, and is not ours to step out of.
  const isOurs = !isPaused;
  if (isOurs) {
    await session.post('Debugger.pause');
    await Promise.race([paused, sleep(PAUSES_WITHIN_MS, undefined, { ref: false })]);
  }
  const started = start();
  if (isOurs && isPaused) session.post('Debugger.stepOver');
  // This resumes the thread, as the end of the connection would.
  await Promise.all([started, session.post('Debugger.disable')]);
}

/**
 * @param {Session} session
 * @param {Agent | undefined} agent
 * @param {{ interval?: number }} options
 * @returns {Promise<() => Promise<RawProfile & { x_cpuprof: object }>>} What ends the recording.
 */
async function startThread(session, agent, { interval = 1 }) {
  session.post('Profiler.enable');
  await session.post('Profiler.setSamplingInterval', { interval: Math.max(1, Math.round(interval * 1000)) });
  const start = () => Promise.all([agent?.('prepare'), session.post('Profiler.start'), agent?.('start', ['turns'])]);
  await (agent && (await isStuck(agent)) ? startInPause(session, start) : start());

  return async () => {
    /** @type {{ profile: RawProfile }} */
    const { profile } = await session.post('Profiler.stop');
    const members = await agent?.('finish', profile.startTime);
    for (const node of profile.nodes) {
      if (node.callFrame.url === BUNDLE_URL) Object.assign(node, { callFrame: PROFILER, positionTicks: undefined });
    }
    return { ...profile, x_cpuprof: { version: STORE_VERSION, startedLate: true, ...members } };
  };
}

module.exports = { sendAgent, startThread };
