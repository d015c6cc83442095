// Processes for `attach` to record. Each is a child of the test, and its inspector takes a free port.

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { project } = require('./cli');

/** Waits until `check` gives something. */
async function until(check) {
  for (let tries = 0; tries < 2000; tries++) {
    const found = await check();
    if (found) return found;
    await sleep(10);
  }
  throw new Error(`never came true: ${check}`);
}

/** Starts a command that prints "ready", and kills it when the test ends. */
async function startProcess(t, command, args, cwd) {
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined, NODE_V8_COVERAGE: undefined };
  const child = Object.assign(spawn(command, args, { cwd, env }), { output: '', folder: cwd });
  t.after(() => child.kill('SIGKILL'));
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (child.output += text));
  child.exited = once(child, 'exit');
  child.printed = (pattern) => until(() => pattern.exec(child.output));
  await child.printed(/ready/);
  return child;
}

/** The program evaluates each line of its stdin once it has run `source`. `ask` gives the result. */
async function startTarget(t, source, { flags = ['--inspect-port=0'], files } = {}) {
  const answers = `require('readline').createInterface(process.stdin).on('line', (line) => console.log('=' + eval(line)));`;
  const folder = project({ ...files, 'main.js': `${source}\n${answers}\nconsole.log('ready');` });
  const child = await startProcess(t, process.execPath, [...flags, 'main.js'], folder);
  child.tell = (line) => child.stdin.write(`${line}\n`);
  child.ask = async (line) => {
    const from = child.output.length;
    child.tell(line);
    return (await until(() => /^=(.*)\n/m.exec(child.output.slice(from))))[1];
  };
  child.inspectorUrl = () => child.ask(`require('inspector').url()`);
  return child;
}

/** Counts a process's listening TCP sockets, even while it is stuck. */
function listeningSockets(pid) {
  const link = (fd) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return '';
    }
  };
  const links = fs.readdirSync(`/proc/${pid}/fd`).map(link);
  const rows = fs.readFileSync(`/proc/${pid}/net/tcp`, 'utf8').split('\n');
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter((it) => it[3] === '0A' && links.includes(`socket:[${it[9]}]`)).length;
}

module.exports = { listeningSockets, startProcess, startTarget, until };
