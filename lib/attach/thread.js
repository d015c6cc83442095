// Records one thread of the target: with the addon loaded into it if that can be, and else through its inspector.

const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { binaryPath, json, native } = require('../addon.js');
const { OWN_FOLDER } = require('../record/recorder.js');
const { startAllocations } = require('./allocations.js');
const { findLongLoops } = require('./long-loops.js');

/**
 * @import { SampledProfile } from '../../index.js'
 * @import { Session } from './session.js'
 * @typedef {(method: keyof ReturnType<typeof import('./agent.js').createAgent>, ...args: unknown[]) => Promise<any>} Call
 * @typedef {Call & { problem?: string, notes: unknown[][] }} Agent `problem` says why the addon is not in the target.
 * @typedef {SampledProfile & { x_cpuprof: object, sampled?: import('./allocations.js').Sampled }} Recorded
 */

const RENEW_MS = 3000;
/** `src/recording/stacks.rs` knows the agent's frames by this. */
const SOURCE_URL = '\n//# sourceURL=cpuprof-native:agent\n';

/** It leaves nothing in the target's module cache or among its globals. Node 20 offers `require` only as a command-line API. */
function agentExpression() {
  const body = readFileSync(join(OWN_FOLDER, 'dist/agent.js'), 'utf8');
  const folder = JSON.stringify(join(OWN_FOLDER, 'lib/record'));
  return `((require, module, __dirname) => {${body}\nreturn module.exports; })(process.getBuiltinModule ?? require, {}, ${folder})`;
}

/**
 * @param {Session} session That of a thread of Node.
 * @param {{ closesPort: boolean, isLocal: boolean }} options
 * @returns {Promise<Agent>}
 */
async function sendAgent(session, { closesPort, isLocal }) {
  const expression = `${agentExpression()}.createAgent(${closesPort})${SOURCE_URL}`;
  const { objectId } = await session.run('Runtime.evaluate', { expression, includeCommandLineAPI: true });
  /** @type {Call} */
  const call = (method, ...args) => {
    const reply = session
      .run('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration: `function (...args) { return this.${method}(...args); }${SOURCE_URL}`,
        arguments: args.map((value) => ({ value })),
        returnByValue: true,
      })
      .then(({ value }) => value);
    reply.catch(() => {});
    return reply;
  };
  /** @type {Agent} */
  const agent = Object.assign(call, { notes: [] });
  const renew = () =>
    call('renew').then(
      (notes) => agent.notes.push(notes),
      () => {},
    );
  const renewal = setInterval(() => (session.ended.aborted ? clearInterval(renewal) : renew()), RENEW_MS).unref();
  agent.problem = isLocal ? await call('loadAddon', binaryPath()).catch(String) : 'it is reached by its address';
  // A lost connection is no problem of the addon's.
  session.ended.throwIfAborted();
  return agent;
}

/**
 * @param {Session} session
 * @param {Agent | undefined} agent
 * @param {{ interval: number, requests?: boolean }} options
 * @param {unknown[]} loops
 */
async function startInspector(session, agent, options, loops) {
  session.post('Profiler.enable');
  await session.post('Profiler.setSamplingInterval', { interval: Math.max(1, Math.round(options.interval * 1000)) });
  // The program may run between two requests, so a loop that was dropped before the start could be compiled unseen.
  const [from, , to] = await Promise.all([
    agent?.('now'),
    session.post('Profiler.start'),
    agent?.('startNotes', options, loops),
  ]);
  async function stop() {
    const [{ profile }, last] = await Promise.all([session.post('Profiler.stop'), agent?.('stopNotes')]);
    const subject = { interval: options.interval, startedLate: true, ownFolder: OWN_FOLDER };
    const notes = agent && [...agent.notes, last].flat();
    return native((addon) =>
      addon.assembleRemote(json({ subject, profile, notes, starting: agent && [from, to] })),
    ).toString();
  }
  return { pause: agent ? to - from : 0, stop };
}

/**
 * @param {Session} session
 * @param {Agent | undefined} agent
 * @param {import('../../index.js').AttachOptions} options
 * @returns {Promise<{ pause: number, stop: () => Promise<Recorded> }>} Starting held the thread for `pause` milliseconds.
 */
async function startThread(session, agent, { interval = 1, requests, allocations, metric }) {
  const endAllocations =
    allocations && (await startAllocations(session, allocations, metric === 'retained' ? metric : 'allocated'));
  const [loops, options] = [agent ? await findLongLoops(agent) : [], { interval, requests }];
  const { pause, stop } =
    agent && !agent.problem
      ? { pause: await agent('start', { ...options, owner: { pid: process.pid } }, loops), stop: () => agent('stop') }
      : await startInspector(session, agent, options, loops);
  return {
    pause: pause / 1000,
    stop: async () => ({ ...JSON.parse(await stop()), sampled: endAllocations ? await endAllocations() : undefined }),
  };
}

module.exports = { RENEW_MS, sendAgent, startThread };
