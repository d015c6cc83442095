const { codedError } = require('../errors.js');

/** Bun and Deno have a `node:inspector` too, but not all that recording needs of it. */
function assertNode() {
  const other = process.versions.bun ? 'Bun' : process.versions.deno && 'Deno';
  if (!other) return;
  const command = other === 'Bun' ? 'bun --cpu-prof' : 'deno run --cpu-prof';
  const message = `recording needs Node.js, and this is ${other}. Record with "${command}", and give cpuprof the file.`;
  throw codedError('CPUPROF_NEEDS_NODE', message);
}

module.exports = { assertNode };
