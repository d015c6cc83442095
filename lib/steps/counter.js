// V8's precise coverage of this thread. Once it is on it stays on: to stop it would drop the counters of compiled code.

const { dirname } = require('node:path');
const { json, native } = require('../addon.js');
const { connect, post } = require('../record/inspector.js');
const { isOnThread, perThread } = require('../record/thread-state.js');
const { refuseCoverage } = require('./rivals.js');

/**
 * @import { NativeSteps } from '../../dist/addon.js'
 * @typedef {{ startLine: number, startColumn: number, length: number, isSandboxed: boolean }} Script
 */

const OWN_FOLDER = dirname(dirname(__dirname));

function start() {
  refuseCoverage();
  // Code from Node's compile cache has no counters for its blocks.
  process.env.NODE_DISABLE_COMPILE_CACHE = '1';
  const session = connect();
  /** @type {Map<string, Script>} */
  const scripts = new Map();
  /** @type {Map<string, string>} */
  const links = new Map();
  session.on('Debugger.scriptParsed', (/** @type {any} */ { params }) => {
    const { scriptId, url, startLine, startColumn, length, sourceMapURL, executionContextAuxData: context } = params;
    scripts.set(scriptId, { startLine, startColumn, length, isSandboxed: context?.isDefault === false });
    if (sourceMapURL && !url.includes('node_modules')) links.set(scriptId, sourceMapURL);
  });
  // Only the debugger has the text that the offsets of the counts refer to.
  post(session, 'Debugger.enable', { maxScriptsCacheSize: 0 });
  post(session, 'Debugger.setSkipAllPauses', { skip: true });
  post(session, 'Profiler.enable');
  post(session, 'Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  return { session, scripts, links };
}

/** The blocks of a function are counted only if it is compiled after this. */
const startCounting = () => perThread('step counter', start);

const isCounting = () => isOnThread('step counter');

/** @param {string | null} runner */
const newSteps = (runner) => native((addon) => new addon.NativeSteps(OWN_FOLDER, json(runner)));

/**
 * Takes what has run since the last take. Without `steps`, that is dropped.
 * @param {NativeSteps} [steps]
 * @param {number} [account]
 */
function take(steps, account = 0) {
  const { session, scripts } = startCounting();
  /** @type {{ result: { scriptId: string, url: string }[] }} */
  const { result } = post(session, 'Profiler.takePreciseCoverage');
  if (!steps) return;
  // Node's own scripts are most of a take, and would only be parsed to be dropped.
  const taken = result.filter(({ url }) => !url.startsWith('node:'));
  native(() => steps.add(account, json(taken.map((it) => ({ ...it, ...scripts.get(it.scriptId) })))));
}

/**
 * Gives the counted functions their lines.
 * @param {NativeSteps} steps
 */
function place(steps) {
  const { session, links } = startCounting();
  for (const scriptId of native(() => steps.scriptIds())) {
    const { scriptSource } = post(session, 'Debugger.getScriptSource', { scriptId });
    native(() => steps.place(scriptId, scriptSource, links.get(scriptId)));
  }
}

module.exports = { isCounting, newSteps, place, startCounting, take };
