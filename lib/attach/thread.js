// Records one thread of the target.

const { pathToFileURL } = require('node:url');
const { PROFILER, cutStart, dropDeoptSamples } = require('../record/overhead.js');
const { STORE_VERSION } = require('../record/thread-recorder.js');
const { startAllocations } = require('./allocations.js');
const { BUNDLE_URL, bundle } = require('./bundle.js');
const { findLongLoops } = require('./long-loops.js');

/**
 * @import { RawProfile, SampledProfile } from '../../index.js'
 * @import { Session } from './session.js'
 * @typedef {(method: keyof ReturnType<typeof import('./agent.js').createAgent>, ...args: unknown[]) => Promise<any>} Agent
 */

const RENEW_MS = 3000;

const AGENT = bundle(require.resolve('./agent.js'));

/**
 * @param {Session} session That of a thread of Node.
 * @param {boolean} openedPort
 * @returns {Promise<Agent>}
 */
async function sendAgent(session, openedPort) {
  const expression = `${AGENT.expression}.createAgent(${openedPort})`;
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
  const renewal = setInterval(
    () => (session.ended.aborted ? clearInterval(renewal) : agent('renew')),
    RENEW_MS,
  ).unref();
  return agent;
}

/**
 * The recorders' frames get the files that they have under `run`, by which Rust knows them. The rest is our own work.
 * @param {RawProfile['nodes'][0]} node
 */
function placeOwnFrame(node) {
  const { callFrame } = node;
  const from = AGENT.moduleAt(callFrame.lineNumber);
  node.positionTicks = undefined;
  node.callFrame =
    from && !from.path.startsWith(__dirname)
      ? { ...callFrame, url: pathToFileURL(from.path).href, lineNumber: callFrame.lineNumber - from.start }
      : PROFILER;
}

/**
 * @param {Session} session
 * @param {Agent | undefined} agent
 * @param {import('../../index.js').AttachOptions} options
 * @returns {Promise<() => Promise<RawProfile & { x_cpuprof: object, sampled?: import('./allocations.js').Sampled }>>} What ends the recording.
 */
async function startThread(session, agent, { interval = 1, requests, allocations, metric }) {
  const endAllocations =
    allocations && (await startAllocations(session, allocations, metric === 'retained' ? metric : 'allocated'));
  session.post('Profiler.enable');
  await session.post('Profiler.setSamplingInterval', { interval: Math.max(1, Math.round(interval * 1000)) });
  const loops = agent ? await findLongLoops(agent) : [];
  // The program may run between two requests, so a loop that was dropped before the start could be compiled unseen.
  await Promise.all([
    agent?.('prepare'),
    session.post('Profiler.start'),
    loops.length > 0 && agent?.('recompile', loops),
    agent?.('start', { interval, requests }),
  ]);

  return async () => {
    /** @type {{ profile: SampledProfile }} */
    const { profile } = await session.post('Profiler.stop');
    const { startTime, members } = (await agent?.('finish', profile.startTime)) ?? {};
    dropDeoptSamples(profile, interval);
    if (agent) cutStart(profile, startTime);
    const sampled = endAllocations ? await endAllocations() : undefined;
    for (const node of profile.nodes) if (node.callFrame.url === BUNDLE_URL) placeOwnFrame(node);
    return {
      ...profile,
      x_cpuprof: { version: STORE_VERSION, startedLate: true, ...members },
      sampled,
    };
  };
}

module.exports = { RENEW_MS, sendAgent, startThread };
