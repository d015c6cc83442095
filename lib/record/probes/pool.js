// Tells the recorder of each job of libuv's pool as it ends, and for a sample of them who started it.

const asyncHooks = require('node:async_hooks');
const { join, sep } = require('node:path');
const { isInOwnWork, ownWork, takers } = require('../notes.js');
const { OWN_FOLDER } = require('../recorder.js');
const { runIn } = require('./labels.js');

/**
 * @typedef {{ name: string, url: string, line: number, column: number, isApp: boolean }} Starter
 * @typedef {{ type: string, name: string, isAddon: boolean, packages?: Set<string>, since: number, seen: number }} Kind
 * `packages` have started the jobs of a kind without a name, and lend it theirs.
 * @typedef {{ kind: Kind, start: number, weight: number, depth: number, starter?: Starter }} Job `start` is 0 at rest.
 */

const OWN_CODE = join(OWN_FOLDER, 'lib') + sep;
/** Of each kind's jobs in a second, these all have their stacks taken, and ever fewer of the rest. */
const STACKS_A_SECOND = 20;
/** A job's callback may start the next, as in `readFile`. So many of those share one place in the sample. */
const LONGEST_CHAIN = 8;
/** In microseconds. */
const [SECOND, BETWEEN_SCOUTS] = [1e6, 25e3];
const [MOST_SCOUTS, MOST_TYPES, MOST_PACKAGES] = [32, 500, 3];
/** What napi-rs and node-addon-api call a job that its addon does not name. */
const NAMELESS = /^(|undefined|generic|napi_rs_async_work)$/;
const NO_JOBS = /^(Timeout|Immediate|TickObject|Microtask)$|threadsafe|tsfn|deferred/i;

/** @param {string} type */
function builtInKind(type) {
  if (/^(FSREQ\w+|FILEHANDLECLOSEREQ)$/.test(type)) return 'fs';
  if (/^GET\w+INFOREQWRAP$/.test(type)) return type.includes('ADDR') ? 'dns.lookup' : 'dns.lookupService';
  if (type === 'ZLIB') return 'zlib';
  return /^(?!HTTP)[A-Z\d]+REQUEST$/.test(type) ? `crypto.${type.slice(0, -7).toLowerCase()}` : undefined;
}

/** @type {(kind: Kind, url: string) => void} `url` has called the addon. */
function nameAfterPackage(kind, url) {
  if (!kind.packages) return;
  const name = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(url.replaceAll('\\', '/'))?.[1];
  if (kind.packages.size <= MOST_PACKAGES) kind.packages.add(name ?? 'addon');
  kind.name = kind.packages.size > MOST_PACKAGES ? 'addon' : [...kind.packages].join(' or ');
}

/**
 * The innermost function of the app, or else of a dependency.
 * @param {Kind} kind
 */
function findStarter(kind) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  /** @type {{ stack?: NodeJS.CallSite[] }} */
  const holder = {};
  // These fail quietly where `Error` is frozen.
  if (!Reflect.set(Error, 'prepareStackTrace', (/** @type {unknown} */ _, /** @type {unknown} */ sites) => sites))
    return;
  Reflect.set(Error, 'stackTraceLimit', 40);
  let stack;
  try {
    Error.captureStackTrace(holder, findStarter);
    stack = holder.stack;
  } catch {
    // The program may have replaced it, and an error in a hook ends the process.
  }
  Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  /** @type {Starter | undefined} */
  let found;
  for (const site of Array.isArray(stack) ? stack : []) {
    const url = site.getFileName();
    if (!url || /^(node|cpuprof-native):/.test(url) || url.startsWith(OWN_CODE)) continue;
    const isApp = !url.includes('node_modules');
    if (found && !isApp) continue;
    if (!found) nameAfterPackage(kind, url);
    const [line, column] = [site.getEnclosingLineNumber() ?? 0, site.getEnclosingColumnNumber() ?? 0];
    found = { name: site.getFunctionName() || '(anonymous)', url, line, column, isApp };
    if (isApp) break;
  }
  return found;
}

/**
 * @param {import('./patches.js').Patches} patches
 * @returns {(resource: object) => string | undefined} The name of the addon's job that a resource stands for.
 */
function watchPool(patches) {
  const now = takers.find((taker) => taker.endJob)?.now;
  if (!now) return () => undefined;
  /** @type {Map<string, Kind | null>} By the type of the resource. */
  const kinds = new Map();
  /** @type {WeakMap<object, Job>} A job that runs synchronously has a resource too, and never calls back. */
  const jobs = new WeakMap();
  let [lastScout, scouts, isScouting, seed] = [0, 0, false, 1];
  // `Math.random` is the program's, which may have seeded it.
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };

  /** @type {(type: string, resource: object) => Kind | null} */
  function learn(type, resource) {
    const builtIn = builtInKind(type);
    const isNodes = type in asyncHooks.asyncWrapProviders || resource instanceof asyncHooks.AsyncResource;
    const isJob = builtIn || !(isNodes || NO_JOBS.test(type));
    const packages = NAMELESS.test(type) ? new Set() : undefined;
    const name = builtIn ?? (packages ? 'addon' : type);
    const kind = isJob ? { type, name, isAddon: !builtIn, packages, since: 0, seen: 0 } : null;
    if (kinds.size < MOST_TYPES) kinds.set(type, kind);
    return kind;
  }

  /** @type {(kind: Kind, start: number) => Job} */
  function open(kind, start) {
    const before = jobs.get(asyncHooks.executionAsyncResource());
    const parent = before?.kind === kind ? before : undefined;
    const depth = parent ? (parent.depth + 1) % LONGEST_CHAIN : 0;
    if (start - kind.since > SECOND) [kind.since, kind.seen] = [start, 0];
    let weight = parent?.weight ?? 0;
    if (depth === 0) {
      weight = Math.max(1, ++kind.seen / STACKS_A_SECOND);
      if (random() * weight > 1) weight = 0;
    }
    const own = weight > 0 ? ownWork(() => findStarter(kind)) : undefined;
    return { kind, start, weight, depth, starter: own?.isApp ? own : (before?.starter ?? own) };
  }

  /** @param {number} time */
  function scout(time) {
    if (time - lastScout < BETWEEN_SCOUTS || scouts >= MOST_SCOUTS) return;
    [lastScout, isScouting] = [time, true];
    for (const taker of takers) {
      if (!taker.timeQueue) continue;
      scouts++;
      // Inside a request, our job would pass for what has resumed it.
      runIn(undefined, () => taker.timeQueue?.().then(() => scouts--));
    }
    isScouting = false;
  }

  /** @type {(stream: object) => void} A stream of zlib is one resource, with a job for each write. */
  const onWrite = (stream) => {
    const job = jobs.get(stream);
    if (job) job.start = now();
  };

  let [hasJobs, hasStarted] = [false, false];
  const starts = asyncHooks.createHook({
    ...{ trackPromises: false },
    init(_id, type, _trigger, resource) {
      if (type === 'PROMISE' || type === 'TickObject') return;
      let kind = kinds.get(type);
      if (kind === undefined) kind = learn(type, resource);
      if (kind === null || isScouting || isInOwnWork()) return;
      jobs.set(resource, open(kind, now()));
      if (!hasJobs) ends.enable();
      hasJobs = true;
      if (type === 'ZLIB') patches.onCall(Object.getPrototypeOf(resource), 'write', onWrite);
    },
  });
  // It slows every callback, so it waits for the first job.
  const ends = asyncHooks.createHook({
    ...{ trackPromises: false },
    before() {
      const job = jobs.get(asyncHooks.executionAsyncResource());
      if (!job) return;
      const { kind, start, weight, starter } = job;
      // What calls back twice is a listener, not a job.
      if (start === 0 && kind.isAddon) kinds.set(kind.type, null);
      if (start === 0) return;
      job.start = 0;
      const by = weight > 0 ? starter : undefined;
      for (const taker of takers) taker.endJob?.(kind.name, start, weight, by?.name, by?.url, by?.line, by?.column);
      // Only a job of Node's own proves that the pool has been started.
      hasStarted ||= !kind.isAddon;
      if (hasStarted) scout(now());
    },
  });
  starts.enable();
  patches.onUndo(() => [starts.disable(), ends.disable()]);
  return (resource) => {
    const kind = jobs.get(resource)?.kind;
    return kind?.isAddon && kinds.get(kind.type) !== null ? kind.name : undefined;
  };
}

module.exports = { watchPool };
