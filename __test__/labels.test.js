const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const fs = require('node:fs');
const http = require('node:http');
const http2 = require('node:http2');
const { once } = require('node:events');
const net = require('node:net');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { gunzipSync } = require('node:zlib');
const { analyze, label, measure, merge } = require('..');
const { cpuprof, project } = require('./support/cli');
const { fromText } = require('./support/profiles');
const { spin } = require('./support/spin');

const SETS = [{}, { job: 'resize' }, { job: 'mail' }, { job: 'mail', tenant: 'b' }];
const counts = [
  [1, 'job', 2],
  [2, 'job', 1],
  [3, 'tenant', 1],
];
/** Four samples of resize, one of nobody, two of mail, one of them for a tenant, and an idle one. */
const RAW = {
  ...fromText('a > scale\na > scale\na > scale\na\nb\nsend\nsend\n(idle)'),
  x_cpuprof: { version: 2, labels: { sets: SETS, runs: [4, 1, 1, 0, 1, 2, 1, 3], counts } },
};
const rowsOf = (profile, key = 'job') => profile.labels(key).map(({ value, total, count }) => [value, total, count]);
const ROWS = [
  ['resize', 4, 2],
  ['mail', 2, 1],
  [null, 1, null],
];

/** The values of a label under which a function ran. */
function valuesOf(profile, key, name) {
  const samples = Array.from({ length: profile.summary().samples }, (_, index) => profile.sample(index));
  const own = samples.filter(({ stack }) => stack.some((row) => row.name === name)).map(({ labels }) => labels[key]);
  // A sample at the very edge of a label may fall on its other side.
  return [...new Set(own)].filter((value) => own.filter((it) => it === value).length > own.length / 4);
}

test('rows add up to the busy time, largest first', () => {
  const profile = analyze(RAW);
  assert.deepEqual([profile.labelKeys, rowsOf(profile)], [['job', 'tenant'], ROWS]);
  assert.deepEqual(
    profile.labels('job')[0].functions.map(({ name, self }) => [name, self]),
    [
      ['scale', 3],
      ['a', 1],
    ],
  );
  assert.deepEqual([profile.sample(6).labels, profile.longTasks({ threshold: 0 })[0].labels], [SETS[3], SETS[1]]);
});

test('labels survive filters, slices, merges and exports', () => {
  const profile = analyze(RAW);
  const busy = (labels) => profile.filter({ labels }).summary().busy;
  assert.deepEqual(
    [{ job: 'mail' }, { job: /e$/ }, { job: null }, { job: 'mail', tenant: null }].map(busy),
    [2, 4, 1, 1],
  );
  assert.equal(profile.filter({ labels: { job: 'mai' } }).warnings[0].code, 'no-match');
  assert.deepEqual(rowsOf(profile.filter({ focus: 'scale' }))[0], ['resize', 3, 2]);
  assert.deepEqual(rowsOf(profile.slice(2, 6))[0], ['resize', 2, null]);
  assert.deepEqual(rowsOf(merge([analyze(fromText('b')), profile, profile]))[0], ['resize', 8, 4]);
  for (const format of ['cpuprofile', 'jsonxl']) assert.deepEqual(rowsOf(analyze(profile.export(format))), ROWS);
  assert.match(gunzipSync(profile.export('pprof')).toString('latin1'), /job.*resize.*mail.*tenant/s);
});

test('--by and --label', async () => {
  const cwd = project({ 'a.cpuprofile': JSON.stringify(RAW) });
  const ask = (...flags) => cpuprof(cwd, ['a.cpuprofile', ...flags]);
  assert.match((await ask('--by', 'job')).stdout, /By job\n.*\n +4\.00ms +57\.1% +2 +2\.00ms +resize +scale 75%/);
  const { busy, labels } = JSON.parse((await ask('--label', 'job=mail', '--label', 'job=resize', '--json')).stdout);
  assert.deepEqual([busy, labels.job.length], [6, 2]);
  assert.match((await ask('--by', 'jobs')).stderr, /the labels are job, tenant/);
});

test('without a recording, label only calls the function', () => {
  assert.equal(
    label({ job: 'a' }, () => 7),
    7,
  );
  assert.throws(() => label('job', () => {}), { code: 'CPUPROF_INVALID_ARGUMENT' });
});

test('labels follow promises, timers and callbacks, and an inner one wins', async () => {
  const [afterAwait, inCallback, inner, outside] = [() => spin(30), () => spin(30), () => spin(30), () => spin(30)];
  const calls = {
    afterAwait() {
      afterAwait();
    },
    inCallback() {
      inCallback();
    },
    inner() {
      inner();
    },
    outside() {
      outside();
    },
  };
  const { profile } = await measure(async () => {
    const jobs = [
      label({ job: 'a' }, () => sleep(1).then(calls.afterAwait)),
      label({ job: 'b' }, () => new Promise((resolve) => fs.stat('.', () => resolve(calls.inCallback())))),
      label({ job: 'c', shard: 1 }, () => sleep(1).then(() => label({ job: 'd' }, calls.inner))),
    ];
    await Promise.all(jobs);
    calls.outside();
  });
  assert.deepEqual(
    Object.keys(calls).map((name) => valuesOf(profile, 'job', name)),
    [['a'], ['b'], ['d'], [undefined]],
  );
  assert.deepEqual(valuesOf(profile, 'shard', 'inner'), ['1']);
  assert.ok(!profile.files().some(({ name }) => name.endsWith('lib/record/labels.js')));
});

test("labels neither lose nor spread the program's own stores", async () => {
  const storage = new AsyncLocalStorage();
  const read = () => label({ job: 'same' }, () => sleep(1).then(() => storage.getStore()));
  const entering = async () => {
    await sleep(1);
    label({ job: 'same' }, () => storage.enterWith('entered'));
    return storage.getStore();
  };
  const { value } = await measure(() =>
    Promise.all([read(), storage.run('a', read), storage.run('b', read), entering(), sleep(5).then(read)]),
  );
  assert.deepEqual(value, [undefined, 'a', 'b', 'entered', undefined]);
});

test('the frames that carry labels are not in the stacks of allocations either', () => {
  const grow = () => Array.from({ length: 200_000 }, (_, id) => ({ id }));
  const { allocations } = measure(() => label({ job: 'grow' }, grow), { allocations: true });
  assert.ok(allocations.functions().some(({ name }) => name === 'grow'));
  assert.ok(!allocations.files().some(({ name }) => name.endsWith('lib/record/labels.js')));
});

test('past 10,000 values the rest are (other), and the log does not grow with the changes', () => {
  const { profile, data } = measure(() => {
    for (let id = 0; id < 100_000; id++) label({ id: id % 10_050 }, () => {});
  });
  const rows = profile.labels('id').filter(({ value }) => value !== null);
  assert.deepEqual([rows.length, rows.find(({ value }) => value === '(other)').count], [10_001, 450]);
  assert.ok(profile.warnings.some(({ code }) => code === 'many-labels'));
  assert.ok(data.x_cpuprof.labels.runs.length / 2 <= data.samples.length);
});

describe('requests', () => {
  /** Records a server while `client` talks to it. */
  async function record(server, client) {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const recording = await measure(() => client(server.address().port), { requests: true });
    server.close();
    return recording;
  }
  /** Sends all at once over one connection. */
  const pipelined =
    (...lines) =>
    (port) => {
      const socket = net.connect(port, '127.0.0.1');
      const last = (index) => (index === lines.length - 1 ? 'Connection: close\r\n' : '');
      socket.write(lines.map((line, index) => `${line} HTTP/1.1\r\nHost: a\r\n${last(index)}\r\n`).join(''));
      return once(socket.resume(), 'close');
    };
  const routesOf = ({ profile }) =>
    Object.fromEntries(profile.labels('route').flatMap(({ value, count }) => (value ? [[value, count]] : [])));

  test('a bare server has its paths with the ids folded, and no query is stored', async () => {
    const paths = [
      '/v1/users/12?token=secret',
      '/v1/users/3f2a9c1e-aaaa-bbbb-cccc-0123456789ab',
      'http://me:secret@a/v1/users/7',
    ];
    const recording = await record(
      http.createServer((_, res) => res.end()),
      pipelined(...paths.map((it) => `GET ${it}`)),
    );
    assert.deepEqual(routesOf(recording), { 'GET /v1/users/:id': 3 });
    assert.doesNotMatch(JSON.stringify(recording.data), /secret/);
    assert.ok(!Object.hasOwn(net.Server.prototype, 'emit') && !('_matchedRoute' in {}));
  });

  test("pipelined requests are not charged with each other's work", async () => {
    const work = {
      '/slow': function slow() {
        spin(30);
      },
      '/fast': function fast() {
        spin(30);
      },
    };
    const server = http.createServer(async (req, res) => {
      res.on('finish', work[req.url]);
      if (req.url === '/slow') await sleep(20);
      res.end();
    });
    const { profile } = await record(server, pipelined('GET /slow', 'GET /fast'));
    assert.deepEqual(
      ['slow', 'fast'].map((name) => valuesOf(profile, 'route', name)),
      [['GET /slow'], ['GET /fast']],
    );
  });

  test('HTTP/2 counts a request once', async () => {
    const recording = await record(
      http2.createServer((_, res) => res.end()),
      async (port) => {
        const session = http2.connect(`http://127.0.0.1:${port}`);
        await once(session.request({ ':path': '/items/5?a=b' }).resume().end(), 'close');
        session.close();
      },
    );
    assert.deepEqual(routesOf(recording), { 'GET /items/:id': 1 });
  });
});

test("a report's size follows the labels, and not their keys times their sets", () => {
  const sets = [{}, ...Array.from({ length: 500 }, (_, index) => ({ [`key${index}`]: 'x' }))];
  const labels = { sets, runs: sets.flatMap((_, index) => [1, index]) };
  const profile = analyze({ ...fromText(sets.map(() => 'a').join('\n')), x_cpuprof: { version: 2, labels } });
  const page = fs.readFileSync(profile.writeReport(`${project()}/report.html`), 'utf8');
  const [, payload] = /<script type="application\/gzip">([^<]*)/.exec(page);
  assert.ok(gunzipSync(Buffer.from(payload, 'base64')).length < 200 * sets.length);
});

test("a stored recording hides our frames, and keeps the program's files of the same names", () => {
  const own = 'runIn@file:///opt/tool/lib/record/labels.js';
  const stacks = `main > ${own} > list@file:///app/lib/record/routes.js > init@file:///app/lib/record/labels.js`;
  const profile = analyze({ ...fromText(stacks), x_cpuprof: { version: 2, labels: { sets: [{}] } } });
  assert.deepEqual(
    profile
      .sample(0)
      .stack.map(({ name }) => name)
      .sort(),
    ['init', 'list', 'main'],
  );
});
