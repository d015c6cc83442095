// Adds pairs of runs until the comparison of two commands has a verdict.

const { native } = require('../addon.js');
const { compareAs } = require('../profile/comparison.js');
const { holdingInterrupts } = require('./interrupts.js');
const { orderOf, recordSide, withPlaces } = require('./supervisor/pairs.js');
const { passOn } = require('./supervisor/record.js');
const { clearProgress, note, showProgress } = require('./terminal.js');

/**
 * @import { Profile } from '../../index.js'
 * @import { Options } from './flags.js'
 */

/**
 * @param {Options} options
 * @param {number | undefined} threshold
 * @param {(folder: string, title: string) => Promise<Profile>} load Reads one run.
 * @returns The comparison, unless it was interrupted.
 */
function compareCommands(options, threshold, load) {
  const { runs, 'output-dir': folder } = options;
  /** @type {number[]} */
  const looks = runs ? [runs] : native((addon) => addon.sequentialLooks());
  const most = Math.max(...looks);

  /**
   * @param {import('./supervisor/pairs.js').Places} places
   * @param {() => Promise<unknown>} interrupted
   */
  async function decide(places, interrupted) {
    /** @type {{ base: Profile[], head: Profile[] }} */
    const sides = { base: [], head: [] };
    let soFar = '';
    for (let pair = 1; ; pair++) {
      showProgress(`pair ${pair} of ${runs ? '' : 'at most '}${most}${soFar}`);
      for (const side of orderOf(pair - 1)) {
        if (await interrupted()) return undefined;
        const run = await recordSide(side, pair, places, options, interrupted);
        if (!run) return undefined;
        sides[side].push(await load(run, `${side}/run-${pair}`));
      }
      if (!looks.includes(pair)) continue;
      const comparison = compareAs(runs ? 'paired' : 'sequential', sides.base, sides.head, threshold);
      if (comparison.verdict !== 'inconclusive' || pair === most) return comparison;
      soFar = `; no verdict after ${pair}`;
    }
  }

  return holdingInterrupts(
    async (interrupted) => {
      const comparison = await withPlaces(folder, most, (places) => decide(places, interrupted).finally(clearProgress));
      if (!runs && comparison?.verdict === 'inconclusive')
        note(`stopped at the cap of ${most} pairs; raise --threshold, or choose a number with --runs`);
      if (comparison && folder) note(`profiles: ${folder}`);
      return comparison;
    },
    (signal) => passOn({ code: null, signal }),
  );
}

module.exports = { compareCommands };
