// What `console.log` shows of a profile, a tree node and a comparison: their main figures, in a few lines.

const { inspect } = require('node:util');
const { formatValue } = require('./format-value.js');

/**
 * @import * as api from '../../index.js'
 * @typedef {(depth: number, options: import('node:util').InspectOptions) => string} Inspector
 */

const ROWS = 5;

/**
 * @template T
 * @param {string} title
 * @param {(value: T) => object} figuresOf
 * @returns {(value: T, ...args: Parameters<Inspector>) => string}
 */
const inspector = (title, figuresOf) => (value, depth, options) => {
  if (depth < 0) return `[${title}]`;
  try {
    return `${title} ${inspect(figuresOf(value), { ...options, depth: depth ?? null, maxArrayLength: ROWS })}`;
  } catch {
    // Printing a value must not throw.
    return `${title} <disposed>`;
  }
};

const inspectProfile = inspector('Profile', (/** @type {api.Profile} */ profile) => {
  const { name, unit, busy, idle, samples, functions } = profile.summary({ top: ROWS + 2 });
  const hottest = functions.filter(({ category }) => category !== 'idle').slice(0, ROWS);
  return {
    name,
    metric: profile.metric,
    ...(unit === 'milliseconds'
      ? { busy: formatValue(busy), idle: formatValue(idle) }
      : { total: formatValue(busy + idle, unit) }),
    samples,
    threads: profile.threads.map((thread) => thread.name),
    hottest: hottest.map((row) => `${formatValue(row.self, unit)} ${row.name}`),
    ...(profile.warnings.length > 0 && { warnings: profile.warnings.map(({ code }) => code) }),
  };
});

const inspectNode = inspector('TreeNode', (/** @type {api.TreeNode} */ { name, self, total, percent, children }) => ({
  name,
  self,
  total,
  percent: Number(percent.toFixed(1)),
  children,
}));

const inspectComparison = inspector(
  'Comparison',
  (/** @type {api.Comparison} */ { verdict, moreRuns, total, functions }) => {
    /** @param {api.Change} change */
    const shown = ({ name, base, head, verdict }) =>
      `${name}: ${Number(base.toFixed(2))} to ${Number(head.toFixed(2))}, ${verdict}`;
    return { verdict, ...(moreRuns > 0 && { moreRuns }), total: shown(total), functions: functions.map(shown) };
  },
);

module.exports = { inspectComparison, inspectNode, inspectProfile };
