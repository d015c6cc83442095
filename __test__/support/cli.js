const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { delimiter, dirname, join } = require('node:path');
const { scratchFolder } = require('./checks');
const { SPIN } = require('./spin');

const PACKAGE = join(__dirname, '../..');
const BIN = join(PACKAGE, require('../../package.json').bin.cpuprof);
const scratch = scratchFolder();

/** A new folder that holds the given files. */
function project(files = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(join(scratch, 'my project-')));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text, { mode: 0o755 });
  }
  return folder;
}

/**
 * Starts the command in a process group of its own, as a shell does. `ended` gives its output and status,
 * and `printed(text)` waits for text on either stream. With `input: null`, stdin stays open.
 */
function start(cwd, args, { env, input = '', bin = BIN } = {}) {
  const PATH = dirname(process.execPath) + delimiter + process.env.PATH;
  const child = spawn(process.execPath, [bin, ...args], {
    cwd,
    detached: true,
    env: { ...process.env, PATH, NODE_TEST_CONTEXT: undefined, BROWSER: 'true', ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  const deadline = setTimeout(() => process.kill(-child.pid, 'SIGKILL'), 60_000);
  const ended = new Promise((resolve) => {
    child.on('close', (status, signal) => {
      clearTimeout(deadline);
      resolve({ ...output, status, signal });
    });
  });
  const printed = (text) =>
    new Promise((resolve, reject) => {
      const look = () => (output.stdout + output.stderr).includes(text) && resolve();
      for (const stream of [child.stdout, child.stderr]) stream.on('data', look);
      ended.then(({ stderr }) => reject(new Error(`"${text}" was never printed: ${stderr}`)));
      look();
    });
  return { child, ended, printed };
}

const cpuprof = (cwd, args, options) => start(cwd, args, options).ended;

module.exports = { BIN, PACKAGE, SPIN, cpuprof, project, start };
