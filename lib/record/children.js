// Carries the preload of `cpuprof run` into a child or a worker that gets an environment of its own, as Tinypool's
// children do. An empty environment stays empty, which is how a program keeps one out of the recording.

const { INBOX_VARIABLE, OPTIONS_VARIABLE } = require('./inbox.js');

/**
 * The variables that make a Node process record itself.
 * @param {string} inbox
 * @param {string} [nodeOptions] Those that it would have had. Ours come first, so that its preloads are recorded too.
 * @param {string} [captureOptions] As JSON.
 */
function recordingVariables(inbox, nodeOptions = '', captureOptions = process.env[OPTIONS_VARIABLE] ?? '{}') {
  // NODE_OPTIONS has double quotes and backslashes, and no other quoting.
  const preload = require.resolve('../preload/supervised.js').replace(/["\\]/g, '\\$&');
  return {
    NODE_OPTIONS: `--require "${preload}" ${nodeOptions}`.trimEnd(),
    [INBOX_VARIABLE]: inbox,
    [OPTIONS_VARIABLE]: captureOptions,
  };
}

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

/** @param {string} inbox */
function recordChildren(inbox) {
  const threads = require('node:worker_threads');
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, options], subclass) {
      const env = options?.env;
      const lacksOurs = env && typeof env === 'object' && Object.keys(env).length > 0 && !env[INBOX_VARIABLE];
      const given = lacksOurs
        ? { ...options, env: { ...env, ...recordingVariables(inbox, env.NODE_OPTIONS) } }
        : options;
      return Reflect.construct(Worker, [file, given], subclass);
    },
  });
  // Node announces each child before it starts it, so `node:child_process` need not be loaded.
  require('node:diagnostics_channel').subscribe('child_process', (/** @type {any} */ { process: child }) => {
    const spawn = (/** @type {{ file: string, envPairs?: string[] }} */ options) => {
      delete child.spawn;
      const { file, envPairs = [] } = options;
      return child.spawn(
        file === process.execPath ? { ...options, envPairs: withRecording(envPairs, inbox) } : options,
      );
    };
    Object.defineProperty(child, 'spawn', { value: spawn, configurable: true, writable: true });
  });
}

module.exports = { recordChildren, recordingVariables };
