// What a process uses beside its JavaScript's time: other threads, libuv's pool and memory.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, join } = require('node:path');
const { after, test } = require('node:test');
const { analyze, analyzeFile, merge } = require('..');

const CLI = join(__dirname, '..', require('../package.json').bin.cpuprof);
const root = fs.mkdtempSync(join(tmpdir(), 'usage-'));
after(() => fs.rmSync(root, { recursive: true }));
const onLinux = { skip: process.platform !== 'linux' };
const onUnix = { skip: process.platform === 'win32' };

function record(source, ...flags) {
  const cwd = fs.mkdtempSync(join(root, 'app-'));
  fs.writeFileSync(join(cwd, 'main.js'), source);
  const cli = (...args) => execFileSync(process.execPath, [CLI, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' });
  const text = cli('run', '-n', '-o', 'out', ...flags, '--', process.execPath, '--expose-gc', 'main.js');
  return { text, json: JSON.parse(cli('out/run-1', '--json')), path: join(cwd, 'out/run-1') };
}

test('a full pool is told with what fills it, and its size is left to the program', onLinux, () => {
  const { text, json, path } = record(
    `process.env.UV_THREADPOOL_SIZE = 1;
    const fs = require('fs'), crypto = require('crypto');
    function hash() { crypto.pbkdf2('a', 'b', 2e5, 32, 'sha256', () => {}); }
    function look() { fs.stat(__filename, () => {}); }
    function pack() { require('zlib').gzip('abc', () => {}); }
    const threads = () => fs.readdirSync('/proc/self/task').length;
    const before = threads();
    for (let i = 0; i < 6; i++) { hash(); for (let j = 0; j < 50; j++) look(); }
    console.log('started', threads() - before);
    pack();
    crypto.pbkdf2Sync('a', 'b', 1, 32, 'sha256');
    require('zlib').gzipSync('abc');`,
    '--requests',
  );
  assert.match(text, /started 1\n/);
  assert.match(text, /pool is full.* filled by crypto.pbkdf2 from hash\./);
  const counts = Object.fromEntries(json.pool.jobs.map((row) => [`${row.kind} ${row.name}`, row.count]));
  // How often zlib writes depends on the version of Node.
  assert.ok([1, 2].includes(counts['zlib pack']));
  assert.deepEqual({ ...counts, 'zlib pack': 1 }, { 'crypto.pbkdf2 hash': 6, 'fs look': 300, 'zlib pack': 1 });
  const profile = analyzeFile(path);
  assert.ok(json.backgroundCpu > 20);
  for (const same of [analyze(profile.export('cpuprofile')), merge([profile, profile])]) {
    assert.equal(same.summary().backgroundCpu, json.backgroundCpu);
    assert.deepEqual(same.summary().memory, json.memory);
  }
  const { backgroundCpu, memory } = profile.slice(5).summary();
  assert.deepEqual([backgroundCpu, memory], [null, null]);
});

const TYPED = `import { pbkdf2 } from 'node:crypto';
type Done = () => void;

export function checkPassword(name: string, done: Done): void {
  pbkdf2(name, 'salt', 1, 32, 'sha256', done);
}`;
const startersIn = ({ pool }) =>
  pool.jobs.filter((it) => it.kind === 'crypto.pbkdf2').map(({ name, file, line }) => [name, basename(file), line]);
const compile = (options) =>
  require('esbuild').transformSync(TYPED, { loader: 'ts', format: 'cjs', sourcemap: 'inline', ...options }).code;

test("a job's starter is mapped to its source, though it has no sample", () => {
  const { json } = record(
    `require('fs').writeFileSync('built.js', ${JSON.stringify(compile({ sourcefile: 'auth.ts', minify: true }))});
    require('./built.js').checkPassword('a', () => {});`,
    '--requests',
  );
  assert.deepEqual(startersIn(json), [['checkPassword', 'auth.ts', 4]]);
});

test("a job's starter is mapped by a loader's map", () => {
  const { json } = record(
    `require('fs').writeFileSync('auth.ts', ${JSON.stringify(TYPED)});
    const code = ${JSON.stringify(compile({ sourcefile: 'auth.ts', minifyWhitespace: true }))};
    require.extensions['.ts'] = (module, path) => module._compile(code, path);
    require('./auth.ts').checkPassword('a', () => {});`,
    '--requests',
  );
  assert.deepEqual(startersIn(json), [['checkPassword', 'auth.ts', 4]]);
});

test('work on other threads leads to the flag that explains it', onLinux, () => {
  const source = `(function hash() {
    if (process.cpuUsage().user < 8e5) require('crypto').pbkdf2('a', 'b', 2e5, 32, 'sha256', hash);
  })();`;
  assert.match(record(source).text, /^Other threads used .* --requests tells who starts/m);
  assert.match(record(source, '--requests').text, /^Other threads used .* collectors\.$[\s\S]*crypto.pbkdf2 +hash/m);
});

test("neither a worker's CPU nor the sampler's is background", onLinux, () => {
  const { json } = record(
    `const { Worker, isMainThread } = require('worker_threads');
    if (isMainThread) new Worker(__filename); else require('crypto').pbkdf2Sync('a', 'b', 2e6, 32, 'sha256');`,
  );
  assert.ok(json.backgroundCpu !== null && json.backgroundCpu < json.cpu / 20, `${json.backgroundCpu} of ${json.cpu}`);
});

test('a worker that a capture does not record is no background either', onLinux, () => {
  const script = `const worker = new (require('worker_threads').Worker)('for (;;);', { eval: true });
    worker.on('online', () => {
      const capture = require(${JSON.stringify(join(__dirname, '..'))}).profile('a'), before = process.cpuUsage();
      setInterval(() => {
        if (process.cpuUsage(before).user < 3e5) return;
        console.log(JSON.stringify(capture.profileEnd().profile.summary().backgroundCpu));
        process.exit();
      }, 50);
    });`;
  const background = JSON.parse(execFileSync(process.execPath, ['-e', script], { encoding: 'utf8' }));
  assert.ok(background === null || background < 100, String(background));
});

const growing = (step) => `const kept = []; let left = 30;
  const timer = setInterval(() => { ${step}; if (--left === 0) clearInterval(timer); }, 5);`;

test('Buffers and heap that stay are told', onUnix, () => {
  const { text, json } = record(
    growing('kept.push(Buffer.alloc(1e7, 1), new Array(5e5).fill(0.5)); if (left < 3) gc()'),
  );
  assert.ok(Math.abs(json.memory.buffers.end - json.memory.buffers.start - 3e8) < 1e7);
  assert.deepEqual(
    json.memoryGrowth.map((it) => it.kind),
    ['heap', 'buffers'],
  );
  assert.match(text, /Buffers grew .* --allocations does not see/);
});

test('garbage is no growth', onUnix, () => {
  const { json } = record(growing('kept[0] = [Buffer.alloc(1e7, 1), new Array(5e5).fill(0.5)]'));
  assert.equal(json.memoryGrowth, undefined);
  assert.ok(json.memory.buffers.peak >= 1e7);
});
