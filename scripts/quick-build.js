// Builds a new clone for `npm start` in the least time: it installs only the viewer's packages, and compiles the addon
// with little optimisation. `npm run setup` replaces that binary with the release build.

const { execSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { actualTarget } = require('../lib/no-binary.js');

const PACKAGE = join(__dirname, '..');
const DIST = join(PACKAGE, 'dist');
/** This file marks the binary in dist/ as a quick build, which `npm run tarball` refuses. */
const MARKER = join(DIST, 'quick-build');

/** @param {string} command */
const run = (command) => execSync(command, { cwd: PACKAGE, stdio: 'inherit' });
/** @param {string} name */
const isInstalled = (name) => fs.existsSync(join(PACKAGE, 'node_modules', name));

function binaryPath() {
  const abi = { linux: '-gnu', win32: '-msvc' }[/** @type {string} */ (process.platform)] ?? '';
  return join(DIST, `cpuprof.${actualTarget(`${process.platform}-${process.arch}${abi}`)}.node`);
}

/** Returns the path of the library that Cargo built. */
function compile() {
  const output = execSync('cargo build --profile quick --message-format json-render-diagnostics', {
    cwd: PACKAGE,
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const messages = output.split('\n').flatMap((line) => (line.startsWith('{') ? [JSON.parse(line)] : []));
  /** @type {string[]} */
  const files = messages.findLast(({ target }) => target?.name === 'cpuprof').filenames;
  return files.filter((file) => /\.(so|dylib|dll)$/.test(file))[0];
}

function build() {
  const binary = binaryPath();
  // A release build is kept up to date, and is never replaced by a slower one.
  if (fs.existsSync(binary) && !fs.existsSync(MARKER)) {
    run(isInstalled('@napi-rs/cli') ? 'npm run build' : 'npm run setup');
    return;
  }
  // `--omit=dev` would remove the test tools of a full install. Older npm versions warn about the engines of packages
  // that they omit, hence the log level.
  if (!Object.keys(require('../viewer/package.json').dependencies).every(isInstalled)) {
    run('npm install --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
  }
  run('npm run --silent build:scripts');
  const library = compile();
  fs.writeFileSync(MARKER, '');
  // A running process may have the old binary mapped, so it is unlinked and not overwritten.
  fs.rmSync(binary, { force: true });
  fs.copyFileSync(library, binary);
  console.log('\nThis is a quick build. Before you time or pack the addon, "npm run setup" makes the release build.\n');
}

try {
  build();
} catch (error) {
  // A command that failed has already said why.
  const { status } = /** @type {{ status?: number }} */ (error);
  if (!status) throw error;
  process.exitCode = status;
}
