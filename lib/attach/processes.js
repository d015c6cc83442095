// What the system says about a process. Linux has /proc; elsewhere `ps` and `lsof` are asked.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { constants } = require('node:os');
const { basename, isAbsolute } = require('node:path');
const { parseEnv } = require('node:util');
const { commandName } = require('../output/command-name.js');

/**
 * @typedef {object} Description
 * @property {string} program The name of its executable.
 * @property {boolean} isNode
 * @property {string[]} args Those of NODE_OPTIONS, then those of its command line, unless it has set its title.
 * @property {string} command Its program and its script.
 * @property {boolean} measuresCoverage
 * @property {boolean} mayBeClusterWorker
 * @property {string} state As `ps` gives it.
 * @property {number} ownPid Its pid as it sees it, which differs in a container.
 * @property {boolean} sharesNetwork Whether its loopback is ours.
 * @property {boolean | undefined} catchesSigusr1
 *
 * @typedef {{ host: string, port: number }} Address
 */

const NODE = /^node(js)?[-\d.]*$/;

/** @type {Record<string, string>} */
const LOOPBACK_OF = { '0.0.0.0': '127.0.0.1', '[::]': '[::1]' };
/** @param {Address} address */
const addressName = ({ host, port }) => `${LOOPBACK_OF[host] ?? host}:${port}`;

/** @type {(pid: number | string, name: string) => string} */
const proc = (pid, name) => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8');
/** @type {(program: string, ...args: string[]) => string} */
const ask = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', timeout: 5000 });

/**
 * Processes end and files close while they are listed.
 * @template T
 * @param {() => T} read
 */
function ifStillThere(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/**
 * Node takes NODE_OPTIONS from its `--env-file` too, unless the environment has it.
 * @param {number} pid
 * @param {string[]} args
 */
function optionsInEnvFiles(pid, args) {
  /** @type {string | undefined} */
  let options;
  for (const [index, arg] of args.entries()) {
    const [flag, file = args[index + 1] ?? ''] = /^--env[-_]file(?:-if-exists)?(?:=(.*))?$/.exec(arg) ?? [];
    const path = `/proc/${pid}/${isAbsolute(file) ? 'root' : 'cwd'}/${file}`;
    // A pipe would block.
    if (!flag || !ifStillThere(() => fs.statSync(path).isFile())) continue;
    options = ifStillThere(() => Reflect.get(parseEnv(fs.readFileSync(path, 'utf8')), 'NODE_OPTIONS')) ?? options;
  }
  return options;
}

const linux = {
  /** @type {(pid: number) => Description} */
  describe(pid) {
    const status = proc(pid, 'status');
    const field = (/** @type {string} */ name) => new RegExp(`^${name}:\\s*(.*)$`, 'm').exec(status)?.[1] ?? '';
    const path = fs.readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, '');
    const args = proc(pid, 'cmdline').split('\0').filter(Boolean);
    const environment = proc(pid, 'environ');
    const given = /(?:^|\0)NODE_OPTIONS=([^\0]*)/.exec(environment)?.[1] ?? optionsInEnvFiles(pid, args);
    const options = given?.replaceAll('"', '').split(/\s+/) ?? [];
    const network = (/** @type {number | string} */ of) => ifStillThere(() => fs.readlinkSync(`/proc/${of}/ns/net`));
    return {
      program: basename(path),
      isNode: NODE.test(basename(path)) || path === process.execPath,
      args: [...options, ...args],
      command: commandName(args, `/proc/${pid}/cwd`),
      measuresCoverage: /(^|\0)NODE_V8_COVERAGE=[^\0]/.test(environment),
      mayBeClusterWorker: /(^|\0)NODE_UNIQUE_ID=/.test(environment),
      state: field('State'),
      ownPid: Number((field('NStgid') || field('Tgid')).split(/\s+/).at(-1)),
      sharesNetwork: network(pid) === network('self'),
      catchesSigusr1: field('SigCgt')
        ? Boolean((BigInt(`0x${field('SigCgt')}`) >> BigInt(constants.signals.SIGUSR1 - 1)) & 1n)
        : undefined,
    };
  },

  /** @returns {number[][]} Each process's pid and its parent's. */
  parents: () =>
    fs
      .readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .map((pid) => [Number(pid), Number(ifStillThere(() => /.*\) \S (\d+)/s.exec(proc(pid, 'stat'))?.[1]))]),

  /** @type {(pid: number) => { own: Address[], others: Address[] }} */
  listeners(pid) {
    const descriptors = (ifStillThere(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? []).map(Number).sort((a, b) => a - b);
    const links = descriptors.map((fd) => ifStillThere(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)));
    const all = ['tcp', 'tcp6']
      .flatMap((table) => ifStillThere(() => proc(pid, `net/${table}`).split('\n')) ?? [])
      .map((line) => line.trim().split(/\s+/))
      .filter((columns) => columns[3] === '0A')
      .map((columns) => ({ ...addressOfHex(columns[1]), order: links.indexOf(`socket:[${columns[9]}]`) }))
      .sort((a, b) => a.order - b.order);
    return { own: all.filter(({ order }) => order >= 0), others: all.filter(({ order }) => order < 0) };
  },
};

/** @param {string} text As in `0100007F:240D`, where each 32-bit word of the host is little-endian. */
function addressOfHex(text) {
  const [hex, port] = text.split(':');
  const bytes = Buffer.from(hex, 'hex').swap32();
  const groups = () => bytes.toString('hex').replace(/(.{4})(?!$)/g, '$1:');
  return {
    host: bytes.length === 4 ? bytes.join('.') : new URL(`ws://[${groups()}]`).hostname,
    port: Number.parseInt(port, 16),
  };
}

/** @type {typeof linux} */
const posix = {
  describe(pid) {
    const column = (/** @type {string} */ name) => ask('ps', '-ww', '-o', `${name}=`, '-p', String(pid)).trim();
    const [program, command] = [column('ucomm'), column('args')];
    return {
      program,
      isNode: NODE.test(program),
      args: command.split(/\s+/),
      command: commandName(command.split(/\s+/)),
      measuresCoverage: false,
      mayBeClusterWorker: true,
      state: column('state'),
      ownPid: pid,
      sharesNetwork: true,
      catchesSigusr1: undefined,
    };
  },

  parents: () =>
    ask('ps', '-A', '-o', 'pid=', '-o', 'ppid=')
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/\s+/).map(Number)),

  listeners(pid) {
    // lsof fails if it finds nothing.
    const text = ifStillThere(() => ask('lsof', '-nP', '-iTCP', '-sTCP:LISTEN', '-Fpn')) ?? '';
    /** @type {ReturnType<typeof linux.listeners>} */
    const found = { own: [], others: [] };
    let isOwn = false;
    for (const line of text.split('\n')) {
      if (line.startsWith('p')) isOwn = line === `p${pid}`;
      const [, host, port] = /^n(.+):(\d+)$/.exec(line) ?? [];
      if (port) found[isOwn ? 'own' : 'others'].push({ host: host === '*' ? '0.0.0.0' : host, port: Number(port) });
    }
    return found;
  },
};

const { describe, listeners, parents } = process.platform === 'linux' ? linux : posix;

/**
 * The Node processes below a process, other than this one.
 * @param {number} pid
 */
function nodeDescendants(pid) {
  const all = (ifStillThere(parents) ?? []).filter(([child]) => child !== process.pid);
  const family = new Set([pid]);
  for (const member of family) for (const [child, parent] of all) if (parent === member) family.add(child);
  return [...family].slice(1).flatMap((child) => {
    const description = ifStillThere(() => describe(child));
    return description?.isNode ? [{ ...description, pid: child }] : [];
  });
}

/**
 * @param {number} pid
 * @returns {boolean | undefined} Nothing if it is gone, or not ours to see.
 */
const isNodeProcess = (pid) => ifStillThere(() => describe(pid).isNode);

function ownAncestors() {
  const parentOf = new Map((ifStillThere(parents) ?? []).map(([child, parent]) => [child, parent]));
  const line = new Set([process.ppid]);
  for (const pid of line) line.add(parentOf.get(pid) ?? pid);
  return line;
}

module.exports = { addressName, describe, isNodeProcess, listeners, nodeDescendants, ownAncestors };
