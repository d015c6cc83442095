// What do `watch` and labels cost a busy server? Usage: node bench/server.js [variant...]
// Loads a hello-world server over 32 connections, in each variant by turns. Throughput is given as the server's CPU
// time for a request, which is what bounds it and is far steadier than a rate. HEAP_MB=250 gives the server a large
// heap, and SECONDS and ROUNDS set the length.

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
 * @param {number} port
 * @param {number} seconds
 * @returns {Promise<number[]>} The latency of each request, in order of size.
 */
async function load(port, seconds) {
  /** @type {number[]} */
  const latencies = [];
  const end = performance.now() + seconds * 1000;
  const connections = Array.from({ length: CONNECTIONS }, () => {
    const socket = net.connect(port, '127.0.0.1');
    let sent = 0;
    const ask = () => {
      sent = performance.now();
      if (sent > end) socket.destroy();
      else socket.write(`GET /users/${latencies.length} HTTP/1.1\r\nHost: bench\r\n\r\n`);
    };
    socket.on('connect', ask).on('data', () => {
      latencies.push(performance.now() - sent);
      ask();
    });
    return once(socket, 'close');
  });
  await Promise.all(connections);
  return latencies.sort((a, b) => a - b);
}

/** @param {string} name */
async function measure(name) {
  const server = fork(__filename, ['--serve', name]);
  const [port] = await once(server, 'message');
  const usage = async () => server.send(0) && (await once(server, 'message'))[0];
  await load(port, 1);
  const before = await usage();
  const latencies = await load(port, SECONDS);
  const after = await usage();
  server.kill('SIGKILL');
  const p99 = latencies[Math.floor(latencies.length * 0.99)];
  return {
    cpu: (after.cpu - before.cpu) / latencies.length,
    p99,
    worst: latencies[latencies.length - 1],
    mb: after.rss / 2 ** 20,
  };
}

/** @param {string[]} wanted */
async function main(wanted) {
  console.log(machine());
  for (const [name, { against }] of Object.entries(VARIANTS)) {
    if (!against || (wanted.length > 0 && !wanted.includes(name))) continue;
    /** @type {Awaited<ReturnType<typeof measure>>[][]} */
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push([await measure(against), await measure(name)]);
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
