// Adds pairs of runs until the comparison of two commands has a verdict.

const { native } = require('../addon.js');
const { messageOf } = require('../errors.js');
const { compareAs } = require('../profile/comparison.js');
const { holdingInterrupts } = require('./interrupts.js');
const { orderOf, recordSide, withPlaces } = require('./supervisor/pairs.js');
const { passOn } = require('./supervisor/record.js');
const { clearProgress, note, showProgress } = require('./terminal.js');

/**
 * @import { Profile } from '../../index.js'
 * @import { Options } from './flags.js'
 * @import { Side } from './supervisor/pairs.js'
 *
 * @typedef {object} Setup How one side is run and read.
 * @property {Options} options
 * @property {(profile: Profile) => void} [check] Throws if a run must not be used.
 * @property {() => string} [hint] Is added to the message if its command fails.
 * @typedef {Record<Side, Setup>} Sides
 */

/**
 * @param {string[]} command For `--base-ref`.
 * @param {Options} options
 * @param {number | undefined} threshold
 * @param {(folder: string, title: string, root?: string) => Promise<Profile>} load Reads one run.
 * @returns The comparison, unless it was interrupted.
 */
function compareCommands(command, options, threshold, load) {
  const { steps, runs = steps && 1, 'output-dir': folder, 'base-ref': ref } = options;
  /** @type {number[]} */
  const looks = runs ? [runs] : native((addon) => addon.sequentialLooks());
  const most = Math.max(...looks);

  /**
   * @param {Sides} setups
   * @param {import('./supervisor/pairs.js').Places} places
   * @param {() => Promise<unknown>} interrupted
   */
  async function decide(setups, places, interrupted) {
    /** @type {(side: Side, pair: number, changes?: Options) => Promise<string | undefined>} */
    const record = (side, pair, changes) =>
      recordSide(side, pair, places, { ...setups[side].options, ...changes }, interrupted).catch((error) => {
        throw Object.assign(error, { message: messageOf(error) + (setups[side].hint?.() ?? '') });
      });

    // A fresh checkout has cold caches, and filling them would hide a regression of the head.
    for (const side of ref ? orderOf(0) : []) {
      showProgress(`warming up the ${side}`);
      if (await interrupted()) return undefined;
      await record(side, 0, { steps: false });
    }
    /** @type {{ base: Profile[], head: Profile[] }} */
    const sides = { base: [], head: [] };
    let soFar = '';
    for (let pair = 1; ; pair++) {
      showProgress(`pair ${pair} of ${runs ? '' : 'at most '}${most}${soFar}`);
      for (const side of orderOf(pair - 1)) {
        if (await interrupted()) return undefined;
        const run = await record(side, pair);
        if (!run) return undefined;
        const profile = await load(run, `${side}/run-${pair}`, setups[side].options.root);
        setups[side].check?.(profile);
        sides[side].push(profile);
      }
      if (!looks.includes(pair)) continue;
      const comparison = compareAs(runs ? 'paired' : 'sequential', sides.base, sides.head, threshold);
      if (comparison.verdict !== 'inconclusive' || pair === most) return comparison;
      soFar = `; no verdict after ${pair}`;
    }
  }

  return holdingInterrupts(
    async (interrupted) => {
      const work = (/** @type {Sides} */ setups) =>
        withPlaces(folder, most, (places) => decide(setups, places, interrupted));
      const decided = ref
        ? require('./base-ref/checkout.js').withCheckout(command, options, work)
        : work({ base: { options }, head: { options } });
      const comparison = await decided.finally(clearProgress);
      if (!runs && comparison?.verdict === 'inconclusive')
        note(`stopped at the cap of ${most} pairs; raise --threshold, or choose a number with --runs`);
      if (comparison && folder) note(`profiles: ${folder}`);
      return comparison;
    },
    (signal) => passOn({ code: null, signal }),
  );
}

module.exports = { compareCommands };
