// Why the addon did not load, and what to do. Loaded only then.

const { existsSync, readdirSync } = require('node:fs');
const { basename, join } = require('node:path');
const { needsPackage } = require('./bundled/refusal.js');
const { codedError, messageOf } = require('./errors.js');

const DIST = join(__dirname, '../dist');
const BUILD_HERE = 'build it here: with Rust, install from the git URL without --ignore-scripts';

/** @returns {string | undefined} */
function glibcVersion() {
  /** @type {any} */
  const report = process.report ?? {};
  const { excludeNetwork } = report;
  // Otherwise the report looks up the host name of every open socket.
  report.excludeNetwork = true;
  try {
    return report.getReport?.().header?.glibcVersionRuntime;
  } finally {
    report.excludeNetwork = excludeNetwork ?? false;
  }
}

/** @param {string} likely A target that assumes glibc on Linux. */
const actualTarget = (likely) => (likely.endsWith('-gnu') && !glibcVersion() ? likely.replace(/gnu$/, 'musl') : likely);

/**
 * @param {string} target
 * @param {unknown} cause
 */
function explain(target, cause) {
  const present = (existsSync(DIST) ? readdirSync(DIST) : []).flatMap(
    (name) => /^cpuprof\.(.+)\.node$/.exec(name)?.[1] ?? [],
  );
  if (present.length === 0) {
    return `was not built, as after a git install with --ignore-scripts. Install a packed tarball, or ${BUILD_HERE}. In a clone, run "npm run setup".`;
  }
  if (!present.includes(target)) {
    return `has no binary for ${target}, only for ${present.join(', ')}. Install a tarball that has one, or ${BUILD_HERE}.`;
  }
  const needed = /GLIBC_([\d.]+)' not found/.exec(messageOf(cause))?.[1];
  if (needed) {
    return `needs glibc ${needed} or later, and this system has ${glibcVersion()}. Use a newer system, or ${BUILD_HERE}.`;
  }
  if (/** @type {NodeJS.ErrnoException} */ (cause).code === 'ERR_DLOPEN_DISABLED') {
    return 'is an addon, and this process may load none. Leave out --no-addons, or add --allow-addons to --permission.';
  }
  return `could not load its binary for ${target} (${messageOf(cause)}). Install the package again, or ${BUILD_HERE}.`;
}

/**
 * @param {string} target
 * @param {unknown} cause
 */
function noBinary(target, cause) {
  // A bundler that is given conditions of its own takes the whole package, but for the addon.
  if (basename(__filename) !== 'no-binary.js') return needsPackage('This call');
  return codedError('CPUPROF_NO_BINARY', `cpuprof-native ${explain(target, cause)}`, cause);
}

module.exports = { actualTarget, noBinary };
