const { check, checkOptions, is, rule } = require('../arguments.js');
const { analyzeAsync } = require('../load/analyze.js');
const { merge, withWarning } = require('../profile/profile.js');
const { CAPTURE_RULES } = require('../record/options.js');
const { recordTarget } = require('./record.js');

const DEFAULT_DURATION = 10_000;

const IS_TARGET = rule('a pid, host:port or a ws:// URL', (target) => {
  if (typeof target === 'number') return Number.isInteger(target) && target > 0 && target < 2 ** 31;
  if (typeof target !== 'string') return false;
  if (/^wss?:\/\/[^#]+$/.test(target)) return URL.canParse(target);
  return /^[^/@?#]+:\d+$/.test(target) && URL.canParse(`ws://${target}`);
});
const RULES = {
  ...CAPTURE_RULES,
  metric: is.oneOf('time', 'cpu', 'allocated', 'retained'),
  duration: is.positive,
  signal: rule('an AbortSignal', (signal) => signal instanceof AbortSignal),
};

/** @param {number | string} given */
const targetOf = (given) =>
  check('the target', typeof given === 'string' && /^\d+$/.test(given) ? Number(given) : given, IS_TARGET);

/** @type {typeof import('../../index.js').attach} */
async function attach(given, options) {
  const target = targetOf(given);
  const { duration = DEFAULT_DURATION, ...rest } = checkOptions(options, RULES);
  if (rest.metric === 'allocated' || rest.metric === 'retained') rest.allocations ||= true;
  rest.signal?.throwIfAborted();
  const root = process.cwd();
  const { threads, warnings } = await recordTarget(target, { ...rest, duration, root });

  const lost = threads.filter(({ data }) => !data).map(({ name }) => name);
  if (lost.length > 0) {
    const message = `no recording from ${lost.join(', ')}: ended, or blocked in native code`;
    warnings.push({ code: 'missing-recording', message, count: lost.length });
  }
  const load = { name: threads[0].name, root, metric: rest.metric };
  const parts = await Promise.all(threads.flatMap(({ data }) => (data ? analyzeAsync(data, load) : [])));
  return warnings.reduce(withWarning, parts.length === 1 ? parts[0] : merge(parts));
}

module.exports = { DEFAULT_DURATION, attach, targetOf };
