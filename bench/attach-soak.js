// Attaches again and again to a server under load. Usage: node bench/attach-soak.js [count] [the target's node]
// It fails if a request is lost, the server dies or its inspector stays open, and prints the server's memory.

const { fork } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');

const CLIENTS = 2;

function serve() {
  const rows = Array.from({ length: 200 }, (_, id) => ({ id }));
  const server = http.createServer((_, response) => response.end(JSON.stringify(rows)));
  server.listen(0, '127.0.0.1', () => process.send?.(server.address() ?? {}));
  process.on('disconnect', () => process.exit());
  process.on('message', () => {
    globalThis.gc?.();
    process.send?.({ ...process.memoryUsage(), isOpen: Boolean(require('node:inspector').url()) });
  });
}

/**
 * @param {number} count
 * @param {string} execPath
 */
async function soak(count, execPath) {
  const { attach } = require('../index.js');
  const execArgv = ['--inspect-port=0', '--expose-gc'];
  const server = fork(__filename, ['serve'], { execPath, execArgv, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  server.on('exit', (code, signal) => {
    console.log(`the server died: ${signal ?? code}`);
    process.exit(1);
  });
  const [{ port }] = await once(server, 'message');
  const totals = { attaches: 0, failed: 0, leftOpen: 0, answered: 0, lost: 0 };

  async function load() {
    const agent = new http.Agent({ keepAlive: true });
    while (totals.attaches < count) {
      try {
        const [response] = await once(http.get({ host: '127.0.0.1', port, agent }), 'response');
        await once(response.resume(), 'end');
        totals.answered++;
      } catch {
        totals.lost++;
      }
      await sleep(5);
    }
    agent.destroy();
  }
  const clients = Array.from({ length: CLIENTS }, load);

  const megabytes = (/** @type {number} */ bytes) => (bytes / 2 ** 20).toFixed(1);
  while (totals.attaches < count) {
    try {
      (await attach(Number(server.pid), { duration: 20 })).dispose();
    } catch (error) {
      totals.failed++;
      console.log(String(error));
    }
    server.send('report');
    const [{ heapUsed, rss, isOpen }] = await once(server, 'message');
    if (isOpen) totals.leftOpen++;
    if (++totals.attaches % Math.ceil(count / 4) === 0 || totals.attaches === 1)
      console.log(`after ${totals.attaches}: heap ${megabytes(heapUsed)} MB, resident ${megabytes(rss)} MB`);
  }
  await Promise.all(clients);
  server.removeAllListeners('exit').kill();
  console.log(totals);
  if (totals.failed + totals.leftOpen + totals.lost > 0) process.exitCode = 1;
}

if (process.argv[2] === 'serve') serve();
else soak(Number(process.argv[2] ?? 200), process.argv[3] ?? process.execPath);
