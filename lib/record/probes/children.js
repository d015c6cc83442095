// Carries the preload of `cpuprof run` into a child or a worker that gets an environment of its own, as Tinypool's
// children do. An empty environment stays empty, which is how a program keeps one out of the recording.

const { statSync } = require('node:fs');
const { dirname } = require('node:path');
const { INBOX_VARIABLE, OPTIONS_VARIABLE, announce } = require('../inbox.js');

const PRELOAD = require.resolve('../../preload/supervised.js');
/** NODE_OPTIONS has double quotes and backslashes, and no other quoting. */
const PRELOAD_FLAG = `--require "${PRELOAD.replace(/["\\]/g, '\\$&')}"`;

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
  const stat = statSync(path, { throwIfNoEntry: false });
  const rights = stat ? stat.mode >> (stat.uid === uid ? 6 : 0) : 0;
  const outer = dirname(path) === path ? undefined : closedPart(dirname(path), uid);
  return outer ?? (rights & (stat?.isDirectory() ? 1 : 4) ? undefined : path);
}

/**
 * @param {any} child
 * @param {{ file: string, envPairs?: string[], uid?: number }} options
 * @param {string} inbox
 */
function spawnRecorded(child, options, inbox) {
  const { file, envPairs = [], uid = process.getuid?.() } = options;
  const isNode = file === process.execPath;
  const closed = uid && process.getuid?.() === 0 && (closedPart(PRELOAD, uid) ?? closedPart(inbox, uid));
  if (!closed) return child.spawn(isNode ? { ...options, envPairs: withRecording(envPairs, inbox) } : options);
  // Node would not even start with a preload that it cannot read.
  const result = child.spawn({ ...options, envPairs: envPairs.map((pair) => pair.replace(PRELOAD_FLAG, '')) });
  const failure = `its user, ${uid}, may not open ${closed}`;
  if (isNode && child.pid) announce(inbox, 0, `node (pid ${child.pid})`, { pid: child.pid, failure });
  return result;
}

/**
 * @param {string} inbox
 * @param {import('./patches.js').Patches} patches
 */
function recordChildren(inbox, patches) {
  /** @type {ProxyHandler<any>} */
  const withOurs = {
    construct(Worker, [file, options], subclass) {
      const env = options?.env;
      const lacksOurs = env && typeof env === 'object' && Object.keys(env).length > 0 && !env[INBOX_VARIABLE];
      const given = lacksOurs
        ? { ...options, env: { ...env, ...recordingVariables(inbox, env.NODE_OPTIONS) } }
        : options;
      return Reflect.construct(Worker, [file, given], subclass);
    },
  };
  patches.wrap(require('node:worker_threads'), 'Worker', (Worker) => new Proxy(Worker, withOurs));
  // Node announces each child before it starts it, so `node:child_process` need not be loaded.
  patches.subscribe('child_process', ({ process: child }) => {
    const spawn = (/** @type {any} */ options) => delete child.spawn && spawnRecorded(child, options, inbox);
    Object.defineProperty(child, 'spawn', { value: spawn, configurable: true, writable: true });
  });
}

module.exports = { recordChildren, recordingVariables };
