// Notices when code draws on something that differs between runs: a clock, real randomness, or timers that it polls with.

const { syncBuiltinESMExports } = require('node:module');
const { perThread } = require('../../record/thread-state.js');

/**
 * @typedef {object} Witness
 * @property {(isOpen: boolean) => boolean} wantsCaller Is told of each draw. Looking at the stack takes time, so it may decline.
 * @property {(file: string, site: string, repeats: number, isOpen: boolean) => void} onDraw It counts once its site has
 *   come `repeats` times.
 */

/** One wait takes the same steps each time. Waiting again and again in one place is polling. */
const TIMERS = { setInterval: 1, setTimeout: 2, setImmediate: 20 };
/** One call of these can lead to any number of steps. */
const OPEN = ['randomInt', 'setInterval'];
const RANDOM = ['randomBytes', 'randomFill', 'randomFillSync', 'randomInt', 'randomUUID', 'generateKeyPairSync'];

/** @type {WeakSet<object>} A sandbox shares some of these with its thread. */
const watched = perThread('watched chance', () => new WeakSet());

/**
 * @param {Function} callee
 * @returns {NodeJS.CallSite | undefined}
 */
function callerOf(callee) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  /** @type {{ stack?: NodeJS.CallSite[] }} */
  const holder = {};
  try {
    Object.assign(Error, { stackTraceLimit: 2, prepareStackTrace: (/** @type {unknown[]} */ ...args) => args[1] });
    Error.captureStackTrace(holder, callee);
    return holder.stack?.find?.((frame) => frame.getFileName());
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/**
 * @param {any} global
 * @param {Witness} witness
 */
function watchChance(global, { wantsCaller, onDraw }) {
  /** @type {(trap: Function, name: string, repeats: number) => void} */
  const tell = (trap, name, repeats) => {
    const isOpen = OPEN.includes(name);
    const caller = wantsCaller(isOpen) && callerOf(trap);
    if (caller)
      onDraw(String(caller.getFileName()), `${caller.getFileName()}:${caller.getPosition()}`, repeats, isOpen);
  };
  /** @type {(owner: any, name: string, repeats?: number) => void} */
  const watch = (owner, name, repeats = 1) => {
    if (typeof owner?.[name] !== 'function' || watched.has(owner[name])) return;
    /** @type {{ apply(target: Function, self: unknown, args: unknown[]): unknown } & Required<Pick<ProxyHandler<any>, 'construct'>>} */
    const traps = {
      apply(target, self, args) {
        tell(traps.apply, name, repeats);
        return Reflect.apply(target, self, args);
      },
      construct(target, args, subclass) {
        if (args.length === 0) tell(traps.construct, name, repeats);
        return Reflect.construct(target, args, subclass);
      },
    };
    const proxy = new Proxy(owner[name], traps);
    watched.add(proxy);
    Reflect.set(owner, name, proxy);
  };

  watch(global.Date, 'now');
  watch(global, 'Date');
  Reflect.set(global.Date.prototype, 'constructor', global.Date);
  watch(global.performance && Object.getPrototypeOf(global.performance), 'now');
  watch(global.process?.hrtime, 'bigint');
  for (const name of ['hrtime', 'uptime', 'cpuUsage', 'memoryUsage']) watch(global.process, name);
  for (const name of RANDOM) watch(require('node:crypto'), name);
  for (const name of ['getRandomValues', 'randomUUID'])
    watch(global.crypto && Object.getPrototypeOf(global.crypto), name);
  for (const owner of [global, require('node:timers'), require('node:timers/promises')]) {
    for (const [name, repeats] of Object.entries(TIMERS)) watch(owner, name, repeats);
  }
  syncBuiltinESMExports();
}

module.exports = { watchChance };
