const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { gzipSync } = require('node:zlib');
const { analyze, analyzeFile, analyzeFileAsync } = require('cpuprof-native');
const { byName, scratchFolder } = require('./support/checks.js');
const { fromText, randomProfile } = require('./support/profiles.js');

function folderWith(files) {
  const folder = join(scratchFolder(), 'mes données');
  fs.mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(join(folder, name), content);
  return folder;
}
const textOf = (stacks) => JSON.stringify(fromText(stacks));

test('a profile gives the same result however it was saved', () => {
  const raw = randomProfile(4);
  raw.nodes.at(-1).callFrame = { ...raw.nodes.at(-1).callFrame, functionName: 'déjà 漢😀' };
  const text = JSON.stringify(raw);
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  const wide = Buffer.from(`\ufeff${text}\r\n`, 'utf16le');
  const saved = [
    gzipSync(text),
    Buffer.concat([gzipSync(text.slice(0, 50)), gzipSync(text.slice(50))]),
    `\ufeff${text}`,
    wide,
    Buffer.from(wide).swap16(),
    gzipSync(wide),
    JSON.stringify(raw, reversed, '\t').replaceAll('\n', '\r\n'),
    text.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    gzipSync(analyze(raw).export('jsonxl')),
  ];
  const figures = (profile) => profile.functions().map(({ id, ...row }) => row);
  const folder = folderWith(Object.fromEntries(saved.map((content, index) => [`é ${index}.txt`, content])));
  for (const name of fs.readdirSync(folder))
    assert.deepEqual(figures(analyzeFile(join(folder, name))), figures(analyze(raw)), name);
});

test('bytes that are not UTF-8 become U+FFFD', () => {
  assert.deepEqual(byName(analyze(Buffer.from(textOf('café\ncafé'), 'latin1'))), { 'caf\ufffd': 2 });
});

test('a folder gives a thread for each profile, and passes over the rest', async () => {
  const folder = folderWith({
    'job-10.cpuprofile': textOf('b\nb\nb'),
    'job-2.data': gzipSync(textOf('a\na')),
    'graph.json': '{"nodes":[{"label":"x"}]}',
    'settings.json': '{"name": "x", // a comment\n}',
    'notes.txt': 'Release 2\nis slow',
    VERSION: 'version 2\n',
    'picture.png': Buffer.from([0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, 0, 0]),
    '.job-3.tmp': textOf('c').slice(0, 40),
  });
  const profile = await analyzeFileAsync(folder);
  assert.deepEqual(
    profile.threads.map(({ name, total }) => [name, total]),
    [
      ['job-2.data', 2],
      ['job-10.cpuprofile', 3],
    ],
  );
  assert.equal(profile.name, 'mes données');
  assert.throws(() => analyzeFile(folder, { limits: { samples: 4 } }), { code: 'CPUPROF_LIMIT' });
});

test('a broken profile in a folder is named, and so is a folder without any', () => {
  const good = textOf('a\na');
  assert.throws(() => analyzeFile(folderWith({ a: good, 'cut.json': good.slice(0, -9) })), {
    code: 'CPUPROF_MALFORMED',
    message: /cut\.json/,
  });
  assert.throws(() => analyzeFile(folderWith({ a: good, 'b.cpuprofile': '' })), {
    message: /b\.cpuprofile: it is empty/,
  });
  assert.throws(() => analyzeFile(folderWith({ 'a.md': '# Notes' })), {
    code: 'CPUPROF_NO_PROFILE',
    message: /mes données/,
  });
  assert.throws(() => analyze(gzipSync(good).subarray(0, 60)), { code: 'CPUPROF_MALFORMED', message: /gzip.*byte/ });
});

test('what is not read is refused by name', () => {
  for (const [input, message] of [
    [Buffer.from('\xdc\xdfJSLB\x01\0', 'latin1'), /Firefox.*save it as JSON/],
    [{ meta: { version: 3, interval: 1, stackwalk: 1 }, libs: '[]', threads: [] }, /Gecko.*download/],
    ['node 41\n\t            72b5 work\n\t            80c5 main\n', /perf script.*without -F/],
    [Buffer.from('PERFILE2h\0\0\0'), /perf\.data.*perf script > perf\.txt/],
    [Buffer.from(textOf('a'), 'utf16le'), /UTF-16 without/],
  ]) {
    assert.throws(() => analyze(input), { code: 'CPUPROF_UNKNOWN_FORMAT', message });
  }
});

test('bombs are refused or read within 2.5 GB of address space', { skip: process.platform !== 'linux' }, () => {
  const [open, close] = ['{"functionName":"f","children":[', ']}'];
  const million = (text) => text.repeat(1e6);
  const folder = folderWith({
    gzip: Buffer.concat(Array(4000).fill(gzipSync(Buffer.alloc(4 << 20, ' ')))),
    jsonxl: Buffer.from([0, 0, ...Buffer.from('JSONXL'), 9, 0, 0, 0, 0, 0x07, 0, 0, 0x80, 0x80, 0x01, 8, 0, 0]),
    arrays: `{"x":${million('[')}${million(']')}}`,
    event: `[{"ph":"X","args":${million('[')}${million(']')}}]`,
    head: `{"head":${million(open)}${million(close)}}`,
  });
  const script = `for (const name of ['gzip', 'jsonxl', 'arrays', 'event', 'head']) {
    try { console.log(require(process.argv[1]).analyzeFile(process.argv[2] + '/' + name, { limits: { bytes: name === 'gzip' ? 3e8 : undefined } }).summary().total); }
    catch (error) { console.log(error.code); } }`;
  const command = [
    '-c',
    'ulimit -v 2500000 && exec "$@"',
    'sh',
    process.execPath,
    '-e',
    script,
    require.resolve('cpuprof-native'),
    folder,
  ];
  const { stdout, status } = spawnSync('sh', command, {
    encoding: 'utf8',
    env: { ...process.env, RAYON_NUM_THREADS: '2' },
  });
  assert.deepEqual(
    [status, ...stdout.trim().split('\n')],
    [0, 'CPUPROF_LIMIT', 'CPUPROF_LIMIT', 'CPUPROF_UNKNOWN_FORMAT', 'CPUPROF_NO_PROFILE', '0'],
  );
  const bomb = Buffer.concat(Array(80).fill(gzipSync(Buffer.alloc(4 << 20, ' '))));
  assert.throws(() => analyze(bomb), { code: 'CPUPROF_LIMIT', message: /200 times/ });
});
