// Wraps jest-circus. It runs outside the tests' sandbox, so it works with any environment and with fake timers.

const fs = require('node:fs');
const { createRequire } = require('node:module');
const { join, normalize } = require('node:path');
const { newRecorder } = require('../recorder.js');
const { startEarly, watchFile } = require('./steps.js');

/**
 * @import { Circus, Config } from '@jest/types'
 * @typedef {Config.ProjectConfig & { cpuprof?: { sampling?: import('../recorder.js').Sampling, testRunner?: string } }} ProjectConfig
 */

/**
 * Step by step, since under pnpm a package sees only its own dependencies.
 * @param {string} root
 */
const circusOf = (root) =>
  ['jest', '@jest/core', 'jest-config', 'jest-circus/runner'].reduce(
    (from, name) => createRequire(from).resolve(name),
    join(root, 'package.json'),
  );

/**
 * As Jest makes `fullName`.
 * @param {string} name
 * @param {Circus.DescribeBlock} parent
 */
function fullNameOf(name, parent) {
  const names = [name];
  for (let block = parent; block.parent; block = block.parent) names.unshift(block.name);
  return names.join(' ');
}

/**
 * @param {() => import('../recorder.js').AnyRecorder} start Called once the file is loaded: a profile of that would only cost time.
 * @returns {(event: Circus.Event) => void}
 */
function listenerFor(start) {
  /** @type {import('../recorder.js').AnyRecorder} */
  let recorder;
  /** @type {Map<Circus.Hook, () => void>} */
  const hookEnds = new Map();
  /** @type {import('../recorder.js').Moment | undefined} Jest 29 starts concurrent tests at once, and tells later. */
  let concurrentSince;
  return (event) => {
    switch (event.name) {
      case 'run_start':
        recorder = start();
        concurrentSince = recorder.now();
        break;
      case 'concurrent_tests_start':
        concurrentSince = undefined;
        break;
      case 'test_fn_start':
        recorder.begin(
          event.test,
          fullNameOf(event.test.name, event.test.parent),
          event.test.concurrent ? concurrentSince : undefined,
        );
        // After a hook has failed, Jest neither runs the body nor tells of its end.
        if (event.test.errors.length > 0) recorder.pause(event.test);
        break;
      case 'test_fn_success':
      case 'test_fn_failure':
        recorder.pause(event.test);
        break;
      case 'hook_start': {
        const { type, parent } = event.hook;
        hookEnds.set(event.hook, recorder.hook({ name: fullNameOf(type, parent) }, type.startsWith('before')));
        break;
      }
      case 'hook_success':
      case 'hook_failure':
        hookEnds.get(event.hook)?.();
    }
  };
}

/**
 * @param {Config.GlobalConfig} globalConfig
 * @param {ProjectConfig} config
 * @param {import('@jest/environment').JestEnvironment} environment
 * @param {{ getSourceMaps(): Map<string, string> }} runtime
 * @param {string} testPath
 * @param {unknown[]} rest
 */
async function runFile(globalConfig, config, environment, runtime, testPath, ...rest) {
  const circus = require(config.cpuprof?.testRunner ?? circusOf(config.rootDir));
  /** @type {import('../recorder.js').AnyRecorder | undefined} */
  let recorder;
  const unwatch = config.cpuprof?.sampling?.steps ? watchFile(environment.global, runtime, testPath) : undefined;
  const start = () => {
    recorder = newRecorder('jest', config.cpuprof?.sampling);
    return recorder;
  };
  const [listen, own] = [listenerFor(start), environment.handleTestEvent?.bind(environment)];
  /** @type {(event: any, state: Circus.State) => any} The environment's own work stays outside each span. */
  const handleTestEvent = (event, state) => {
    if (!own) return listen(event);
    if (/^(test_fn|hook)_start$/.test(event.name)) return Promise.resolve(own(event, state)).then(() => listen(event));
    listen(event);
    return own(event, state);
  };
  environment.handleTestEvent = handleTestEvent;

  /** @param {string} file */
  const lookUp = (file) => {
    const path = runtime.getSourceMaps().get(normalize(file));
    return path && fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : undefined;
  };
  const finish = () => recorder?.finish(testPath, globalConfig.rootDir, lookUp);
  try {
    const result = await (circus.default ?? circus)(globalConfig, config, environment, runtime, testPath, ...rest);
    return Object.assign(result, { cpuprof: finish() });
  } catch (error) {
    finish();
    throw error;
  } finally {
    unwatch?.();
  }
}

startEarly();

module.exports = runFile;
