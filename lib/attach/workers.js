// Reaches the workers of a Node target through the session of its main thread.

const { attachError } = require('./error.js');
const { Session } = require('./session.js');

/**
 * @param {Session} main
 * @param {(worker: { session: Session, id: number, url: string, isNew: boolean }) => void} onWorker Is called for those
 * that run, and for each that starts later.
 */
async function watchWorkers(main, onWorker) {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  let isNew = false;
  main.on('NodeWorker.attachedToWorker', ({ sessionId, workerInfo: { workerId, title, url } }) => {
    // Node's own threads, such as that of module hooks.
    if (url.startsWith('node:') || url.startsWith('internal/')) return;
    const session = new Session((message) => main.post('NodeWorker.sendMessageToWorker', { sessionId, message }));
    sessions.set(sessionId, session);
    onWorker({ session, id: Number(/^\[worker (\d+)\]/i.exec(title)?.[1] ?? workerId), url, isNew });
  });
  main.on('NodeWorker.receivedMessageFromWorker', ({ sessionId, message }) =>
    sessions.get(sessionId)?.receive(message),
  );
  main.on('NodeWorker.detachedFromWorker', ({ sessionId }) => {
    sessions.get(sessionId)?.end(attachError('the worker ended'));
    sessions.delete(sessionId);
  });
  main.ended.addEventListener('abort', () => {
    for (const session of sessions.values()) session.end(main.ended.reason);
  });
  await main.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  isNew = true;
}

module.exports = { watchWorkers };
