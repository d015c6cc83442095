const { codedError, messageOf } = require('./errors.js');

/** @typedef {typeof import('../dist/addon.js')} Addon */

/** @type {Addon | undefined} */
let loaded;

let loadedPath = '';

/**
 * @param {string} target
 * @returns {Addon}
 */
function open(target) {
  loadedPath = require('node:path').join(__dirname, `../dist/cpuprof.${target}.node`);
  return require(loadedPath);
}

/** Asking Node for its C library is slow, so glibc is assumed until that fails. */
function load() {
  const abi = { linux: '-gnu', win32: '-msvc' }[/** @type {string} */ (process.platform)] ?? '';
  const likely = `${process.platform}-${process.arch}${abi}`;
  try {
    return open(likely);
  } catch (error) {
    const { actualTarget, noBinary } = require('./no-binary.js');
    const actual = actualTarget(likely);
    if (actual === likely) throw noBinary(actual, error);
    try {
      return open(actual);
    } catch (cause) {
      throw noBinary(actual, cause);
    }
  }
}

/**
 * Gives an error from Rust its code. Rust writes the code, or the system's error number, on the first line.
 * @param {unknown} error
 */
function decoded(error) {
  const [, code, number, message] = /^(?:(CPUPROF_\w+)|(\d+))\n(.*)$/s.exec(messageOf(error)) ?? [];
  if (code) return codedError(code, message);
  if (number) return codedError(systemCode(Number(number)), message);
  return codedError('CPUPROF_INTERNAL', `cpuprof-native failed by a fault of its own: ${messageOf(error)}`, error);
}

/** @param {number} number */
function systemCode(number) {
  if (process.platform !== 'win32') return require('node:util').getSystemErrorName(-number);
  return { 2: 'ENOENT', 3: 'ENOENT', 5: 'EPERM', 32: 'EBUSY', 123: 'ENOENT' }[number] ?? 'EIO';
}

/**
 * Calls the addon, which is loaded on first use.
 * @template T
 * @param {(addon: Addon) => T} use
 */
function native(use) {
  loaded ??= load();
  try {
    return use(loaded);
  } catch (error) {
    throw decoded(error);
  }
}

/**
 * @template T
 * @param {(addon: Addon) => Promise<T>} use
 */
const nativeAsync = (use) => native(use).catch((error) => Promise.reject(decoded(error)));

/**
 * An argument as JSON. Rust takes no lone surrogates.
 * @param {unknown} value
 */
const json = (value) => JSON.stringify(value, (_, part) => (typeof part === 'string' ? part.toWellFormed() : part));

const binaryPath = () => native(() => loadedPath);

/**
 * For the agent of `attach`, which has no files of its own.
 * @param {Addon} addon
 */
function useAddon(addon) {
  loaded = addon;
}

module.exports = { binaryPath, json, native, nativeAsync, useAddon };
