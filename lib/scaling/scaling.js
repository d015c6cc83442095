const { native } = require('../addon.js');
const { check, checkOptions, is, rule } = require('../arguments.js');
const { partsOf } = require('../profile/profile.js');
const { ownWork } = require('../record/notes.js');
const { perThread } = require('../record/thread-state.js');
const { isCounting } = require('../steps/counter.js');
const { finish, timeCalls } = require('./timed-calls.js');

const UNDER_STEPS =
  'counting steps slows JavaScript but not built-ins, so the times of scaling() are not real, and its exponent can miss growth in a built-in';

const IS_SIZES = rule(
  'a list of two or more different numbers above 0',
  (sizes) =>
    Array.isArray(sizes) &&
    sizes.length >= 2 &&
    new Set(sizes).size === sizes.length &&
    Array.from(sizes).every((size) => Number.isFinite(size) && size > 0),
);

/** @type {Parameters<typeof timeCalls>[3]} */
const judge = (calls, small, large) =>
  ownWork(() => {
    const [to, ...from] = [large, ...small].map(({ profile }) => partsOf(profile).handle);
    return JSON.parse(native((addon) => addon.fitScaling(JSON.stringify(calls), from, to)));
  });

/**
 * @param {(input: any) => unknown} fn
 * @param {import('../../index.js').ScalingOptions<unknown>} options
 * @returns {any} The result, or a promise of it.
 */
function scaling(fn, options) {
  check('fn', fn, is.function);
  checkOptions(check('options', options, is.object), { sizes: IS_SIZES, input: is.function });
  const sizes = check('sizes', options.sizes, IS_SIZES).toSorted((a, b) => a - b);
  if (isCounting()) perThread('scaling notice', () => require('../output/notice.js').notice(UNDER_STEPS));
  return finish(timeCalls(fn, sizes, check('input', options.input, is.function), judge));
}

module.exports = { scaling };
