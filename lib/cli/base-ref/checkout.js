// Lends a copy of another commit, in which the same command can run.

const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, delimiter, dirname, join, relative, resolve, sep } = require('node:path');
const { codedError } = require('../../errors.js');
const { ownerOf, ownerSuffix } = require('../../output/owner.js');
const { shellQuote } = require('../../output/quoting.js');
const { writeError } = require('../../output/write-error.js');
const { usageError } = require('../parse.js');
const { showProgress } = require('../terminal.js');
const { OWN_FOLDER, shareDependencies } = require('./dependencies.js');
const { commitOf, untrackedPaths, workTreeOf, writeCommit } = require('./git.js');
const { isWithin, moved } = require('./paths.js');

/**
 * @import { Sides } from '../compare-commands.js'
 * @import { Trees } from './dependencies.js'
 */

const PATHS_SHOWN = 6;

/** @param {string} path */
const remove = (path) => fs.rmSync(path, { recursive: true, force: true, maxRetries: 3 });

/**
 * Hard links need the work tree's own disk.
 * @param {string} head
 */
function parentFor(head) {
  const isOnSameDisk = (/** @type {string} */ folder) => {
    try {
      fs.accessSync(folder, fs.constants.W_OK);
      return fs.statSync(folder).dev === fs.statSync(head).dev;
    } catch {
      return false;
    }
  };
  return [tmpdir(), dirname(head)].find(isOnSameDisk) ?? tmpdir();
}

/**
 * Also removes the folders that killed processes of this machine left.
 * @param {string} parent
 */
function makeHolder(parent) {
  const name = `base${ownerSuffix()}.tmp`;
  const ofThisMachine = name.replace(/\d+-\d*\.tmp$/, '');
  try {
    for (const path of fs.readdirSync(parent).flatMap((it) => (it.startsWith(ofThisMachine) ? join(parent, it) : []))) {
      const isMine = fs.lstatSync(path, { throwIfNoEntry: false })?.uid === (process.getuid?.() ?? 0);
      if (isMine && ownerOf(path)?.isGone) remove(path);
    }
    fs.mkdirSync(join(parent, name), { mode: 0o700 });
    return fs.realpathSync.native(join(parent, name));
  } catch (error) {
    throw writeError(error, parent);
  }
}

/**
 * Paths into the work tree would run its code on both sides. npm and npx put some in the environment.
 * @param {string[]} command
 * @param {Trees} trees
 */
function launchInBase(command, { head, base }) {
  const inBase = (/** @type {string} */ path) => (path === process.execPath ? path : moved(path, head, base));
  const ifThere = (/** @type {string} */ path) =>
    inBase(path) !== path && fs.existsSync(inBase(path)) ? inBase(path) : path;
  const cwd = inBase(fs.realpathSync.native('.'));
  const variables = Object.entries(process.env).map(([name, text = '']) => [
    name,
    text.split(delimiter).map(ifThere).join(delimiter),
  ]);
  return { command: command.map(inBase), cwd, env: { ...Object.fromEntries(variables), PWD: cwd } };
}

/** @param {Trees} trees */
function lackingHint({ head, base }) {
  const lacking = untrackedPaths(head).filter((path) => !fs.existsSync(join(base, path)));
  if (lacking.length === 0) return '';
  const shown = lacking.slice(0, PATHS_SHOWN).join(', ') + (lacking.length > PATHS_SHOWN ? ', …' : '');
  return `\nThe base has only what was committed, so it lacks ${shown}\nIf it needs a build, make that part of the command.`;
}

/**
 * @param {import('../../../index.js').Profile} profile A run of the base.
 * @param {Trees} trees
 */
function refuseHeadCode(profile, { head, base }) {
  const isOfHead = (/** @type {string} */ file) =>
    isWithin(file, head) &&
    ![base, join(OWN_FOLDER, 'lib')].some((folder) => isWithin(file, folder)) &&
    file !== join(OWN_FOLDER, 'index.js') &&
    !relative(head, file).split(sep).includes('node_modules');
  const found = profile.files().find(({ name }) => isOfHead(name));
  if (!found) return;
  const message = `the base ran ${found.name}, which is the work tree's. Reach it by a relative path`;
  throw codedError('COMMAND_FAILED', message);
}

/**
 * @param {string} commit
 * @param {string[]} command
 * @param {string} head
 * @param {{ file: string, install: string }} difference
 * @param {import('../flags.js').Options} options
 */
function installCommands(commit, command, head, { file, install }, { steps }) {
  const copy = `${head}-base`;
  const [there, words] = [moved(fs.realpathSync.native('.'), head, copy), command.map(shellQuote).join(' ')];
  return [
    `git worktree add --detach ${shellQuote(copy)} ${commit.slice(0, 12)}`,
    `(cd ${shellQuote(join(copy, dirname(file)))} && ${install})`,
    `cpuprof compare${steps ? ' --steps' : ''} --base-command ${shellQuote(`cd ${shellQuote(there)} && ${words}`)} --head-command ${shellQuote(words)}`,
  ];
}

/**
 * @template T
 * @param {string[]} command
 * @param {import('../flags.js').Options} options
 * @param {(sides: Sides) => Promise<T>} work
 */
async function withCheckout(command, options, work) {
  const ref = options['base-ref'];
  const head = workTreeOf(process.cwd());
  const commit = commitOf(head, ref);
  const holder = makeHolder(parentFor(head));
  try {
    const trees = { head, base: join(holder, 'tree', basename(head)) };
    showProgress(`checking out ${ref}`);
    const difference = shareDependencies(trees, writeCommit(head, commit, trees.base, join(holder, 'index')));
    if (difference) {
      const error = usageError(`${difference.file} differs in ${ref}, so the base needs its own packages. Run:`);
      throw Object.assign(error, { commands: installCommands(commit, command, head, difference, options) });
    }
    const launch = launchInBase(command, trees);
    if (!fs.existsSync(launch.cwd)) throw usageError(`${ref} has no folder ${relative(trees.base, launch.cwd)}`);
    // From the top, a file of another workspace package has the same path on both sides too.
    const root = resolve(options.root ?? head);
    return await work({
      base: {
        options: { ...options, root: moved(root, head, trees.base), launch },
        check: (profile) => refuseHeadCode(profile, trees),
        hint: () => lackingHint(trees),
      },
      head: { options: { ...options, root, launch: { command } } },
    });
  } finally {
    remove(holder);
  }
}

module.exports = { withCheckout };
