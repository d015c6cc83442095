// Does the memory of `watch` stay flat? Usage: node bench/watch-soak.js [minutes]
// Two Express servers, one of them watched, get 40 requests a second, and each minute one that blocks for 130 ms.

const { fork } = require('node:child_process');
const { once } = require('node:events');
const { mkdtempSync, readFileSync, rmSync } = require('node:fs');
const { createServer } = require('node:http');
const net = require('node:net');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { expressApp } = require('./express-app.js');
const { machine } = require('./workloads.js');

const MINUTES_PER_LINE = 5;

/** Without code pages, which the kernel may drop from one server and not from the other. Only Linux tells. */
function privateBytes() {
  const status = process.platform === 'linux' ? readFileSync('/proc/self/status', 'utf8') : '';
  return Number(/RssAnon:\s*(\d+)/.exec(status)?.[1]) * 1024;
}

/** @param {string} [dir] Without one it is not watched. */
function serve(dir) {
  let stalls = 0;
  if (dir) require('../index.js').watch({ dir, onStall: () => stalls++ });
  const server = createServer(expressApp());
  server.listen(0, '127.0.0.1', () => process.send?.(/** @type {net.AddressInfo} */ (server.address()).port));
  process.on('message', () => process.send?.({ ...process.memoryUsage(), private: privateBytes(), stalls }));
  process.on('disconnect', () => process.exit());
}

/** @param {string[]} args */
async function start(...args) {
  const child = fork(__filename, ['--serve', ...args]);
  const socket = net.connect((await once(child, 'message'))[0], '127.0.0.1').resume();
  return {
    /** @param {string[]} paths */
    get: (paths) => socket.write(paths.map((path) => `GET ${path} HTTP/1.1\r\nHost: a\r\n\r\n`).join('')),
    usage: async () => child.send(0) && (await once(child, 'message'))[0],
    stop() {
      socket.destroy();
      child.disconnect();
    },
  };
}

/** @param {number} minutes */
async function main(minutes) {
  console.log(machine());
  const dir = mkdtempSync(join(tmpdir(), 'cpuprof-soak-'));
  const servers = await Promise.all([start(), start(dir)]);
  for (let second = 1; second <= minutes * 60; second++) {
    const paths = Array.from({ length: 40 }, (_, index) => `/users/${second * 40 + index}`);
    for (const server of servers) server.get(second % 60 === 30 ? [...paths, '/block'] : paths);
    await sleep(1000);
    if (second % (MINUTES_PER_LINE * 60) !== 0) continue;
    const usages = await Promise.all(servers.map((server) => server.usage()));
    /** @param {keyof NodeJS.MemoryUsage | 'private'} field */
    const both = (field) => usages.map((usage) => (usage[field] / 2 ** 20).toFixed(1)).join(' to ');
    const parts = `private ${both('private')}, heap ${both('heapTotal')}`;
    console.log(`minute ${second / 60}: ${both('rss')} MB, of it ${parts}; ${usages[1].stalls} stalls`);
  }
  for (const server of servers) server.stop();
  rmSync(dir, { recursive: true });
}

if (process.argv[2] === '--serve') serve(process.argv[3]);
else main(Number(process.argv[2] ?? 120));
