// Which public method or command is out of line? Usage: node --expose-gc bench/every-call.js [file...]
// Times each on a small and a large recording of webpack. A figure is milliseconds, and then that time over JSON.parse's.
// A method is timed on a profile that has just been loaded. ONLY=pattern chooses rows.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { analyze, analyzeAsync, analyzeFile, analyzeFileAsync, createReport } = require('..');
const { QUERIES, subjectOf } = require('./scale/queries.js');
const { machine, median, workloads } = require('./workloads.js');

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-calls-'));

/** @typedef {import('./scale/queries.js').Subject & { path: string, text: string, object: any, indented: Buffer }} Input */

/** @type {(input: Input, args: string[]) => void} */
function command({ texts }, args) {
  const options = { cwd: folder, input: args[0] === '-' ? texts[0] : undefined, maxBuffer: Infinity };
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const { status, stderr } = spawnSync(process.execPath, [require.resolve('../lib/cli/cpuprof.js'), ...args], {
    ...options,
    env,
  });
  if (status !== 0) throw new Error(String(stderr));
}

/** @type {Record<string, (input: Input) => unknown>} */
const CALLS = {
  'analyze, Buffer': ({ texts }) => analyze(texts[0]).summary(),
  'analyze, string': ({ text }) => analyze(text).summary(),
  'analyze, object': ({ object }) => analyze(object).summary(),
  'analyze, indented': ({ indented }) => analyze(indented).summary(),
  analyzeAsync: async ({ texts }) => (await analyzeAsync(texts[0])).summary(),
  analyzeFile: ({ path }) => analyzeFile(path).summary(),
  analyzeFileAsync: async ({ path }) => (await analyzeFileAsync(path)).summary(),
  createReport: ({ object }) => createReport(object).writeToFile(join(folder, 'created.html')),
  ...Object.fromEntries(Object.entries(QUERIES).filter(([name]) => name !== 'analyze')),
  'topDown, walked': ({ profile }) => profile.topDown().traverse(() => {}),
  'topDown, as columns': ({ profile }) => profile.topDown().toColumns(),
  'topDown, as JSON text': ({ profile }) => JSON.stringify(profile.topDown()),
  'bottomUp, walked': ({ profile }) => profile.bottomUp().traverse(() => {}),
  categories: ({ profile }) => profile.categories(),
  waits: ({ profile }) => profile.waits(),
  'labels, imports, tiers, deopts': ({ profile, hottest }) => [
    profile.labels('route'),
    profile.imports(),
    profile.tiers(hottest),
    profile.deopts(),
  ],
  toMarkdown: ({ profile }) => profile.toMarkdown(),
  'cpuprof --version': (input) => command(input, ['--version']),
  'cpuprof FILE': (input) => command(input, [input.path]),
  'cpuprof -': (input) => command(input, ['-']),
  'cpuprof FILE --json': (input) => command(input, [input.path, '--json']),
  'cpuprof report': (input) => command(input, ['report', input.path, '-n', '-f', 'command.html']),
  'cpuprof convert': (input) => command(input, ['convert', input.path, '--format', 'pprof', '-f', 'converted.pprof']),
  'cpuprof compare': (input) => command(input, ['compare', '--base', input.path, '--head', input.path]),
};

/** @param {() => unknown} work */
async function timed(work) {
  globalThis.gc?.();
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function main() {
  const files = workloads(['short', 'bundle']);
  const inputs = files.map(({ path }) => {
    const bytes = fs.readFileSync(path);
    const text = bytes.toString();
    const object = JSON.parse(text);
    return {
      ...subjectOf([bytes], folder),
      path,
      text,
      object,
      indented: Buffer.from(JSON.stringify(object, null, 2)),
    };
  });
  const sizes = inputs.map(({ text }) => `${(text.length / 1e6).toFixed(1)} MB`.padStart(20));
  console.log(`${machine()}\n${''.padEnd(32)}${sizes.join('')}`);
  for (const [name, call] of Object.entries(CALLS).filter(([name]) => name.match(process.env.ONLY ?? ''))) {
    let line = name.padEnd(32);
    for (const input of inputs) {
      const rounds = [];
      for (let round = 0; round < ROUNDS; round++) {
        const profile = analyze(input.texts[0]);
        rounds.push([await timed(() => call({ ...input, profile })), await timed(() => JSON.parse(input.text))]);
        profile.dispose();
      }
      const [time, ratio] = [median(rounds.map(([ours]) => ours)), median(rounds.map(([ours, parse]) => ours / parse))];
      line += `${time.toFixed(1).padStart(12)}${ratio.toFixed(2).padStart(8)}`;
    }
    console.log(line);
  }
}

main().finally(() => fs.rmSync(folder, { recursive: true }));
