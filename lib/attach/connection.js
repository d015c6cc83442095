// The WebSocket to an inspector, and the watch that keeps a silent one from hanging us.

const { once } = require('node:events');
// @ts-expect-error It ships no types.
const WebSocket = require('ws');
const { messageOf } = require('../errors.js');
const { ANSWERS_WITHIN_MS, headersFor, isReachable } = require('./endpoint.js');
const { attachError } = require('./error.js');
const { Session } = require('./session.js');

/** In seconds of silence. A target that can be reached gets long, since V8 is silent while it writes a large profile. */
const SILENCE = { suspect: 3, longest: 60 };

/**
 * @param {URL} url
 * @param {string} name What errors call the target.
 */
async function connect(url, name) {
  const socket = new WebSocket(url, {
    headers: headersFor(url),
    handshakeTimeout: ANSWERS_WITHIN_MS,
    maxPayload: 0,
    perMessageDeflate: false,
  });
  const session = new Session((text) => socket.send(text));
  /** @type {import('node:net').Socket} */
  let stream;
  /** @param {string} message */
  const fail = (message) => session.end(attachError(message));
  const dropped = `${name} exited, or the connection to it dropped, before the recording was complete`;

  socket.on('upgrade', (/** @type {import('node:http').IncomingMessage} */ response) => {
    stream = response.socket;
  });
  socket.on('error', () => {}).on('close', () => fail(dropped));
  socket.on('message', (/** @type {Buffer} */ data) => {
    try {
      session.receive(data.toString());
    } catch (error) {
      fail(`cannot read what ${name} sent: ${messageOf(error)}`);
    }
  });
  await once(socket, 'open').catch((error) => {
    throw attachError(
      `cannot connect to ${url.host} (${error.code ?? error.message}): check the URL, or give host:port`,
      error,
    );
  });

  // Node's inspector hangs up on a WebSocket ping, so a request stands in for it.
  let [bytesRead, silence] = [0, 0];
  const watch = setInterval(async () => {
    silence = stream.bytesRead === bytesRead ? silence + 1 : 0;
    bytesRead = stream.bytesRead;
    if (silence === 0) session.post('Runtime.getIsolateId');
    else if (silence >= SILENCE.longest)
      fail(`${name} has not answered for ${silence} s: it is blocked in native code`);
    else if (silence % SILENCE.suspect === 0 && !(await isReachable(url)) && stream.bytesRead === bytesRead) {
      if (silence > 0) fail(`${name} no longer answers: it is stopped, or the connection to it dropped`);
    }
  }, 1000);

  /** Sends what is still queued, and hangs up. */
  async function close() {
    clearInterval(watch);
    if (socket.readyState === WebSocket.CLOSED) return;
    const timer = setTimeout(() => socket.terminate(), 1000);
    socket.close();
    await new Promise((resolve) => socket.once('close', resolve));
    clearTimeout(timer);
  }

  return { session, close };
}

module.exports = { connect };
