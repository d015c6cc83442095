// Two ways to carry a context through asynchronous work. Both follow the rules of `AsyncLocalStorage`.

const { AsyncLocalStorage, AsyncResource, createHook, executionAsyncResource } = require('node:async_hooks');
const { takers } = require('../notes.js');

/**
 * @import { Context } from './labels.js'
 * @import { Patches } from './patches.js'
 *
 * @typedef {Map<object, unknown>} Frame Node's stores, by their storages.
 *
 * @typedef {object} Carrier
 * @property {() => Context | undefined} current
 * @property {(context: Context | undefined) => void} enter It holds until the running callback ends.
 * @property {() => void} [renameStale] From now on, it asks each context for its number before that runs.
 */

/** The recorder tells our stores from other libraries' by this first field. */
const MARK = 0x2c9f_41d7;

/**
 * With hooks on every promise and callback, which tell the recorder of each change.
 * @param {Patches} patches
 * @param {(context: Context) => number} numberOf
 * @returns {Carrier}
 */
function hookedCarrier(patches, numberOf) {
  /** @type {Context | undefined} */
  let current;
  /** @type {(Context | undefined)[]} */
  const interrupted = [];
  // It is new each time, so that a timer left over from an earlier recording has no label in this one.
  const CREATED_IN = Symbol('cpuprof-native.context');
  /** @param {Context | undefined} context */
  function enter(context) {
    if (context === current) return;
    current = context;
    const number = context ? numberOf(context) : 0;
    for (const taker of takers) taker.enterLabels(number);
  }
  const hook = createHook({
    init(_id, _type, _trigger, /** @type {any} */ resource) {
      resource[CREATED_IN] = current;
    },
    before() {
      interrupted.push(current);
      enter(/** @type {any} */ (executionAsyncResource())[CREATED_IN]);
    },
    after: () => enter(interrupted.pop()),
  }).enable();
  patches.onUndo(() => hook.disable());
  return { current: () => current, enter };
}

/**
 * Node's class of frames, which it does not export. Each `enterWith` copies a frame, and that is half of a label's cost.
 * @param {AsyncLocalStorage<any>} storage
 * @returns {{ current: () => Frame | undefined, set: (frame: Frame | undefined) => void } | undefined}
 */
function findFrames(storage) {
  /** @type {any} */
  const resource = storage.run(true, () => new AsyncResource('cpuprof-native'));
  const key = Object.getOwnPropertySymbols(resource).find((it) => resource[it]?.has?.(storage));
  const frames = key && resource[key].constructor;
  return frames?.current && frames.set ? frames : undefined;
}

/**
 * In V8's own slot, which the recorder reads at each sample. It gives nothing where the recorder cannot.
 * @param {Patches} patches
 * @param {(context: Context) => number} numberOf
 * @returns {Carrier | undefined}
 */
function framedCarrier(patches, numberOf) {
  // Any other storage turns on hooks when it is first entered.
  if (Object.hasOwn(AsyncLocalStorage.prototype, '_enable')) return undefined;
  /** @type {AsyncLocalStorage<any>} */
  const storage = new AsyncLocalStorage();
  const isFollowed = takers.every((taker) =>
    [1, 2].every((number) => storage.run({ mark: MARK, number }, () => taker.followContexts?.(MARK, number))),
  );
  const frames = isFollowed && findFrames(storage);
  if (!frames) return undefined;
  const current = () => storage.getStore();
  /** @type {import('node:async_hooks').AsyncHook | undefined} */
  let renaming;
  patches.onUndo(() => renaming?.disable());
  return {
    current,
    enter(context) {
      if (context) numberOf(context);
      const frame = frames.current();
      if (context === frame?.get(storage)) return;
      // The program's own stores must be carried on. Without any, a context's frame is the same every time.
      if (frame && frame.size > (frame.has(storage) ? 1 : 0)) return storage.enterWith(context);
      if (!context || context.frame) return frames.set(context?.frame);
      storage.enterWith(context);
      context.frame = frames.current();
    },
    renameStale() {
      renaming ??= createHook({ before: () => void (current() && numberOf(current())) }).enable();
    },
  };
}

/** @type {typeof hookedCarrier} */
const startCarrier = (patches, numberOf) => framedCarrier(patches, numberOf) ?? hookedCarrier(patches, numberOf);

module.exports = { MARK, startCarrier };
