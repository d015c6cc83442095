// Tells whether a Node program listens to a signal. Linux says only that the process catches it, which Node does for
// SIGUSR1 in any case. So this reads libuv's list of listeners from the process's memory, as a debugger would.

const fs = require('node:fs');

/** Clang, which builds Node 26, splits the structure and numbers its one member. */
const SYMBOLS = ['uv__signal_tree', 'uv__signal_tree.0'];
/** Offsets in a `uv_signal_t` of 64 bits, which libuv's ABI fixes. */
const HANDLE = { type: 16, signal: 104, left: 112, right: 120, size: 128 };
const UV_SIGNAL = 16;
const MOST_HANDLES = 1000;
const ELF = { magic: '7f454c460201', positionIndependent: 3, symbolTable: 2, sectionSize: 64, symbolSize: 24 };

/**
 * @template T
 * @param {string} path
 * @param {(read: (position: bigint, length: number | bigint) => Buffer) => T} use
 */
function withFile(path, use) {
  const file = fs.openSync(path, 'r');
  try {
    return use((position, length) => {
      const bytes = Buffer.alloc(Number(length));
      fs.readSync(file, bytes, 0, bytes.length, position);
      return bytes;
    });
  } finally {
    fs.closeSync(file);
  }
}

/**
 * @param {number} pid
 * @returns {bigint | undefined} Nothing if the executable is stripped, or is not ELF of 64 bits in little-endian.
 */
const addressOfList = (pid) =>
  withFile(`/proc/${pid}/exe`, (read) => {
    const header = read(0n, 64);
    if (header.toString('hex', 0, 6) !== ELF.magic) return undefined;
    const sections = Array.from({ length: header.readUInt16LE(60) }, (_, index) =>
      read(header.readBigUInt64LE(40) + BigInt(index * ELF.sectionSize), ELF.sectionSize),
    );
    const table = sections.find((section) => section.readUInt32LE(4) === ELF.symbolTable);
    if (!table) return undefined;
    const [symbols, names] = [table, sections[table.readUInt32LE(40)]].map((section) =>
      read(section.readBigUInt64LE(24), section.readBigUInt64LE(32)),
    );
    const name = Math.max(...SYMBOLS.map((it) => names.indexOf(`\0${it}\0`))) + 1;
    for (let at = 0; name > 0 && at < symbols.length; at += ELF.symbolSize) {
      if (symbols.readUInt32LE(at) !== name) continue;
      return symbols.readBigUInt64LE(at + 8) + (header.readUInt16LE(16) === ELF.positionIndependent ? baseOf(pid) : 0n);
    }
    return undefined;
  });

/** @param {number} pid */
function baseOf(pid) {
  const path = fs.readlinkSync(`/proc/${pid}/exe`);
  const lines = fs.readFileSync(`/proc/${pid}/maps`, 'utf8').split('\n');
  return BigInt(`0x${lines.find((line) => line.endsWith(path))?.split('-', 1)[0]}`);
}

/**
 * @param {number} pid
 * @param {number} signal
 * @returns {boolean | undefined} Nothing where it cannot be known, as without the right to trace the process.
 */
function listensTo(pid, signal) {
  try {
    const root = addressOfList(pid);
    if (root === undefined) return undefined;
    return withFile(`/proc/${pid}/mem`, (read) => {
      const handles = [read(root, 8).readBigUInt64LE()].filter(Boolean);
      for (const address of handles) {
        const handle = read(address, HANDLE.size);
        // The program runs on, so the list may have changed under us.
        if (handle.readUInt32LE(HANDLE.type) !== UV_SIGNAL || handles.length > MOST_HANDLES) return undefined;
        if (handle.readInt32LE(HANDLE.signal) === signal) return true;
        handles.push(...[HANDLE.left, HANDLE.right].map((at) => handle.readBigUInt64LE(at)).filter(Boolean));
      }
      return false;
    });
  } catch {
    return undefined;
  }
}

module.exports = { listensTo };
