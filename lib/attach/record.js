// Records every thread of a target, and leaves the target as it was found.

const { once } = require('node:events');
const { basename } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { messageOf } = require('../errors.js');
const { notice } = require('../output/notice.js');
const { entryScript } = require('../record/entry-script.js');
const { closePort, ensureClosed } = require('./close-inspector.js');
const { watchClusterWorkers } = require('./cluster-workers.js');
const { connect } = require('./connection.js');
const { nameOfTarget, socketUrlAt } = require('./endpoint.js');
const { attachError, coverageError } = require('./error.js');
const { claim, refuseIfRecorded } = require('./one-at-a-time.js');
const { openInspector } = require('./open-inspector.js');
const { dropQueries, publicUrl } = require('./script-urls.js');
const { fetchSources } = require('./sources.js');
const { sendAgent, startThread } = require('./thread.js');
const { watchWorkers } = require('./workers.js');

/**
 * @import { RawProfile, Warning } from '../../index.js'
 * @import { Session } from './session.js'
 * @import { Agent } from './thread.js'
 *
 * @typedef {object} Options
 * @property {number} duration
 * @property {string} root
 * @property {number} [interval]
 * @property {boolean} [requests]
 * @property {boolean} [imports]
 * @property {boolean} [close] Whether to close a port that was open before.
 * @property {AbortSignal} [signal]
 * @property {(warnings: Warning[]) => void} [onStart]
 * @property {Together} [together]
 *
 * @typedef {object} Together For one target among several.
 * @property {(number | string)[]} targets
 * @property {boolean} freesPort Whether another is opened after it.
 * @property {() => Promise<void>} waitForOthers Is called when only the start is left to do.
 *
 * @typedef {{ name: string, pid: number, id: number, data?: RawProfile }} Thread One without `data` was lost.
 */

/** A worker that is blocked in native code never answers, and must not cost the other threads their recordings. */
const WORKER_WAIT_MS = { start: 3000, stop: 20_000, leave: 1000 };
/** A pause that long is kept with the recording, as a block of that length would be. */
const NOTABLE_PAUSE_MS = 50;
const THROUGH_INSPECTOR =
  'is recorded through its inspector, which gives no CPU time and makes its eventLoopUtilization() read near 1 meanwhile';
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * @template T
 * @param {number} milliseconds
 * @param {Promise<T>} work
 */
async function within(milliseconds, work) {
  const done = new AbortController();
  try {
    return await Promise.race([work, sleep(milliseconds, undefined, { signal: done.signal })]);
  } catch {
    return undefined;
  } finally {
    done.abort();
  }
}

/**
 * @param {number} milliseconds
 * @param {(AbortSignal | undefined)[]} signals Any of them ends the wait.
 */
async function wait(milliseconds, signals) {
  const signal = AbortSignal.any(signals.filter((it) => it !== undefined));
  await sleep(Math.min(milliseconds, LONGEST_TIMER_MS), undefined, { signal }).catch(() => {});
}

/** Runs in the target, which may be a page. */
function identify() {
  const { process, Deno, location } = /** @type {any} */ (globalThis);
  return {
    isNode: !Deno && typeof process?._debugEnd === 'function',
    pid: Number(Deno?.pid ?? process?.pid ?? 0),
    origin: String(Deno?.mainModule ?? location?.host ?? '').replace(/[?#].*/s, ''),
    measuresCoverage: !Deno && Boolean(process?.env?.NODE_V8_COVERAGE),
  };
}

/**
 * Gives for how many milliseconds it has held the target.
 * @param {Session} session
 * @param {Agent | undefined} agent
 * @param {Together} together
 */
async function getReady(session, agent, together) {
  const pause = agent && !agent.problem ? (await agent('warmUp')) / 1000 : 0;
  session.ended.throwIfAborted();
  // A target that is exiting waits for us to hang up.
  await Promise.race([together.waitForOthers(), once(session.ended, 'abort')]);
  return pause;
}

/**
 * @param {Session} session
 * @param {{ agent?: Agent, pid: number, script: string, sharesDisk: boolean, warnings: Warning[] }} target
 * @param {Options} options
 * @returns {Promise<Thread[]>}
 */
async function recordThreads(session, { agent, pid, script, sharesDisk, warnings }, options) {
  const earlierPause = options.together ? await getReady(session, agent, options.together) : 0;
  /** @type {(id: number, title: string, session: Session, agent?: Promise<Agent | undefined>) => typeof threads[0]} */
  const begin = (id, title, session, agent) => {
    const started = Promise.resolve(agent).then((it) => startThread(session, it, options));
    started.catch(() => {});
    return { id, name: pid ? `${title} (pid ${pid})` : title, session, agent, started };
  };
  /** @type {{ id: number, name: string, session: Session, agent?: Promise<Agent | undefined>, started: ReturnType<typeof startThread> }[]} */
  const threads = [begin(0, basename(script) || (agent ? 'node' : 'main'), session, Promise.resolve(agent))];
  let isOver = false;

  /** @param {typeof threads[0]} thread */
  async function finish({ id, name, session, started }) {
    const { sampled, ...data } = await (await started).stop();
    const nodes = sampled?.nodes ?? [];
    const fetched = await fetchSources(session, [...data.nodes, ...nodes], { root: options.root, sharesDisk });
    dropQueries([...data.nodes, ...nodes], [fetched.sources, fetched.scripts?.maps]);
    const identity = { x_threadName: name, x_pid: pid || undefined, x_tid: id };
    const heap = sampled?.toHeap();
    const heaps = heap && [{ ...heap, x_cpuprof: { ...heap.x_cpuprof, scripts: fetched.scripts } }];
    return { ...data, ...identity, x_cpuprof: { ...data.x_cpuprof, ...fetched, heaps } };
  }

  try {
    if (agent) {
      await watchWorkers(session, ({ session, id, url, isNew }) => {
        if (isOver) return;
        // A new worker is still loading Node's own modules, which the agent needs.
        const agent = isNew
          ? undefined
          : sendAgent(session, { closesPort: false, isLocal: sharesDisk }).catch(() => undefined);
        threads.push(begin(id, `worker ${id} ${basename(publicUrl(url)).slice(0, 100)}`.trimEnd(), session, agent));
      });
    }
    await Promise.all(threads.map(({ started }, index) => (index ? within(WORKER_WAIT_MS.start, started) : started)));
    const pause = earlierPause + (await threads[0].started).pause;
    const message = `Starting the profiler paused the target for ${Math.ceil(pause)} ms, which is not in the recording.`;
    const paused = { code: 'attach-pause', message, count: 1 };
    options.onStart?.(agent ? [...warnings, paused] : warnings);
    if (pause >= NOTABLE_PAUSE_MS) warnings.push(paused);
    await wait(options.duration, [options.signal, session.ended]);
    isOver = true;
    const recordings = await Promise.all(
      threads.map((thread, index) => (index ? within(WORKER_WAIT_MS.stop, finish(thread)) : finish(thread))),
    );
    session.ended.throwIfAborted();
    return threads.map(({ id, name }, index) => ({ id, name, pid, data: recordings[index] }));
  } finally {
    isOver = true;
    const leaving = threads.slice(1).map(async (worker) => (await worker.agent)?.('leave'));
    await within(WORKER_WAIT_MS.leave, Promise.allSettled(leaving));
  }
}

/**
 * @param {Session} session
 * @param {string} name
 */
async function refuseIfWaiting(session, name) {
  let isWaiting = false;
  session.on('NodeRuntime.waitingForDebugger', () => {
    isWaiting = true;
  });
  // Only Node knows this domain.
  await session.post('NodeRuntime.enable').catch(() => {});
  if (!isWaiting) return;
  throw attachError(
    `${name} waits for a debugger, as under --inspect-brk or --inspect-wait, so nothing runs in it: ` +
      'let it go on from a debugger, or record it from its start with "cpuprof run"',
  );
}

/**
 * Runs in the target. The open inspector stays where it is, and the next opens where it always did.
 * @param {number} port
 */
function restorePort(port) {
  process.debugPort = port;
}

const itself = () => attachError('a process cannot attach to itself: use profile() or measure()');

/**
 * @param {URL} url
 * @param {string} name What errors call the target.
 * @param {Awaited<ReturnType<typeof openInspector>> | undefined} local
 * @param {Options} options
 */
async function recordAt(url, name, local, options) {
  if (url.pathname.length > 1 && require('node:inspector').url()?.endsWith(url.pathname)) throw itself();
  const closesPort = local?.wasOpen === false || Boolean(options.close);
  /** @type {Warning[]} */
  const warnings = [];
  if (local?.children) {
    const message = `The Node processes that ${name} started are not recorded. You may have meant ${local.children}. --children records all.`;
    warnings.push({ code: 'child-processes', message, count: 1 });
  }
  if (options.imports) {
    const message = 'Imports are not recorded in a process that is already running. Use "cpuprof run --imports".';
    warnings.push({ code: 'no-imports', message, count: 1 });
  }

  const { session, close } = await connect(url, name);
  let [hasExited, isOther] = [false, false];
  /** @type {Agent | undefined} */
  let agent;
  // Node and Deno do not exit until their debuggers have gone.
  const onExit = () => {
    hasExited = true;
    session.end(attachError(`${name} exited before the recording was complete; "cpuprof run" records to the end`));
  };
  try {
    session.on('NodeRuntime.waitingForDisconnect', onExit).on('Inspector.targetCrashed', onExit);
    session.post('NodeRuntime.notifyWhenWaitingForDisconnect', { enabled: true });
    if (local?.movedFrom) await session.call(restorePort, local.movedFrom);
    await refuseIfWaiting(session, name);
    const { isNode, pid, origin, measuresCoverage } = await session.call(identify);
    isOther = local !== undefined && pid !== local.ownPid;
    if (isOther) throw attachError(`the port ${url.host} is taken by the inspector of process ${pid}, not of ${name}`);
    if (isNode) {
      if (measuresCoverage) throw coverageError(name);
      await refuseIfRecorded(session, name);
      agent = await sendAgent(session, { closesPort, isLocal: Boolean(local) });
      if (agent.problem) notice(`${name} ${THROUGH_INSPECTOR}, since ${agent.problem}`);
    } else if (options.close) throw attachError(`${name} is not Node, so --close cannot close its port`);
    else if (pid) session.on('Runtime.executionContextDestroyed', onExit).post('Runtime.enable');
    const script = isNode ? await session.call(entryScript) : origin;
    const threads = await recordThreads(session, { agent, pid, script, sharesDisk: Boolean(local), warnings }, options);
    return { threads, warnings };
  } finally {
    if (!hasExited && !isOther) {
      await agent?.('leave').catch(() => {});
      // The agent has closed the port, unless that of a killed attach is still there.
      if (closesPort) await closePort(session);
    }
    await close();
  }
}

/**
 * @param {number} pid
 * @param {Options} options
 */
async function recordProcess(pid, options) {
  const closeWorkers = watchClusterWorkers(pid);
  const local = await openInspector(pid, options.together).finally(closeWorkers);
  // A worker that was starting, or busy in native code, opens its port later.
  return recordOpened(pid, local, options).finally(local.wasOpen ? undefined : closeWorkers);
}

/**
 * @param {number} pid
 * @param {Awaited<ReturnType<typeof openInspector>>} local
 * @param {Options} options
 */
async function recordOpened(pid, local, options) {
  const stillOpen = async () => (local.wasOpen ? undefined : ensureClosed(pid, local.url));
  const recorded = await recordAt(local.url, `process ${pid}`, local, options).catch(async (error) => {
    const message = await stillOpen();
    throw message ? attachError(`${messageOf(error)}. ${message}`, error) : error;
  });
  const message = await stillOpen();
  // This is no warning of the profile's, since those are stored and it holds the inspector's URL.
  if (message) notice(message);
  return recorded;
}

/**
 * @param {number | string} target A pid, `host:port` or the URL of a WebSocket.
 * @param {Options} options
 */
async function recordTarget(target, options) {
  if (target === process.pid) throw itself();
  if (typeof target === 'string') {
    const url = /^wss?:/.test(target) ? new URL(target) : await socketUrlAt(target);
    return recordAt(url, nameOfTarget(target), undefined, options);
  }
  const release = await claim(target);
  return recordProcess(target, options).finally(release);
}

module.exports = { recordTarget };
