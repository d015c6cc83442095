const fs = require('node:fs');
const { join } = require('node:path');
const { BIN, project } = require('./cli');

/** Runs in the command's process. */
function inject(faults) {
  const fs = require('node:fs');
  for (const { call, path = '', code, signal } of faults) {
    const original = fs[call];
    fs[call] = (...args) => {
      if (!new RegExp(path).test(args[0])) return original(...args);
      if (signal) {
        process.kill(process.pid, signal);
        return original(...args);
      }
      const errno = -require('node:os').constants.errno[code];
      throw Object.assign(new Error(`${code}: ${args[0]}`), { code, errno, syscall: call });
    };
  }
}

/**
 * A `cpuprof` in which an `fs` function fails with `code`, or raises `signal`, where its path matches.
 * @param {{ call: string, path?: string, code?: string, signal?: string }[]} faults
 */
function withFaults(faults) {
  const text = `(${inject})(${JSON.stringify(faults)}); require(${JSON.stringify(BIN)});`;
  return join(project({ 'cpuprof.js': text }), 'cpuprof.js');
}

/** The text of each file below the folder, hidden ones too, by its path from `cwd`. An empty folder is `null`. */
function contentsOf(cwd, path) {
  if (!fs.statSync(join(cwd, path)).isDirectory()) return { [path]: fs.readFileSync(join(cwd, path), 'utf8') };
  const below = fs.readdirSync(join(cwd, path)).map((name) => contentsOf(cwd, `${path}/${name}`));
  return below.length > 0 ? Object.assign(...below) : { [path]: null };
}

module.exports = { contentsOf, withFaults };
