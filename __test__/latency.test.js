// Why a route is slow: its percentiles, and the split of its mean.

const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { pbkdf2 } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const { before, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const { analyze, measure, merge } = require('..');

const SLOW_PEER = `const http = require('node:http'), net = require('node:net');
  const web = http.createServer((_, res) => setTimeout(() => res.end('ok'), 60)).listen(0, '127.0.0.1', () => {
    const raw = net.createServer((socket) => socket.on('data', () => setTimeout(() => socket.write('ok'), 60)));
    raw.listen(0, '127.0.0.1', () => console.log(web.address().port, raw.address().port));
  });`;

function block(ms) {
  for (const end = performance.now() + ms; performance.now() < end; );
}

const get = (port, path, agent) =>
  new Promise((resolve) =>
    http.get({ host: '127.0.0.1', port, path, agent }, (res) => res.resume().on('end', resolve)),
  );

let profile;
let rows;
/** By path, as the server's own clock has them. */
const durations = {};

before(async () => {
  const peer = require('node:child_process').spawn(process.execPath, ['-e', SLOW_PEER]);
  const [web, raw] = String((await once(peer.stdout, 'data'))[0])
    .trim()
    .split(' ')
    .map(Number);
  // As a database's pool does, it was opened outside any request.
  const pooled = net.connect(raw, '127.0.0.1');
  const noise = require('node:crypto').randomBytes(2e6);
  let reportNow;
  const handlers = {
    '/timer': () => sleep(60),
    '/http': () => get(web, '/'),
    '/connect': () => get(web, '/', false),
    '/fetch': async () => (await fetch(`http://127.0.0.1:${web}/`)).text(),
    '/socket': () => pooled.write('?') && once(pooled, 'data'),
    '/crypto': () => promisify(pbkdf2)('a', 'b', 2e5, 32, 'sha256'),
    '/zlib': () => promisify(zlib.gzip)(noise, { chunkSize: 4e6 }),
    '/child': () => promisify(execFile)(process.execPath, ['-e', 'console.log(1)']),
    '/both': async () => [await sleep(120), await get(web, '/'), await fs.promises.stat(__filename)],
    '/late': async () => [await sleep(1), block(40), setTimeout(block, 1, 60)],
    '/ping': () => new Promise((resolve) => (reportNow = resolve)),
    '/report': () => [block(100), reportNow()],
  };
  const server = http.createServer(async (req, res) => {
    const start = performance.now();
    await handlers[req.url]();
    durations[req.url] ??= [];
    res.on('close', () => durations[req.url].push(performance.now() - start)).end();
  });
  const { port } = (await once(server.listen(0, '127.0.0.1'), 'listening')) && server.address();
  await handlers['/fetch']();
  try {
    ({ profile } = await measure(
      async () => {
        for (let round = 0; round < 3; round++) {
          for (const path of Object.keys(handlers).slice(0, -2)) await get(port, path);
          await sleep(80);
          await Promise.all([get(port, '/ping'), once(server, 'request').then(() => get(port, '/report'))]);
        }
      },
      { requests: true },
    ));
  } finally {
    for (const end of [
      () => peer.kill(),
      () => pooled.destroy(),
      () => server.close(),
      () => server.closeAllConnections(),
    ])
      end();
  }
  rows = Object.fromEntries(profile.labels('route').map((row) => [row.value?.slice('GET '.length), row]));
});

test('each route names the kind of callback that it waited for', () => {
  const first = (path) => rows[path].awaited[0].kind;
  const kinds = ['timer', 'http', 'socket', 'crypto', 'zlib', 'child'];
  assert.deepEqual(
    [...kinds, 'fetch', 'connect'].map((name) => first(`/${name}`)),
    [...kinds, 'http', 'http'],
  );
  const both = Object.fromEntries(rows['/both'].awaited.map(({ kind, time }) => [kind, time]));
  assert.ok(both.timer > 80 && both.http > 40 && !(both.fs > both.http), JSON.stringify(both));
});

test("the figures are those of the server's clock, and the parts add up to the mean", () => {
  for (const path of ['/http', '/late', '/ping']) {
    const { p50, p99, max, own, behind, awaiting } = rows[path].latency;
    const [least, middle, most] = durations[path].toSorted((a, b) => a - b);
    const pairs = [
      [p50, middle],
      [p99, most],
      [max, most],
      [own + behind + awaiting, (least + middle + most) / 3],
    ];
    for (const [ours, truth] of pairs)
      assert.ok(ours > truth * 0.98 && ours < truth * 1.1 + 20, `${path}: ${ours} for ${truth}`);
  }
  assert.equal(rows.undefined.latency, null);
});

test("work after an await is the request's own, and work after its response is not", () => {
  const { total, count, latency } = rows['/late'];
  assert.ok(latency.own > 30 && total / count > latency.own + 40, JSON.stringify([total, latency]));
});

test("a route that is held up by another's work says whose", () => {
  assert.ok(rows['/ping'].latency.behind > 90);
  const ping = profile.filter({ labels: { route: 'GET /ping' } });
  assert.match(ping.toText(), /GET \/ping takes \S+: .*behind GET \/report/);
  assert.match(profile.toText({ maxBytes: 20_000 }), /Latency by route \(slowest of 12\)\n +median +p99 .*\n/);
});

test('latency is stored and merged, and a slice has none', () => {
  const timerOf = (of) => of.labels('route').find(({ value }) => value === 'GET /timer');
  const { latency, awaited } = rows['/timer'];
  for (const same of [analyze(profile.export('cpuprofile')), analyze(profile.export('jsonxl'))]) {
    assert.deepEqual([timerOf(same).latency, timerOf(same).awaited], [latency, awaited]);
  }
  assert.deepEqual(
    [timerOf(merge([profile, profile])).count, timerOf(merge([profile, profile])).latency],
    [6, latency],
  );
  assert.ok(
    profile
      .slice(1)
      .labels('route')
      .every((row) => row.latency === null),
  );
});

test('a job of the pool is not taken for what else ran meanwhile', async () => {
  const handlers = {
    '/hash': () => promisify(pbkdf2)('a', 'b', 2e5, 32, 'sha256'),
    '/read': async () => {
      for (let i = 0; i < 200; i++) await fs.promises.readFile(__filename);
    },
  };
  const server = http.createServer((req, res) => handlers[req.url]().then(() => res.end()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const ticking = setInterval(() => {}, 2);
  async function client() {
    for (const path of ['/hash', '/hash', '/read']) await get(server.address().port, path);
  }
  const recording = await measure(client, { requests: true });
  clearInterval(ticking);
  server.close();
  server.closeAllConnections();
  const kindsOf = (path) =>
    recording.profile
      .labels('route')
      .find(({ value }) => value === `GET ${path}`)
      .awaited.map(({ kind }) => kind);
  assert.equal(kindsOf('/hash')[0], 'crypto');
  assert.ok(!kindsOf('/hash').includes('timer'));
  assert.ok(!kindsOf('/read').includes('crypto'));
});
