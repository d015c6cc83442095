// Opens the inspector of a process on this machine. Its port is read from the process's own sockets, so no other
// process is ever spoken to.

const { constants } = require('node:os');
const { setTimeout: sleep } = require('node:timers/promises');
const { messageOf } = require('../errors.js');
const { ensureClosed, howToClose } = require('./close-inspector.js');
const { connect } = require('./connection.js');
const { socketUrlAt } = require('./endpoint.js');
const { attachError, coverageError } = require('./error.js');
const { addressName, describe, listeners, nodeDescendants, ownAncestors } = require('./processes.js');
const { listensTo } = require('./signal-handlers.js');

/** @import { Address, Description } from './processes.js' */

const DEFAULT_PORT = 9229;
const OPENS_WITHIN_MS = { usually: 8000, ifPortIsTaken: 2000 };
/** Node installs its handler of SIGUSR1 while it starts. */
const STARTS_WITHIN_MS = 1000;
const CHILDREN_SHOWN = 8;
const BY_ADDRESS = 'start it with --inspect, and attach to its host:port';

/** @param {Address} address */
const isLoopback = ({ host }) => host.startsWith('127.') || host === '[::1]';

/**
 * @param {number} pid
 * @param {(number | string)[]} recorded
 */
function childrenOf(pid, recorded) {
  const known = new Set([...recorded, ...ownAncestors()]);
  const children = nodeDescendants(pid)
    .filter((it) => !known.has(it.pid))
    .map((it) => `${it.pid} (${it.command.slice(0, 100)})`);
  const more = children.length > CHILDREN_SHOWN ? ` and ${children.length - CHILDREN_SHOWN} more` : '';
  return children.slice(0, CHILDREN_SHOWN).join(', ') + more;
}

/** @param {number} pid */
function describeOrRefuse(pid) {
  try {
    process.kill(pid, 0);
    return describe(pid);
  } catch (error) {
    const { code = '' } = /** @type {NodeJS.ErrnoException} */ (error);
    if (['ESRCH', 'ENOENT'].includes(code))
      throw attachError(`no such process: ${pid}. "pgrep -fl node" lists those that run`, error);
    if (['EPERM', 'EACCES'].includes(code))
      throw attachError(`no permission to attach to process ${pid}: run this as the user that owns it`, error);
    throw attachError(`cannot tell whether process ${pid} is Node (${messageOf(error)}): ${BY_ADDRESS}`, error);
  }
}

/**
 * The port that its flags give the inspector, and whether they open it at the start.
 * @param {string[]} args
 */
function inspectorFlags(args) {
  let [port, isOpened] = [DEFAULT_PORT, false];
  for (const [index, arg] of args.entries()) {
    const [, flag, inline] = /^--(inspect(?:[-_](?:brk|wait|port))?|debug-port)(?:=(.*))?$/.exec(arg) ?? [];
    if (!flag) continue;
    const isPortOnly = flag.endsWith('port');
    isOpened ||= !isPortOnly;
    port = Number(/(?:^|:)(\d+)$/.exec(inline ?? (isPortOnly ? args[index + 1] : ''))?.[1] ?? port);
  }
  return { port, isOpened };
}

/**
 * @param {string[]} args
 * @param {string} flag
 * @returns {string[]} Its values, the one that counts last.
 */
const valuesOf = (args, flag) =>
  args.flatMap((arg, index) => {
    const [name, inline] = arg.split('=');
    return name.replaceAll('_', '-') === flag ? (inline ?? args[index + 1] ?? '') : [];
  });

/**
 * Without its URL an inspector can be neither used nor closed.
 * @param {number} pid
 * @param {string[]} args
 */
function checkPublishesUrl(pid, args) {
  if (valuesOf(args, '--inspect-publish-uid').at(-1)?.includes('http') !== false) return;
  throw attachError(
    `process ${pid} keeps its inspector's URL from us with --inspect-publish-uid, and was left alone: open the ` +
      `inspector with "kill -USR1 ${pid}", then run "cpuprof attach <the ws:// URL on its stderr> --close"`,
  );
}

/**
 * SIGUSR1 ends a process that does not handle it.
 * @param {number} pid
 * @param {Description} description
 */
async function checkHandlesSignal(pid, { args, catchesSigusr1 }) {
  const remedy = `restart it without --disable-sigusr1 or --permission, or ${BY_ADDRESS}`;
  if (args.includes('--disable-sigusr1')) throw attachError(`process ${pid} runs with --disable-sigusr1: ${remedy}`);
  for (let waited = 0; catchesSigusr1 === false; waited += 50) {
    if (waited >= STARTS_WITHIN_MS) throw attachError(`Node process ${pid} does not handle SIGUSR1: ${remedy}`);
    await sleep(50);
    ({ catchesSigusr1 } = describeOrRefuse(pid));
  }
  const isInFlags = () => valuesOf(args, '--heapsnapshot-signal').includes('SIGUSR1');
  if (listensTo(pid, constants.signals.SIGUSR1) ?? isInFlags()) {
    throw attachError(
      `process ${pid} handles SIGUSR1 itself, so that cannot open its inspector, and it was left alone: have it ` +
        `call inspector.open(), or ${BY_ADDRESS}`,
    );
  }
}

/**
 * @param {number} pid
 * @param {number} port
 * @param {ReturnType<typeof listeners>} before
 */
async function signalAndWait(pid, port, before) {
  const isTaken = before.others.some((it) => it.port === port);
  const known = new Set(before.own.map(addressName));
  // Even so it is signalled, since a program can choose another port while it runs.
  const deadline = performance.now() + OPENS_WITHIN_MS[isTaken ? 'ifPortIsTaken' : 'usually'];
  /** @type {string[]} The ports that have opened since, and gave no URL. */
  const mute = [];
  process.kill(pid, 'SIGUSR1');
  for (let pause = 5, isLast = false; !isLast; pause = Math.min(pause * 2, 200)) {
    await sleep(pause);
    isLast = performance.now() > deadline;
    describeOrRefuse(pid);
    const fresh = listeners(pid).own.filter((it) => !known.has(addressName(it)));
    const chosen = port === 0 ? fresh.filter((it) => isLoopback(it) || isLast) : fresh.filter((it) => it.port === port);
    // A port that the flags do not name may be a server that has just started, so the named one is waited for first.
    const opened = chosen[0] ?? (pause === 200 ? fresh.find(isLoopback) : undefined);
    if (!opened) continue;
    const ask = () => socketUrlAt(addressName(opened));
    // Only its URL can close the port again, so it is asked for twice.
    const url = await ask().catch(() => ask().catch(() => undefined));
    if (url) return url;
    known.add(addressName(opened));
    mute.push(addressName(opened));
    if (opened.port === port) break;
  }
  if (mute.length > 0) {
    throw attachError(
      `process ${pid} opened ${mute.join(', ')} on SIGUSR1, but gives no inspector's URL there, as under ` +
        `--inspect-publish-uid=stderr. That port is still open. ${howToClose(pid)}`,
    );
  }
  if (isTaken) {
    throw attachError(
      `process ${pid} cannot open its inspector, because port ${port} is taken by another process: ` +
        'free that port, or start the target with --inspect-port=0',
    );
  }
  const ports = known.size > 0 ? ` It listens on ${[...known].join(', ')}.` : '';
  throw attachError(
    `process ${pid} did not open its inspector on SIGUSR1. If it is blocked in native code, such as execSync, the ` +
      'port opens when that returns, and stays open. If it handles SIGUSR1 itself or has called inspector.open(), ' +
      `attach to the inspector's host:port.${ports} ${howToClose(pid)}`,
  );
}

/** Runs in the target. The next SIGUSR1 then opens any free port. */
function giveUpPort() {
  process.debugPort = 0;
  /** @type {any} */ (process)._debugEnd();
}

/**
 * Opens the inspector again on a free port, since the next process may want this one.
 * @param {number} pid
 * @param {URL} url
 * @param {ReturnType<typeof listeners>} before
 */
async function moveInspector(pid, url, before) {
  const connection = await connect(url, `process ${pid}`).catch(() => undefined);
  await connection?.session.call(giveUpPort).catch(() => {});
  await connection?.close();
  const stillOpen = await ensureClosed(pid, url);
  if (stillOpen) throw attachError(`process ${pid} does not answer. ${stillOpen}`);
  describeOrRefuse(pid);
  return signalAndWait(pid, 0, before);
}

/**
 * @param {number} pid
 * @param {import('./record.js').Together} [together]
 * @returns {Promise<{ url: URL, ownPid: number, wasOpen: boolean, children: string, movedFrom?: number }>}
 */
async function openInspector(pid, together) {
  if (process.platform === 'win32') throw attachError(`on Windows a process cannot be named by its pid: ${BY_ADDRESS}`);
  const description = describeOrRefuse(pid);
  const { program, isNode, args, state, ownPid, sharesNetwork } = description;
  const children = childrenOf(pid, together?.targets ?? []);
  if (!isNode) {
    const remedy = children
      ? `Did you mean its child ${children}? --children records all.`
      : `If it has a V8 inspector, ${BY_ADDRESS}`;
    throw attachError(`process ${pid} is ${program}, not Node, and was left alone. ${remedy}`);
  }
  if (/^t/i.test(state)) throw attachError(`process ${pid} is stopped: continue it with "kill -CONT ${pid}"`);
  if (description.measuresCoverage) throw coverageError(`process ${pid}`);
  if (!sharesNetwork) {
    throw attachError(
      `process ${pid} has a network of its own, as in a container: run cpuprof in there, or attach to a forwarded port`,
    );
  }

  const { port, isOpened } = inspectorFlags(args);
  const before = listeners(pid);
  // Under --inspect=0 the inspector listens before the program runs, so it has the first socket.
  const open = port === 0 && isOpened ? before.own[0] : before.own.find((it) => it.port === port);
  if (open) return { url: await socketUrlAt(addressName(open)), ownPid, wasOpen: true, children };
  checkPublishesUrl(pid, args);
  await checkHandlesSignal(pid, description);
  const url = await signalAndWait(pid, port, before);
  const opened = { url, ownPid, wasOpen: false, children };
  if (!together?.freesPort || port === 0) return opened;
  // A port that other machines can reach stays where it is, since a firewall may guard just that one.
  const address = listeners(pid).own.find((it) => addressName(it) === url.host);
  if (!address || !isLoopback(address)) return opened;
  return { ...opened, url: await moveInspector(pid, url, before), movedFrom: address.port };
}

module.exports = { openInspector };
