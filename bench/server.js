// What do `watch` and labels cost a busy server? Usage: node bench/server.js [variant...]
// Loads two hello-world servers over 32 connections, by short turns in random order, so that both meet the same
// machine. The one that waits is stopped, since its sampler would slow the other.
// No two processes are equally fast, so each round starts new ones. APP=express loads an Express app instead,
// HEAP_MB=250 gives the servers a large heap, and SECONDS and ROUNDS set the length. QUIET_SECONDS=1 holds back the
// first request, so that it does not race V8's first full collection. To give a server one core, as a small container
// does, set SERVER_CORE=0 and run this under `taskset -c 1`. The variant `datadog contexts` runs only when named. It needs
// Node 24, and `npm install --prefix bench/recorded/peers @datadog/pprof`.

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { expressApp } = require('./express-app.js');
const { machine, median } = require('./workloads.js');

const { env } = process;
const [SECONDS, ROUNDS, HEAP_MB] = [env.SECONDS ?? 3, env.ROUNDS ?? 20, env.HEAP_MB ?? 0].map(Number);
const QUIET_SECONDS = Number(env.QUIET_SECONDS ?? 0);
const CONNECTIONS = 32;
const WARM_UP_SECONDS = 3;
const TURN_SECONDS = 0.025;
const LONGEST_INTERVAL_MS = 25;

/** @param {number} megabytes */
const liveObjects = (megabytes) => Array.from({ length: megabytes * 12_000 }, (_, id) => ({ id, tags: [id] }));

const datadog = () => require(join(__dirname, 'recorded/peers/node_modules/@datadog/pprof')).time;

/** @type {Record<string, { against?: string, start: (api: typeof import('../index.js')) => unknown }>} */
const VARIANTS = {
  plain: { start() {} },
  // It shows how far the method can be trusted.
  twin: { against: 'plain', start() {} },
  // It holds about as much of the heap as `watch` does, with no profiler.
  heavier: { against: 'plain', start: () => Object.assign(globalThis, { ballast: liveObjects(1) }) },
  watch: { against: 'plain', start: (api) => api.watch({ dir: join(tmpdir(), 'cpuprof-bench-stalls') }) },
  sampled: { against: 'plain', start: (api) => api.profile('bench') },
  requests: { against: 'sampled', start: (api) => api.profile('bench', { requests: true }) },
  labels: { against: 'sampled', start: (api) => api.profile('bench') },
  datadog: { start: () => datadog().start({ intervalMicros: 1000 }) },
  'datadog contexts': {
    against: 'datadog',
    start: () => datadog().start({ intervalMicros: 1000, withContexts: true, useCPED: true, collectCpuTime: true }),
  },
  'idle labels': { against: 'plain', start() {} },
};

/** @param {string} name */
function serve(name) {
  const api = require('../index.js');
  const heap = liveObjects(HEAP_MB);
  VARIANTS[name].start(api);
  /** @type {import('node:http').RequestListener} */
  const answer = env.APP === 'express' ? expressApp() : (_, response) => response.end('hello');
  const peer = name === 'datadog contexts' && datadog();
  const server = require('node:http').createServer((request, response) => {
    if (name.endsWith('labels')) api.label({ job: 'greet' }, () => answer(request, response));
    else if (peer) peer.runWithContext({ job: 'greet' }, () => answer(request, response));
    else answer(request, response);
  });
  server.listen(0, '127.0.0.1', () => process.send?.(/** @type {net.AddressInfo} */ (server.address()).port));
  process.on('message', () => {
    const { user, system } = process.cpuUsage();
    process.send?.({ cpu: user + system, rss: process.memoryUsage.rss(), kept: heap.length });
  });
}

/**
 * A client must cost less than the server does, or that would wait for it.
 * @param {number} port
 */
function client(port) {
  const requests = Array.from({ length: 999 }, (_, id) => Buffer.from(`GET /users/${id} HTTP/1.1\r\nHost: a\r\n\r\n`));
  /** @type {number[]} */
  const latencies = [];
  let [end, waiting, onEnd] = [0, 0, () => {}];
  const senders = Array.from({ length: CONNECTIONS }, () => {
    let sentAt = 0;
    const send = (/** @type {number} */ now) => {
      sentAt = now;
      socket.write(requests[latencies.length % requests.length]);
    };
    const callback = () => {
      const now = performance.now();
      latencies.push(now - sentAt);
      if (now < end) send(now);
      else if (--waiting === 0) onEnd();
      return true;
    };
    const socket = net.connect({ port, host: '127.0.0.1', onread: { buffer: Buffer.alloc(4096), callback } });
    return send;
  });
  /** @type {(seconds: number) => Promise<void>} */
  const load = (seconds) =>
    new Promise((resolve) => {
      [end, waiting, onEnd] = [performance.now() + seconds * 1000, CONNECTIONS, resolve];
      for (const send of senders) send(performance.now());
    });
  return { load, latencies };
}

/** @param {string} name */
async function start(name) {
  const pin = env.SERVER_CORE ? ['taskset', '-c', env.SERVER_CORE] : [];
  const [command, ...args] = [...pin, process.execPath, __filename, '--serve', name];
  const server = spawn(command, args, { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
  const [port] = await once(server, 'message');
  const usage = async () => server.send(0) && (await once(server, 'message'))[0];
  const { load, latencies } = client(port);
  // To `watch`, a stop looks like a long turn, and looking into it is a cost that no real server pays. The pause makes
  // that rarer. It still happens, since libuv does not count a wait that a signal interrupts.
  const stopOnceIdle = () => sleep(2).then(() => server.kill('SIGSTOP'));
  if (QUIET_SECONDS > 0) await sleep(QUIET_SECONDS * 1000);
  await load(WARM_UP_SECONDS);
  latencies.length = 0;
  await stopOnceIdle();
  let [cpu, wall] = [0, 0];
  return {
    async takeTurn() {
      server.kill('SIGCONT');
      // A sampler starts anew when it wakes, and the turn must not keep step with it.
      await sleep(Math.random() * LONGEST_INTERVAL_MS);
      const before = await usage();
      const startedAt = performance.now();
      await load(TURN_SECONDS);
      wall += performance.now() - startedAt;
      cpu += (await usage()).cpu - before.cpu;
      await stopOnceIdle();
    },
    async end() {
      server.kill('SIGCONT');
      const mb = (await usage()).rss / 2 ** 20;
      server.kill('SIGKILL');
      latencies.sort((a, b) => a - b);
      const [p99, worst] = [0.99, 1].map((share) => latencies[Math.floor((latencies.length - 1) * share)]);
      return { cpu: cpu / latencies.length, throughput: latencies.length / wall, p99, worst, mb };
    },
  };
}

/** @param {string[]} names */
async function measure(names) {
  const servers = await Promise.all(names.map(start));
  for (let turn = 0; turn < SECONDS / TURN_SECONDS; turn++) {
    for (const server of Math.random() < 0.5 ? servers : servers.toReversed()) await server.takeTurn();
  }
  return Promise.all(servers.map((server) => server.end()));
}

/**
 * The mean, give or take two standard errors.
 * @param {number[]} values
 */
function meanOf(values) {
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1);
  return `${mean.toFixed(3)} ± ${(2 * Math.sqrt(variance / values.length)).toFixed(3)}`;
}

/** @param {string[]} wanted */
async function main(wanted) {
  console.log(machine());
  for (const [name, { against }] of Object.entries(VARIANTS)) {
    if (!against || !(wanted.length > 0 ? wanted.includes(name) : !name.startsWith('datadog'))) continue;
    /** @type {Awaited<ReturnType<typeof measure>>[]} */
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(await measure([against, name]));
    /** @param {'cpu' | 'p99' | 'worst' | 'mb'} field */
    const both = (field) =>
      [0, 1].map((side) => median(rounds.map((round) => round[side][field])).toFixed(1)).join(' to ');
    /** @param {'cpu' | 'throughput'} field */
    const ratio = (field) => meanOf(rounds.map(([without, within]) => within[field] / without[field]));
    console.log(
      `${name} against ${against}: ${ratio('throughput')} of the throughput, ${ratio('cpu')} of the CPU for a request (${both('cpu')} µs); ` +
        `99th percentile ${both('p99')} ms; slowest ${both('worst')} ms; ${both('mb')} MB`,
    );
  }
}

if (process.argv[2] === '--serve') serve(process.argv[3]);
else main(process.argv.slice(2));
