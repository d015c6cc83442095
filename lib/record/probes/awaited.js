// Tells the recorder what kind of callback has resumed a request.
//
// Promises are not watched. A request that goes on after an `await` either starts more work or ends, and is seen then.

const { createHook, executionAsyncResource } = require('node:async_hooks');
const { setImmediate } = require('node:timers');
const { takers } = require('../notes.js');
const { currentContext, enter } = require('./labels.js');

/** By the class of the callback's resource, in the order of `Awaited` in `src/model/latency.rs`. */
const KINDS = [
  /^(Timeout|Immediate)$/,
  /^(HTTPClientAsyncResource|Http2\w+)$/,
  /^(TCP|TLSWrap|Pipe|UDP|JSStream|(TCPConnect|PipeConnect|Write|Shutdown|Send)Wrap)$/,
  /^(FSReq\w+|FileHandle\w*|\w+(File|Dir)Job|FSEvent|StatWatcher|DirHandle)$/,
  /^(Get\w+InfoReqWrap|QueryReqWrap)$/,
  /\wJob$/,
  /^(Zlib|(Brotli|Zstd)\w+)$/,
  /^Process$/,
  /^(MessagePort|Worker)$/,
];
const [HTTP, SOCKET, CRYPTO, CHILD, ADDON, OTHER] = [1, 2, 5, 7, KINDS.length, KINDS.length + 1];
/** Addons name their jobs, such as `bcrypt:CompareAsyncWorker` and `argon2:HashWorker`. */
const CRYPTO_JOBS = /crypt|argon2/i;

/**
 * Returns what to call when a request is opened, and before it is closed.
 * @param {import('./patches.js').Patches} patches
 * @param {(resource: object) => string | undefined} addonJobOf
 * @returns {{ onOpen: (request: OpenRequest) => void, onClose: (request: OpenRequest) => void }}
 * @typedef {import('./labels.js').OpenRequest} OpenRequest
 */
function watchAwaited(patches, addonJobOf) {
  /** @type {WeakMap<object, number>} By class. Promises and libraries' own resources have -1: they resume nothing. */
  const kinds = new WeakMap();
  /** @type {WeakMap<object, number>} Connections that carry something other than raw bytes. */
  const uses = new WeakMap();
  // Of the latest callback that came from the event loop.
  let [kind, turn] = [OTHER, 0];

  /** @param {any} resource */
  function kindOf(resource) {
    const type = resource.constructor;
    // A tick is a plain object, and so is an addon's resource.
    if (type === Object) {
      if ('args' in resource) return -1;
      const job = addonJobOf(resource);
      return job === undefined ? OTHER : CRYPTO_JOBS.test(job) ? CRYPTO : ADDON;
    }
    if (type === Promise || typeof type !== 'function') return -1;
    let known = kinds.get(type);
    if (known === undefined) {
      known = KINDS.findIndex((pattern) => pattern.test(type.name));
      if (known < 0 && (type.name === 'HTTPServerAsyncResource' || type.name === 'HTTPParser')) known = SOCKET;
      else if (known < 0 && typeof resource.getAsyncId === 'function') known = OTHER;
      kinds.set(type, known);
    }
    return known === SOCKET ? (uses.get(resource) ?? known) : known;
  }

  /** @param {OpenRequest | undefined} request */
  function onRun(request) {
    if (!request?.contexts || request.turn === turn) return;
    request.turn = turn;
    for (const taker of takers) taker.resumeRequest?.(request.contexts[0].number, kind);
  }

  const hook = createHook({
    ...{ trackPromises: false },
    init: () => onRun(currentContext()?.request),
    before() {
      const found = kindOf(executionAsyncResource());
      if (found < 0) return;
      kind = found;
      turn++;
      const request = currentContext()?.request;
      // A pooled connection outlives the request that opened it, and then works for others.
      if (request && !request.contexts && (found === SOCKET || found === HTTP)) enter(undefined);
      else onRun(request);
    },
  });
  patches.onUndo(() => hook.disable());

  let [isEnabled, isLooking, open] = [false, false, 0];
  // The hook slows every callback, so it starts only when a request outlasts its turn. While an immediate is pending the
  // loop does not wait, so no wait is missed. By then the hook that carries the contexts, which must come first, is on.
  function enable() {
    if (!isEnabled && patches.isOn()) hook.enable();
    isEnabled = true;
  }
  function look() {
    isLooking = false;
    if (open > 0) enable();
  }
  patches.subscribe('net.client.socket', () => currentContext()?.request && enable());

  /** @type {(socket: any, use: number) => void} */
  const note = (socket, use) => void (socket?._handle && uses.set(socket._handle, use));
  patches.subscribe('undici:client:sendHeaders', ({ socket }) => note(socket, HTTP));
  // A new connection's first answer is the longest wait. Its handle may be replaced while it connects.
  patches.subscribe('http.client.request.start', ({ request }) => {
    if (request.method === 'CONNECT' || request.getHeader?.('upgrade')) return;
    const { socket } = request;
    note(socket, HTTP);
    if (socket?.connecting) socket.once('connect', () => note(socket, HTTP));
  });
  patches.subscribe('http.client.response.finish', ({ response }) => note(response.socket, HTTP));
  patches.subscribe('child_process', ({ process: child }) =>
    process.nextTick(() => [child.stdout, child.stderr].forEach((pipe) => void note(pipe, CHILD))),
  );
  return {
    onOpen(request) {
      request.turn = turn;
      open++;
      if (!isEnabled && !isLooking) setImmediate(look);
      isLooking = true;
    },
    onClose(request) {
      if (request.contexts) open--;
      onRun(request);
    },
  };
}

module.exports = { watchAwaited };
