// What do `watch` and labels cost a busy server? Usage: node bench/server.js [variant...]
// Loads two hello-world servers over 32 connections, by turns of a tenth of a second, so that both meet the same
// machine. Throughput is given as the server's CPU time for a request, which is what bounds it. HEAP_MB=250 gives the
// server a large heap, and SECONDS and ROUNDS set the length.

const { fork } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { machine, median } = require('./workloads.js');

const [SECONDS, ROUNDS, HEAP_MB] = [process.env.SECONDS ?? 6, process.env.ROUNDS ?? 5, process.env.HEAP_MB ?? 0].map(
  Number,
);
const CONNECTIONS = 32;
const TURN_SECONDS = 0.1;

/** @type {Record<string, { against?: string, start: (api: typeof import('../index.js')) => unknown }>} */
const VARIANTS = {
  plain: { start() {} },
  watch: { against: 'plain', start: (api) => api.watch({ dir: join(tmpdir(), 'cpuprof-bench-stalls') }) },
  sampled: { against: 'plain', start: (api) => api.profile('bench') },
  requests: { against: 'sampled', start: (api) => api.profile('bench', { requests: true }) },
  'idle labels': { against: 'plain', start() {} },
};

/** @param {string} name */
function serve(name) {
  const api = require('../index.js');
  const heap = Array.from({ length: HEAP_MB * 12_000 }, (_, id) => ({ id, tags: [id] }));
  VARIANTS[name].start(api);
  const server = require('node:http').createServer((_, response) => {
    if (name === 'idle labels') api.label({ job: 'greet' }, () => response.end('hello'));
    else response.end('hello');
  });
  server.listen(0, '127.0.0.1', () => process.send?.(/** @type {net.AddressInfo} */ (server.address()).port));
  process.on('message', () => {
    const { user, system } = process.cpuUsage();
    process.send?.({ cpu: user + system, rss: process.memoryUsage.rss(), kept: heap.length });
  });
}

/**
 * @param {net.Socket[]} sockets
 * @param {number} seconds
 * @param {number[]} latencies That of each request is added.
 */
function load(sockets, seconds, latencies) {
  const end = performance.now() + seconds * 1000;
  const connections = sockets.map(async (socket) => {
    for (let sent = performance.now(); sent < end; sent = performance.now()) {
      socket.write(`GET /users/${latencies.length} HTTP/1.1\r\nHost: bench\r\n\r\n`);
      await once(socket, 'data');
      latencies.push(performance.now() - sent);
    }
  });
  return Promise.all(connections);
}

/** @param {string} name */
async function start(name) {
  const server = fork(__filename, ['--serve', name]);
  const [port] = await once(server, 'message');
  const usage = async () => server.send(0) && (await once(server, 'message'))[0];
  const sockets = Array.from({ length: CONNECTIONS }, () => net.connect(port, '127.0.0.1'));
  await load(sockets, 1, []);
  /** @type {number[]} */
  const latencies = [];
  let cpu = 0;
  return {
    async takeTurn() {
      const before = await usage();
      await load(sockets, TURN_SECONDS, latencies);
      cpu += (await usage()).cpu - before.cpu;
    },
    async end() {
      const mb = (await usage()).rss / 2 ** 20;
      for (const socket of sockets) socket.destroy();
      server.kill('SIGKILL');
      latencies.sort((a, b) => a - b);
      const [p99, worst] = [0.99, 1].map((share) => latencies[Math.floor((latencies.length - 1) * share)]);
      return { cpu: cpu / latencies.length, p99, worst, mb };
    },
  };
}

/** @param {string[]} names */
async function measure(names) {
  const servers = await Promise.all(names.map(start));
  for (let turn = 0; turn < SECONDS / TURN_SECONDS; turn++) for (const server of servers) await server.takeTurn();
  return Promise.all(servers.map((server) => server.end()));
}

/** @param {string[]} wanted */
async function main(wanted) {
  console.log(machine());
  for (const [name, { against }] of Object.entries(VARIANTS)) {
    if (!against || (wanted.length > 0 && !wanted.includes(name))) continue;
    /** @type {Awaited<ReturnType<typeof measure>>[]} */
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(await measure([against, name]));
    /** @param {'p99' | 'worst' | 'mb'} field */
    const both = (field) =>
      [0, 1].map((side) => median(rounds.map((round) => round[side][field])).toFixed(1)).join(' to ');
    const ratios = rounds.map(([without, within]) => within.cpu / without.cpu);
    const range = `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`;
    console.log(
      `${name} against ${against}: ${median(ratios).toFixed(3)} times the CPU for a request (${range}); ` +
        `99th percentile ${both('p99')} ms; slowest ${both('worst')} ms; ${both('mb')} MB`,
    );
  }
}

if (process.argv[2] === '--serve') serve(process.argv[3]);
else main(process.argv.slice(2));
