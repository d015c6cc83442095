// What sampling allocations costs, and how near it comes to the truth: node bench/allocations.js [runs] [seconds]

const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { measure, profile } = require('..');

const INTERVALS = [4096, 16_384, 32_768, 131_072];
/** An array of 1,000 doubles, with its two headers. */
const ARRAY_BYTES = 8048;

const source = Array.from({ length: 1000 }, (_, index) => index + 0.5);
/** @type {{ last: number[], kept: number[][] }} */
const held = { last: [], kept: [] };

function churn() {
  for (let index = 0; index < 30_000; index++) held.last = source.slice();
}

function leak() {
  for (let index = 0; index < 2000; index++) held.kept.push(source.slice());
}

/**
 * Makes small objects and strings, as a server does.
 * @param {number} count
 */
function orders(count) {
  const rows = Array.from({ length: count }, (_, id) => ({ id, name: `item ${id}`, tags: [id % 7, id % 11] }));
  return JSON.stringify(
    /** @type {typeof rows} */ (JSON.parse(JSON.stringify(rows))).filter(({ tags }) => tags[0] > 1),
  );
}

/** @param {() => unknown} work */
const cpuOf = (work) => {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
};

/** @type {Record<string, (...numbers: number[]) => unknown>} */
const JOBS = {
  accuracy(interval) {
    const { allocations, retained } = measure(() => [churn, leak].map((it) => it()), { allocations: { interval } });
    /** @type {(of: any, name: string, count: number) => number} */
    const share = (of, name, count) => of.filter({ focus: { name } }).summary().total / (count * ARRAY_BYTES);
    return [share(allocations, 'churn', 30_000), share(retained, 'leak', 2000)];
  },
  cost(interval, keptMb) {
    const capture = profile('cost', { allocations: interval > 0 && { interval } });
    for (let count = 0; count < keptMb / 16; count++) leak();
    const cpu = cpuOf(() => {
      for (let round = 0; round < 1500; round++) orders(300);
    });
    return [cpu, cpuOf(() => capture.profileEnd())];
  },
  async server(interval, seconds) {
    const server = http.createServer((_, response) => response.end(orders(300))).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
    const get = () => new Promise((done) => http.get({ host: '127.0.0.1', port }, (it) => it.resume().on('end', done)));
    const capture = profile('server', { allocations: interval > 0 && { interval } });
    const resident = [];
    for (let part = 0; part < 4; part++) {
      for (const end = Date.now() + seconds * 250; Date.now() < end; ) await Promise.all([get(), get(), get(), get()]);
      resident.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
    }
    const { allocations, retained } = capture.profileEnd();
    server.close();
    return { resident, allocated: allocations?.summary().total, retained: retained?.summary().total };
  },
};

/** @param {(string | number)[]} job */
const inChild = (...job) =>
  JSON.parse(execFileSync(process.execPath, [__filename, ...job.map(String)], { encoding: 'utf8' }));
/** @type {<T>(count: number, run: () => T) => T[]} */
const times = (count, run) => Array.from({ length: count }, run);
/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
/** @param {number} share */
const percent = (share) => `${(share * 100).toFixed(1)}%`;

/** Each of 20 runs of one test under the reporter for `node:test`. */
function testFigures() {
  const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-bench-'));
  const file = join(folder, 'orders.test.js');
  fs.writeFileSync(
    file,
    `${orders}\nrequire('node:test')('orders', () => { for (let i = 0; i < 200; i++) orders(300); });`,
  );
  /** @param {string} name */
  const own = (name) => require.resolve(`cpuprof-native/node-test${name}`);
  const args = ['--test', '--import', own('/hooks'), '--test-reporter', own(''), file];
  try {
    return times(20, () => {
      execFileSync(process.execPath, args, { cwd: folder, env: { ...process.env, CPUPROF_ALLOCATIONS: '1' } });
      return JSON.parse(fs.readFileSync(join(folder, 'cpuprof/results.json'), 'utf8')).tests[0];
    });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

function compare(runs = 5, seconds = 600) {
  for (const interval of INTERVALS) {
    const shares = times(runs, () => inChild('accuracy', interval));
    const [allocated, retained] = [0, 1].map((at) => percent(Math.max(...shares.map((it) => Math.abs(it[at] - 1)))));
    const pairs = times(runs, () => [inChild('cost', 0, 0), inChild('cost', interval, 0)]);
    const cost = median(pairs.map(([off, on]) => on[0] / off[0])).toFixed(2);
    console.log(`interval ${interval}: worst error ${allocated} allocated, ${retained} retained; CPU ×${cost}`);
  }
  const pairs = times(runs, () => [inChild('cost', 0, 320), inChild('cost', 16_384, 320)]);
  const [cost, ending] = [median(pairs.map(([off, on]) => on[0] / off[0])), median(pairs.map(([, on]) => on[1]))];
  console.log(`with 320 MB retained: CPU ×${cost.toFixed(2)}, and ${ending.toFixed(0)} ms to end`);
  const tests = testFigures();
  for (const figure of ['allocated', 'cpu']) {
    const values = tests.map((test) => test[figure]);
    console.log(`a test's ${figure}: ${Math.min(...values)} to ${Math.max(...values)}, median ${median(values)}`);
  }
  for (const interval of seconds > 0 ? [0, 16_384] : []) {
    console.log(`a server for ${seconds} s, interval ${interval}:`, inChild('server', interval, seconds));
  }
}

const [job, ...numbers] = process.argv.slice(2);
if (job in JOBS) Promise.resolve(JOBS[job](...numbers.map(Number))).then((it) => console.log(JSON.stringify(it)));
else compare(...process.argv.slice(2).map(Number));
