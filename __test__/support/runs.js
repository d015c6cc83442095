// One program under `cpuprof run`, and what was stored of it.

const assert = require('node:assert/strict');
const { join } = require('node:path');
const { analyzeFile } = require('../..');
const { byName } = require('./checks');
const { SPIN, project, start } = require('./cli');

const HELPERS = `${SPIN}function first() { spin(30); }\nfunction second() { spin(30); }\n`;
/** A program that crashes leaves no core file, and one that uses up its descriptors does so soon. */
const LIMITED = ['sh', '-c', 'ulimit -c 0; ulimit -n 256; exec "$@"', 'sh'];

/** `source` can call `spin(ms)`, `first()` and `second()`. With `isPrivate`, no other user may open the temporary folder. */
function startRun(source, { flags = [], nodeFlags = [], isPrivate, files } = {}) {
  const folder = project({ ...files, 'main.js': `${source}\n${HELPERS}` });
  const args = ['run', '-o', 'out', ...flags, '--', ...LIMITED, 'node', ...nodeFlags, 'main.js'];
  const started = start(folder, args, { env: isPrivate ? { TMPDIR: folder } : {} });
  return { ...started, folder, profile: (options) => analyzeFile(join(folder, 'out'), options) };
}

async function recordRun(source, options) {
  const run = startRun(source, options);
  return { ...run, ...(await run.ended) };
}

function assertRan(profile, ...names) {
  const totals = byName(profile, 'total');
  for (const name of names) assert.ok(totals[name] > 0, `${name} is not among ${Object.keys(totals)}`);
}

module.exports = { HELPERS, assertRan, recordRun, startRun };
