// Gives the base the work tree's installed packages.
//
// One link to `node_modules` would not do. Node resolves from a file's real path, so every import of a workspace
// package would lead back to the work tree.

const fs = require('node:fs');
const { basename, dirname, join, relative, resolve } = require('node:path');
const { isDeepStrictEqual } = require('node:util');
const { isTracked } = require('./git.js');
const { isWithin, moved } = require('./paths.js');

/** @typedef {{ head: string, base: string }} Trees The top folders of both. */

const OWN_FOLDER = resolve(__dirname, '../../..');
const INSTALLERS = {
  'package-lock.json': 'npm ci',
  'npm-shrinkwrap.json': 'npm ci',
  'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
  'yarn.lock': 'yarn install',
  'bun.lock': 'bun install',
  'bun.lockb': 'bun install',
};
const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'overrides', 'resolutions'];
/** Tools write to these, and a write to a hard link would reach the work tree. */
const CACHES = /^\.(cache|tmp|vite.*)$/;

/** @param {string} path */
const textOf = (path) => (fs.existsSync(path) ? fs.readFileSync(path, 'latin1').replaceAll('\r\n', '\n') : undefined);

/** @param {string} folder */
function wantedIn(folder) {
  const text = textOf(join(folder, 'package.json'));
  try {
    const manifest = JSON.parse(text?.slice(text.indexOf('{')) ?? '{}');
    return DEPENDENCY_FIELDS.map((field) => manifest[field] ?? {});
  } catch {
    return text;
  }
}

/**
 * The file that tells that the base needs other packages. Where git has no lock file, the manifests decide.
 * @param {Trees} trees
 * @param {string[]} folders Those that have packages installed, from the top.
 * @param {string[]} packages Those that have a manifest.
 */
function differingFile({ head, base }, folders, packages) {
  const locks = folders
    .flatMap((folder) => Object.entries(INSTALLERS).map(([name, install]) => ({ file: join(folder, name), install })))
    .filter(
      ({ file }) => fs.existsSync(join(base, file)) || (fs.existsSync(join(head, file)) && isTracked(head, file)),
    );
  if (locks.length > 0) return locks.find(({ file }) => textOf(join(base, file)) !== textOf(join(head, file)));
  const differs = (/** @type {string} */ it) => !isDeepStrictEqual(wantedIn(join(base, it)), wantedIn(join(head, it)));
  const folder = packages.find((it) => fs.existsSync(join(head, it)) && differs(it));
  return folders.length > 0 && folder !== undefined && { file: join(folder, 'package.json'), install: 'npm install' };
}

/** @param {string} link */
function targetOf(link) {
  return fs.existsSync(link) ? fs.realpathSync.native(link) : resolve(dirname(link), fs.readlinkSync(link));
}

/**
 * Copies a folder as hard links, or as files where those are refused.
 * @param {string} from
 * @param {string} to
 * @param {(target: string) => string} redirect Where a symbolic link should lead in the copy.
 */
function mirror(from, to, redirect) {
  fs.mkdirSync(to);
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    // The recorder is loaded from here on both sides, and a reporter must find that same one.
    if (source === OWN_FOLDER) fs.symlinkSync(source, copy, 'junction');
    else if (basename(from) === 'node_modules' && CACHES.test(entry.name)) continue;
    else if (entry.isDirectory()) mirror(source, copy, redirect);
    else if (entry.isSymbolicLink()) {
      const isFile = fs.existsSync(source) && fs.statSync(source).isFile();
      fs.symlinkSync(redirect(targetOf(source)), copy, isFile ? 'file' : 'junction');
    } else if (entry.isFile()) {
      try {
        fs.linkSync(source, copy);
      } catch {
        fs.copyFileSync(source, copy, fs.constants.COPYFILE_FICLONE);
      }
    }
  }
}

/**
 * @param {Trees} trees
 * @param {string[]} files The base's.
 * @returns {{ file: string, install: string } | undefined} Why the packages cannot be shared, and what installs them.
 */
function shareDependencies({ head, base }, files) {
  const manifests = files.filter((file) => basename(file) === 'package.json');
  const packages = [...new Set(['', ...manifests.map((file) => relative(base, dirname(file)))])];
  const folders = packages.filter(
    (it) => fs.existsSync(join(head, it, 'node_modules')) && !fs.existsSync(join(base, it, 'node_modules')),
  );
  const difference = differingFile({ head, base }, folders, packages);
  if (difference) return difference;
  for (const folder of folders) {
    const [from, to] = [fs.realpathSync.native(join(head, folder, 'node_modules')), join(base, folder, 'node_modules')];
    mirror(from, to, (target) => (isWithin(target, from) ? moved(target, from, to) : moved(target, head, base)));
  }
  return undefined;
}

module.exports = { OWN_FOLDER, shareDependencies };
