// Vitest sets a test's fixtures up in the same call as its body. The only sign of each is that it is put on the context.

const VITEST = /[\\/](vitest|@vitest[\\/]runner)[\\/]dist[\\/]/;

/**
 * A body may write to its context too.
 * @param {Function} callee
 */
function isCalledByVitest(callee) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Object.assign(Error, { stackTraceLimit: 1 });
    Error.prepareStackTrace = (_, [caller]) => caller?.getFileName();
    const holder = { stack: '' };
    Error.captureStackTrace(holder, callee);
    return VITEST.test(holder.stack);
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/**
 * Calls back whenever a fixture is ready, until the result is called.
 * @param {object} context
 * @param {Set<string>} known The fixtures of earlier attempts, to which it adds. They are set up again.
 * @param {(name: string) => void} onReady
 */
export function watchFixtures(context, known, onReady) {
  const prototype = Object.getPrototypeOf(context);
  /** @type {NonNullable<ProxyHandler<object>['set']>} */
  const set = (target, name, value, receiver) => {
    if (typeof name === 'string' && isCalledByVitest(set)) {
      known.add(name);
      onReady(name);
    }
    return Reflect.set(target, name, value, receiver);
  };
  // Only a member that the context lacks is looked for in its prototype.
  /** @type {Record<string, unknown>} */
  const inherited = Object.create(prototype);
  for (const name of known) {
    inherited[name] = Reflect.get(context, name);
    Reflect.deleteProperty(context, name);
  }
  Object.setPrototypeOf(context, new Proxy(inherited, { set }));
  return () => {
    for (const name of known) if (!Object.hasOwn(context, name)) Reflect.set(inherited, name, inherited[name], context);
    Object.setPrototypeOf(context, prototype);
  };
}
