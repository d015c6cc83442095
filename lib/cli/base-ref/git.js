// Reads a repository. Nothing here writes to it or fires its hooks.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { devNull } = require('node:os');
const { join } = require('node:path');
const { codedError } = require('../../errors.js');
const { usageError } = require('../parse.js');

const SETTINGS = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.sparseCheckout=false',
];
const SUBMODULE = /^160000 (\w+) \d\t(.*)$/s;

/**
 * @param {string} cwd
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [variables]
 */
function tryGit(cwd, args, variables) {
  const { error, status, stdout, stderr } = spawnSync('git', [...SETTINGS.flatMap((it) => ['-c', it]), ...args], {
    cwd,
    env: { ...process.env, ...variables },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (error) throw usageError(`--base-ref needs git, which did not start: ${error.message}`);
  return { isOk: status === 0, output: stdout.replace(/\n$/, ''), complaint: stderr.trim() };
}

/** @type {(...args: Parameters<typeof tryGit>) => string} */
function git(cwd, args, variables) {
  const { isOk, output, complaint } = tryGit(cwd, args, variables);
  if (!isOk) throw codedError('COMMAND_FAILED', `git ${args[0]} did not finish${complaint && `: ${complaint}`}`);
  return output;
}

/** @param {string} cwd */
function workTreeOf(cwd) {
  const { isOk, output, complaint } = tryGit(cwd, ['rev-parse', '--show-toplevel']);
  if (!isOk) throw usageError(`--base-ref must be run in a git work tree: ${complaint}`);
  return fs.realpathSync.native(output);
}

/** @type {(top: string, ref: string) => string | undefined} */
function findCommit(top, ref) {
  const { isOk, output } = tryGit(top, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  return isOk ? output : undefined;
}

/** @type {(top: string, ref: string) => string} */
function commitOf(top, ref) {
  const commit = findCommit(top, ref);
  if (commit) return commit;
  const unknown = `this repository has no commit "${ref}"`;
  if (findCommit(top, `origin/${ref}`)) throw usageError(`${unknown}. Did you mean origin/${ref}?`);
  if (git(top, ['rev-parse', '--is-shallow-repository']) !== 'true') throw usageError(unknown);
  throw usageError(
    `${unknown}, and is a shallow clone. Fetch that commit first; in GitHub Actions, give actions/checkout "fetch-depth: 0"`,
  );
}

/**
 * Writes a commit's files, with those of the submodules that the work tree has, through an index of its own.
 * @param {string} top
 * @param {string} commit
 * @param {string} folder
 * @param {string} index A path for that index.
 * @returns {string[]} The files' absolute paths.
 */
function writeCommit(top, commit, folder, index) {
  const variables = { GIT_INDEX_FILE: index };
  fs.mkdirSync(folder, { recursive: true });
  git(top, ['read-tree', '--no-recurse-submodules', commit], variables);
  git(top, ['checkout-index', '--all', `--prefix=${folder}/`], variables);
  const entries = git(top, ['ls-files', '--stage', '-z'], variables).split('\0').filter(Boolean);
  fs.rmSync(index, { force: true });
  return entries.flatMap((entry) => {
    const [, pinned, path] = SUBMODULE.exec(entry) ?? [];
    if (!pinned) return [join(folder, entry.slice(entry.indexOf('\t') + 1))];
    return fs.existsSync(join(top, path, '.git'))
      ? writeCommit(join(top, path), pinned, join(folder, path), index)
      : [];
  });
}

/**
 * What is ignored or not yet added. A folder that has nothing else stands for its files.
 * @param {string} top
 */
const untrackedPaths = (top) => git(top, ['ls-files', '--others', '--directory', '-z']).split('\0').filter(Boolean);

/** @type {(top: string, path: string) => boolean} */
const isTracked = (top, path) => tryGit(top, ['ls-files', '--error-unmatch', '--', `:(literal)${path}`]).isOk;

module.exports = { commitOf, isTracked, untrackedPaths, workTreeOf, writeCommit };
