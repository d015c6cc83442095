const { isAnyArrayBuffer, isSharedArrayBuffer, isUint8Array } = require('node:util').types;
const { native, nativeAsync } = require('../addon.js');
const { check, pathOf, rule } = require('../arguments.js');
const { codedError, invalidArgument, messageOf } = require('../errors.js');
const { Profile } = require('../profile/profile.js');
const { loadOptions } = require('./options.js');

/** @import { LoadOptions, ProfileInput, Path } from '../../index.js' */

/** One short line that is neither JSON, a log's first line, nor a folded stack, which would end in a number. */
const LOOKS_LIKE_PATH =
  /^(?![\s\uFEFF{[]|v8-version,|Analysis of |Sampling process |.{0,4096}\s[-+.\de]+\s*$).{1,4096}$/i;

const IS_INPUT = rule(
  'a profile as an object, bytes or text',
  (input) => typeof input === 'string' || (typeof input === 'object' && input !== null),
);

/** These modules are loaded on first use, because each module adds most of a millisecond to a process. */
const maps = () => require('./source-maps.js');

/** V8 answers this at once for a string that it stores with one byte for each character. */
const BEYOND_LATIN1 = /[\u0100-\uffff]/;

/** Copying this much holds the event loop for a few milliseconds. */
const COPY_STEP = 1 << 20;

/**
 * @param {ProfileInput} input
 * @param {string} name
 * @returns {Uint8Array | string | import('./pack.js').Packed} A string is all Latin-1.
 */
function prepare(input, name) {
  check('the input', input, IS_INPUT);
  if (typeof input === 'string' && LOOKS_LIKE_PATH.test(input)) {
    const advice = 'a string is read as the text of a profile. For a path, use analyzeFile';
    throw codedError('CPUPROF_UNKNOWN_FORMAT', `${name}: it is not a CPU profile in a known format; ${advice}`);
  }
  if (input instanceof URL) throw invalidArgument('the input is a URL. For a file, use analyzeFile');
  if (typeof input === 'string') return BEYOND_LATIN1.test(input) ? Buffer.from(input) : input;
  if (input instanceof Promise) throw invalidArgument('the input is a promise: await it first');
  try {
    if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
    if (isAnyArrayBuffer(input)) return new Uint8Array(input);
    return require('./pack.js').pack(input) ?? Buffer.from(JSON.stringify(input));
  } catch (error) {
    const { name: kind, code: given } = /** @type {NodeJS.ErrnoException} */ (error ?? {});
    if (given === 'CPUPROF_NO_BINARY') throw error;
    const code = kind === 'RangeError' || given === 'CPUPROF_LIMIT' ? 'CPUPROF_LIMIT' : 'CPUPROF_MALFORMED';
    throw codedError(code, `${name}: ${messageOf(error)}`, error);
  }
}

/**
 * Rust relies on borrowed bytes staying as they are, and another thread can write to shared ones.
 * @param {Uint8Array} bytes
 * @param {string} name
 */
function unshared(bytes, name) {
  try {
    return isSharedArrayBuffer(bytes.buffer) ? new Uint8Array(bytes) : bytes;
  } catch (error) {
    throw codedError('CPUPROF_LIMIT', `${name}: ${messageOf(error)}`, error);
  }
}

/** @param {Path | readonly Path[]} paths */
function pathList(paths) {
  const list = [paths].flat().map(pathOf);
  if (list.length === 0) throw invalidArgument('the list of paths is empty');
  return list;
}

/**
 * @param {ProfileInput} input
 * @param {LoadOptions} [options]
 */
function analyze(input, options) {
  const { name, root, encoded, lookUp } = loadOptions(options);
  const prepared = prepare(input, name);
  const data = isUint8Array(prepared) ? unshared(prepared, name) : prepared;
  const handle = native((addon) => {
    if (typeof data === 'string') return addon.loadLatin1(data, (start, end) => data.slice(start, end), encoded);
    return isUint8Array(data) ? addon.loadBytes(data, encoded) : data.numbers.load(data.rest, encoded);
  });
  return new Profile(lookUp ? maps().lookedUp(handle, { root, lookUp }) : handle, { root });
}

/**
 * @param {ProfileInput} input
 * @param {LoadOptions} [options]
 */
async function analyzeAsync(input, options) {
  const { name, root, encoded, lookUp } = loadOptions(options);
  const data = prepare(input, name);
  /** @param {import('../../dist/addon.js').NativeProfile} handle */
  const finish = async (handle) =>
    new Profile(lookUp ? await maps().lookedUpAsync(handle, { root, lookUp }) : handle, { root });
  if (typeof data === 'string') return finish(await nativeAsync((addon) => addon.loadLatin1Async(data, encoded)));
  if (!isUint8Array(data)) return finish(await nativeAsync(() => data.numbers.loadAsync(data.rest, encoded)));

  const size = data.length;
  const copy = native((addon) => new addon.ByteCopy(size, encoded));
  for (let start = 0; start < size; start += COPY_STEP) {
    if (start > 0) await require('node:timers/promises').setImmediate();
    if (data.length !== size) throw invalidArgument(`${name}: its buffer was transferred or resized while it was read`);
    const piece = unshared(data.subarray(start, start + COPY_STEP), name);
    native(() => copy.append(piece));
  }
  return finish(await nativeAsync(() => copy.loadAsync(encoded)));
}

/**
 * @param {Path | readonly Path[]} paths
 * @param {LoadOptions} [options]
 */
function analyzeFile(paths, options) {
  const { root, encoded, lookUp } = loadOptions(options);
  const list = pathList(paths);
  const handle = native((addon) => addon.loadFiles(list, encoded));
  return new Profile(lookUp ? maps().lookedUp(handle, { root, lookUp }) : handle, { root, paths: list });
}

/**
 * @param {Path | readonly Path[]} paths
 * @param {LoadOptions} [options]
 */
async function analyzeFileAsync(paths, options) {
  const { root, encoded, lookUp } = loadOptions(options);
  const list = pathList(paths);
  const handle = await nativeAsync((addon) => addon.loadFilesAsync(list, encoded));
  return new Profile(lookUp ? await maps().lookedUpAsync(handle, { root, lookUp }) : handle, { root, paths: list });
}

/**
 * For the command, which has no look-up of maps.
 * @param {LoadOptions} options
 */
async function analyzeStdin(options) {
  const { root, encoded } = loadOptions({ ...options, name: 'stdin' });
  return new Profile(await nativeAsync((addon) => addon.loadStdinAsync(encoded)), { root });
}

module.exports = { analyze, analyzeAsync, analyzeFile, analyzeFileAsync, analyzeStdin };
