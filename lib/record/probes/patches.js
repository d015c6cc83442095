// Every change that recording makes to the program, kept with what undoes it.

const { perThread } = require('../thread-state.js');

/** @typedef {ReturnType<typeof startPatches>} Patches */

function startPatches() {
  /** @type {(() => void)[]} */
  const undos = [];
  /** @type {WeakMap<object, Set<PropertyKey>>} */
  const patched = new WeakMap();
  let isOn = true;

  /**
   * Each property is patched once, however often it is asked for.
   * @param {object} target
   * @param {PropertyKey} name
   * @param {PropertyDescriptor & ThisType<any>} ours
   */
  function patch(target, name, ours) {
    const names = patched.get(target) ?? new Set();
    if (names.has(name)) return;
    patched.set(target, names.add(name));
    const before = Object.getOwnPropertyDescriptor(target, name);
    Reflect.defineProperty(target, name, { configurable: true, ...ours });
    undos.push(() => {
      const now = Object.getOwnPropertyDescriptor(target, name);
      // Whoever has wrapped it since still calls ours, which then only passes the call on.
      if (now?.value !== ours.value || now?.set !== ours.set) return;
      if (before) Object.defineProperty(target, name, before);
      else Reflect.deleteProperty(target, name);
    });
  }

  /** @type {(owner: object, name: string, value: unknown) => void} */
  const assign = (owner, name, value) =>
    void Object.defineProperty(owner, name, { value, configurable: true, enumerable: true, writable: true });

  return {
    isOn: () => isOn,
    define: patch,
    /** @param {() => unknown} undo */
    onUndo: (undo) => void undos.push(undo),
    /**
     * @param {any} target
     * @param {string} name
     * @param {(original: any) => unknown} wrapper
     */
    wrap: (target, name, wrapper) => patch(target, name, { value: wrapper(target[name]), writable: true }),
    /**
     * @param {import('node:events').EventEmitter} emitter
     * @param {string} event
     * @param {{ isFirst?: boolean }} place
     * @param {(...args: any[]) => unknown} listener
     */
    listen(emitter, event, { isFirst }, listener) {
      emitter[isFirst ? 'prependListener' : 'on'](event, listener);
      undos.push(() => emitter.off(event, listener));
    },
    /**
     * Tells when a property is first read, and adds no frame to any stack.
     * @param {any} owner
     * @param {string} name
     * @param {() => unknown} onRead
     */
    onFirstRead(owner, name, onRead) {
      let value = owner[name];
      patch(owner, name, {
        get() {
          assign(owner, name, value);
          onRead();
          return value;
        },
        set(other) {
          value = other;
        },
      });
    },
    /**
     * Tells when an object that inherits from `prototype` first gets a property.
     * @param {object} prototype
     * @param {string} name
     * @param {(owner: any, value: any) => void} onSet
     */
    onFirstSet(prototype, name, onSet) {
      if (name in prototype) return;
      patch(prototype, name, {
        set(value) {
          assign(this, name, value);
          onSet(this, value);
        },
      });
    },
    /**
     * Tells of every assignment to a property of the objects that inherit from `prototype`.
     * @param {object} prototype
     * @param {string | symbol} name
     * @param {(owner: any, value: any) => void} onSet
     */
    onEverySet(prototype, name, onSet) {
      if (name in prototype) return;
      const stored = Symbol(String(name));
      /** @type {PropertyDescriptor & ThisType<any>} */
      const own = {
        configurable: true,
        enumerable: true,
        get() {
          return this[stored];
        },
        set(value) {
          this[stored] = value;
          if (isOn) onSet(this, value);
        },
      };
      patch(prototype, name, {
        set(value) {
          Object.defineProperty(this, name, own)[name] = value;
        },
      });
    },
    /**
     * Tells of every call of a method, before it runs.
     * @param {any} prototype
     * @param {string} name
     * @param {(owner: any, args: any[]) => void} onCall
     */
    onCall(prototype, name, onCall) {
      const method = prototype[name];
      if (typeof method !== 'function') return;
      patch(prototype, name, {
        writable: true,
        value(/** @type {any[]} */ ...args) {
          if (isOn) onCall(this, args);
          return method.apply(this, args);
        },
      });
    },
    /**
     * @param {string} channel
     * @param {(message: any) => void} onMessage
     */
    subscribe(channel, onMessage) {
      const { subscribe, unsubscribe } = require('node:diagnostics_channel');
      subscribe(channel, onMessage);
      undos.push(() => unsubscribe(channel, onMessage));
    },
    undo() {
      isOn = false;
      for (const undo of undos.splice(0).reverse()) undo();
    },
  };
}

/**
 * A probe that is set up for the first of the recordings that overlap, in any copy of the package, and undone after the last.
 * @param {string} name
 * @param {(patches: Patches) => void | (() => void)} setUp It may return what hands over all that the probe still holds.
 * @returns {() => import('../recorder.js').Probe}
 */
const sharedProbe = (name, setUp) => () => {
  /** @type {{ users: number, patches?: Patches, flush?: void | (() => void) }} */
  const shared = perThread(`probe of ${name}`, () => ({ users: 0 }));
  if (shared.users === 0) {
    shared.patches = startPatches();
    shared.flush = setUp(shared.patches);
  }
  shared.users++;
  return { flush: () => shared.flush?.(), stop: () => --shared.users === 0 && shared.patches?.undo() };
};

module.exports = { sharedProbe, startPatches };
