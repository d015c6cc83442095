// Records several processes over one stretch of time. They get ready one after another, since they may all want the
// same port, and so that a cluster's workers do not all pause at once. Then they start together.

const { attachError } = require('./error.js');
const { isNodeProcess, nodeDescendants, ownAncestors } = require('./processes.js');
const { recordTarget } = require('./record.js');

/**
 * @import { Warning } from '../../index.js'
 * @import { Options, Thread } from './record.js'
 * @typedef {number | string} Target
 *
 * @typedef {object} Listener
 * @property {(target: Target, warnings: Warning[]) => void} onStart
 * @property {(count: number) => void} onAllStarted
 * @property {(target: Target, error: unknown) => void} onFailure Is not called for a target that is alone.
 */

/**
 * A shell stands for the Node processes below it. Those that started us, such as npx, only wait for us.
 * @param {number[]} pids
 */
function withChildren(pids) {
  const ours = ownAncestors();
  return pids.flatMap((pid) => {
    const below = nodeDescendants(pid).flatMap((child) => (ours.has(child.pid) ? [] : child.pid));
    return below.length > 0 && isNodeProcess(pid) === false ? below : [pid, ...below];
  });
}

/**
 * A cluster's primary opens the inspectors of its workers with its own, so theirs must be open by then.
 * @param {Target[]} targets
 */
function childrenFirst(targets) {
  if (targets.length === 1) return targets;
  const counted = targets.map((target) => ({
    target,
    below: typeof target === 'number' ? nodeDescendants(target).length : 0,
  }));
  return counted.sort((a, b) => a.below - b.below).map(({ target }) => target);
}

function gate() {
  let open = () => {};
  /** @type {Promise<void>} */
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/**
 * It settles only when every target has been left. It fails only if none was recorded.
 * @param {Target[]} given
 * @param {Options} options
 * @param {Listener} listener
 * @returns {Promise<{ threads: Thread[], failed: Target[] }>}
 */
async function recordTogether(given, options, listener) {
  const targets = childrenFirst([...new Set(given)]);
  const isAlone = targets.length === 1;
  const go = gate();
  /** @type {{ started: Promise<unknown>, done: Promise<Thread[] | undefined> }[]} */
  const visits = [];
  /** @type {unknown} */
  let failure;
  let count = 0;

  for (const [index, target] of targets.entries()) {
    if (index > 0 && options.signal?.aborted) break;
    const [ready, started] = [gate(), gate()];
    const together = {
      targets,
      freesPort: index < targets.length - 1,
      waitForOthers() {
        ready.open();
        return go.opened;
      },
    };
    /** @param {Warning[]} warnings */
    const onStart = (warnings) => {
      count++;
      listener.onStart(target, warnings);
      started.open();
    };
    const done = recordTarget(target, { ...options, onStart, together: isAlone ? undefined : together }).then(
      ({ threads }) => threads,
      (error) => {
        failure = error;
        if (!isAlone) listener.onFailure(target, error);
        return undefined;
      },
    );
    visits.push({ started: Promise.race([started.opened, done]), done });
    await Promise.race([ready.opened, started.opened, done]);
  }
  go.open();
  await Promise.all(visits.map(({ started }) => started));
  if (count > 0) listener.onAllStarted(count);

  const results = await Promise.all(visits.map(({ done }) => done));
  const failed = targets.filter((_, index) => !results[index]);
  if (failed.length < targets.length) return { threads: results.flatMap((threads) => threads ?? []), failed };
  throw isAlone ? failure : attachError(`none of the ${targets.length} processes was recorded`, failure);
}

module.exports = { recordTogether, withChildren };
