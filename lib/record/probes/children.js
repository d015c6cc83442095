// Carries the preload of `cpuprof run` into a child or a worker that gets an environment of its own, as Tinypool's
// children do. An empty environment stays empty, which is how a program keeps one out of the recording.

const { statSync } = require('node:fs');
const { dirname } = require('node:path');
const { INBOX_VARIABLE, OPTIONS_VARIABLE, announce } = require('../inbox.js');

const PRELOAD = require.resolve('../../preload/supervised.js');
/** NODE_OPTIONS has double quotes and backslashes, and no other quoting. */
const PRELOAD_FLAG = `--require "${PRELOAD.replace(/["\\]/g, '\\$&')}"`;
const WAS_ROOT = process.getuid?.() === 0;

/**
 * The variables that make a Node process record itself.
 * @param {string} inbox
 * @param {string} [nodeOptions] Those that it would have had. Ours come first, so that its preloads are recorded too.
 * @param {string} [captureOptions] As JSON.
 */
const recordingVariables = (inbox, nodeOptions = '', captureOptions = process.env[OPTIONS_VARIABLE] ?? '{}') => ({
  NODE_OPTIONS: `${PRELOAD_FLAG} ${nodeOptions}`.trimEnd(),
  [INBOX_VARIABLE]: inbox,
  [OPTIONS_VARIABLE]: captureOptions,
});

/**
 * @param {string[]} pairs Each is `NAME=value`.
 * @param {string} inbox
 */
function withRecording(pairs, inbox) {
  const isGiven = (/** @type {string} */ pair) => !/^NODE_(V8_COVERAGE|CHANNEL_\w+)=/.test(pair);
  if (!pairs.some(isGiven) || pairs.some((pair) => pair.startsWith(`${INBOX_VARIABLE}=`))) return pairs;
  const own = pairs.find((pair) => pair.startsWith('NODE_OPTIONS='));
  const added = Object.entries(recordingVariables(inbox, own?.slice('NODE_OPTIONS='.length)));
  return [...pairs.filter((pair) => pair !== own), ...added.map((entry) => entry.join('='))];
}

/**
 * The first of a path and its folders that is closed to a user.
 * @param {string} path
 * @param {number} uid
 * @returns {string | undefined}
 */
function closedPart(path, uid) {
  const outer = dirname(path) === path ? undefined : closedPart(dirname(path), uid);
  if (outer) return outer;
  const stat = statSync(path, { throwIfNoEntry: false });
  const rights = stat ? stat.mode >> (stat.uid === uid ? 6 : 0) : 0;
  return rights & (stat?.isDirectory() ? 1 : 4) ? undefined : path;
}

/**
 * What a child of this user could not open of ours. Only root can start another user's, or have been root before.
 * @param {string} inbox
 * @param {number | undefined} uid
 */
function closedTo(inbox, uid) {
  if (!uid || !WAS_ROOT) return undefined;
  return closedPart(PRELOAD, uid) ?? closedPart(inbox, uid);
}

/**
 * @template T
 * @param {{ file: string, envPairs?: string[], uid?: number }} options
 * @param {string} inbox
 * @param {(options: object) => T} spawn
 * @param {(result: T) => number | undefined} pidOf
 */
function spawnRecorded(options, inbox, spawn, pidOf) {
  const { file, envPairs = [] } = options;
  const [uid, isNode] = [options.uid ?? process.getuid?.(), file === process.execPath];
  const closed = closedTo(inbox, uid);
  if (!closed) return spawn(isNode ? { ...options, envPairs: withRecording(envPairs, inbox) } : options);
  // Node would not even start with a preload that it cannot read.
  const result = spawn({ ...options, envPairs: envPairs.map((pair) => pair.replace(PRELOAD_FLAG, '')) });
  const [pid, failure] = [pidOf(result), `its user, ${uid}, may not open ${closed}`];
  try {
    if (isNode && pid) announce(inbox, 0, `node (pid ${pid})`, { pid, failure });
  } catch {
    // This process is shut out too, and `run` names that.
  }
  return result;
}

/**
 * Node announces no child of `spawnSync` and its kin, but all go through this. Some flags forbid it or make it warn.
 * @returns {object | undefined}
 */
function syncSpawner() {
  const { binding, permission } = /** @type {any} */ (process);
  return binding?.name === 'binding' && !permission ? binding('spawn_sync') : undefined;
}

/**
 * @param {string} inbox
 * @param {import('./patches.js').Patches} patches
 */
function recordChildren(inbox, patches) {
  /** @param {any} env */
  function withOurs(env) {
    const lacksOurs = env && typeof env === 'object' && Object.keys(env).length > 0 && !env[INBOX_VARIABLE];
    return lacksOurs ? { ...env, ...recordingVariables(inbox, env.NODE_OPTIONS) } : env;
  }
  /** @type {ProxyHandler<any>} */
  const ofWorker = {
    construct(Worker, [file, options], subclass) {
      const env = withOurs(options?.env);
      return Reflect.construct(Worker, [file, env === options?.env ? options : { ...options, env }], subclass);
    },
  };
  patches.wrap(require('node:worker_threads'), 'Worker', (Worker) => new Proxy(Worker, ofWorker));
  /** @type {ProxyHandler<any>} */
  const ofExecve = {
    apply: (execve, _, [file, args, env]) => execve(file, args, file === process.execPath ? withOurs(env) : env),
  };
  if ('execve' in process) patches.wrap(process, 'execve', (execve) => new Proxy(execve, ofExecve));
  // Node announces each child before it starts it, so `node:child_process` need not be loaded.
  patches.subscribe('child_process', ({ process: child }) => {
    const start = (/** @type {object} */ options) => child.spawn(options);
    const spawn = (/** @type {any} */ options) =>
      delete child.spawn && spawnRecorded(options, inbox, start, () => child.pid);
    Object.defineProperty(child, 'spawn', { value: spawn, configurable: true, writable: true });
  });
  const spawner = syncSpawner();
  const pidOf = (/** @type {any} */ result) => result.pid;
  if (spawner)
    patches.wrap(
      spawner,
      'spawn',
      (spawn) => (/** @type {any} */ options) => spawnRecorded(options, inbox, spawn, pidOf),
    );
}

module.exports = { recordChildren, recordingVariables };
