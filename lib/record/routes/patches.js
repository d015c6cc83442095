// Every change that finding routes makes to the program, kept with what undoes it.

/** On a request of Node's: its IncomingRequest. */
const REQUEST = Symbol.for('cpuprof-native.request');

/** @typedef {ReturnType<typeof startPatches>} Patches */

/**
 * @param {any} req
 * @returns {import('../routes.js').IncomingRequest | undefined}
 */
const requestOf = (req) => req?.[REQUEST];

function startPatches() {
  /** @type {(() => void)[]} */
  const undos = [];
  /** @type {WeakMap<object, Set<string>>} */
  const patched = new WeakMap();
  let isOn = true;

  /**
   * Each property is patched once, however often it is asked for.
   * @param {object} target
   * @param {string} name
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
     * @param {string} name
     * @param {(owner: any, value: any) => void} onSet
     */
    onEverySet(prototype, name, onSet) {
      if (name in prototype) return;
      const stored = Symbol(name);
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

module.exports = { REQUEST, requestOf, startPatches };
