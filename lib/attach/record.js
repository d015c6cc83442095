// Records every thread of a target, and leaves the target as it was found.

const { basename } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { connect } = require('./connection.js');
const { socketUrlAt } = require('./endpoint.js');
const { attachError } = require('./error.js');
const { openInspector } = require('./open-inspector.js');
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
 * @property {AbortSignal} [signal]
 * @property {(warnings: Warning[]) => void} [onStart]
 *
 * @typedef {{ name: string, pid: number, id: number, data?: RawProfile }} Thread One without `data` was lost.
 */

/** A worker that is blocked in native code never answers, and must not cost the other threads their recordings. */
const WORKER_WAIT_MS = { start: 3000, stop: 20_000, leave: 1000 };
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
    script: String(Deno?.mainModule ?? process?.argv?.[1] ?? location?.host ?? ''),
  };
}

/**
 * @param {Session} session
 * @param {{ agent?: Agent, pid: number, script: string, sharesDisk: boolean, warnings: Warning[] }} target
 * @param {Options} options
 * @returns {Promise<Thread[]>}
 */
async function recordThreads(session, { agent, pid, script, sharesDisk, warnings }, options) {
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
    const { sampled, ...data } = await (await started)();
    const { heap, nodes = [] } = sampled ?? {};
    const fetched = await fetchSources(session, [...data.nodes, ...nodes], { root: options.root, sharesDisk });
    const identity = { x_threadName: name, x_pid: pid || undefined, x_tid: id };
    const heaps = heap && [{ ...heap, x_cpuprof: { ...heap.x_cpuprof, scripts: fetched.scripts } }];
    return { ...data, ...identity, x_cpuprof: { ...data.x_cpuprof, ...fetched, heaps } };
  }

  try {
    if (agent) {
      await watchWorkers(session, ({ session, id, url, isNew }) => {
        if (isOver) return;
        // A new worker is still loading Node's own modules, which the agent needs.
        const agent = isNew ? undefined : sendAgent(session, false).catch(() => undefined);
        threads.push(begin(id, `worker ${id} ${basename(url).slice(0, 100)}`.trimEnd(), session, agent));
      });
    }
    await Promise.all(threads.map(({ started }, index) => (index ? within(WORKER_WAIT_MS.start, started) : started)));
    options.onStart?.(warnings);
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

/** @param {number | string} target */
async function locate(target) {
  if (typeof target === 'string') {
    return { url: /^wss?:/.test(target) ? new URL(target) : await socketUrlAt(target) };
  }
  const local = await openInspector(target);
  return { url: local.url, local };
}

/**
 * @param {number | string} target A pid, `host:port` or the URL of a WebSocket.
 * @param {Options} options
 */
async function recordTarget(target, options) {
  const itself = () => attachError('a process cannot attach to itself: use profile() or measure()');
  if (target === process.pid) throw itself();
  const name = typeof target === 'number' ? `process ${target}` : target;
  const { url, local } = await locate(target);
  if (url.pathname.length > 1 && require('node:inspector').url()?.endsWith(url.pathname)) throw itself();
  const openedPort = local?.wasOpen === false;
  /** @type {Warning[]} */
  const warnings = [];
  if (local?.children) {
    const message = `The Node processes that ${name} started are not recorded. You may have meant ${local.children}.`;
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
    const { isNode, pid, script } = await session.call(identify);
    isOther = local !== undefined && pid !== local.ownPid;
    if (isOther) throw attachError(`the port ${url.host} is taken by the inspector of process ${pid}, not of ${name}`);
    if (isNode) agent = await sendAgent(session, openedPort);
    else if (pid) session.on('Runtime.executionContextDestroyed', onExit).post('Runtime.enable');
    const threads = await recordThreads(session, { agent, pid, script, sharesDisk: Boolean(local), warnings }, options);
    return { threads, warnings };
  } finally {
    // The target closes the port, and with it this connection. If we hang up at the same moment, Node can crash.
    if (!hasExited && !isOther) {
      const closePort = () => session.call(() => /** @type {any} */ (process)._debugEnd());
      await (agent ? agent('leave') : openedPort ? closePort() : undefined)?.catch(() => {});
    }
    await close();
  }
}

module.exports = { recordTarget };
