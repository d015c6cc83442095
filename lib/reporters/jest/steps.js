// What counting steps needs of Jest: an early start, the sandbox, and the moments at which it loads a module.

/** Jest loads the runner before `setupFiles`, and tells it the configuration only after them. */
const WANTED = 'CPUPROF_RUN_STEPS';

/** @param {boolean} isWanted */
function tellWorkers(isWanted) {
  if (isWanted) process.env[WANTED] = '1';
  else delete process.env[WANTED];
}

/** @param {any} [sandbox] */
function start(sandbox) {
  try {
    require('../steps/accounts.js').prepareSteps('jest', sandbox);
    return true;
  } catch {
    // The recorder meets the same fault, and tells it.
    return false;
  }
}

const startEarly = () => process.env[WANTED] && start();

/**
 * Gives the function that stops watching.
 * @param {any} sandbox
 * @param {any} runtime
 * @param {string} file
 */
function watchFile(sandbox, runtime, file) {
  if (!start(sandbox)) return undefined;
  const { beginLoad, enterFile } = require('../steps/accounts.js');
  enterFile(file);
  let depth = 0;
  /** @type {(() => void) | undefined} */
  let endLoad;
  runtime.requireModule = new Proxy(runtime.requireModule, {
    apply(requireModule, self, args) {
      depth++;
      try {
        return Reflect.apply(requireModule, self, args);
      } finally {
        if (--depth === 0) {
          endLoad?.();
          endLoad = undefined;
        }
      }
    },
  });
  // Only a module that is not in the registry is compiled, and worth two takes.
  const onScript = () => {
    if (depth > 0) endLoad ??= beginLoad();
  };
  const { session } = require('../../steps/counter.js').startCounting();
  session.on('Debugger.scriptParsed', onScript);
  return () => void session.off('Debugger.scriptParsed', onScript);
}

module.exports = { startEarly, tellWorkers, watchFile };
