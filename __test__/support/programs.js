// Runs programs as a user would: in a project of their own that has the package installed.

const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { scratchFolder } = require('./checks');
const { SPIN } = require('./spin');

const scratch = scratchFolder();
fs.mkdirSync(join(scratch, 'node_modules'));
fs.symlinkSync(join(__dirname, '..', '..'), join(scratch, 'node_modules', 'cpuprof-native'), 'junction');

const HELPERS = `
${SPIN}function first() { spin(30); }
function second() { spin(30); }
`;

/**
 * `source` can call `spin(ms)`, `first()` and `second()`. With `signal`, that is sent once the program prints.
 * PATH is empty, so no real browser opens.
 */
function runProgram(source, { name = 'main.js', flags = [], env, files = {}, signal } = {}) {
  const folder = fs.mkdtempSync(join(scratch, 'project-'));
  const given = { ...files, [name]: `${source}\n${HELPERS}` };
  for (const [file, text] of Object.entries(given)) fs.writeFileSync(join(folder, file), text, { mode: 0o755 });
  const child = spawn(process.execPath, [...flags, name], {
    cwd: folder,
    env: { PATH: '', TMPDIR: folder, ...env },
    timeout: 60_000,
    killSignal: 'SIGKILL',
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (text) => (output[stream] += text));
  if (signal) child.stdout.once('data', () => child.kill(signal));
  return new Promise((resolve) => {
    child.on('close', (status, endedBy) => {
      const written = fs
        .readdirSync(folder, { recursive: true })
        .filter((file) => !(file in given) && fs.statSync(join(folder, file)).isFile())
        .sort();
      resolve({ ...output, status, signal: endedBy, written, path: (file) => join(folder, file) });
    });
  });
}

module.exports = { runProgram };
