const { checkOptions, is, rule } = require('../arguments.js');
const { invalidArgument } = require('../errors.js');

/** @import { ReporterOptions } from '../../index.js' */

const RULES = {
  outputDir: is.path,
  top: is.count,
  interval: is.interval,
  budget: is.positive,
  budgets: is.object,
  allocations: is.allocations,
  allocationBudget: is.positive,
  baseline: is.path,
  maxGrowth: rule('a number, 1 or more', (value) => typeof value === 'number' && value >= 1),
  sources: is.boolean,
  steps: is.boolean,
};

/** @param {Record<string, unknown>} options */
function checkSteps(options) {
  const rival = ['budget', 'budgets', 'allocations', 'allocationBudget'].find((name) => options[name]);
  if (rival) throw invalidArgument(`steps measures neither time nor memory, so it cannot go with ${rival}`);
  require('../steps/rivals.js').refuseCoverage();
}

/**
 * @typedef {ReturnType<typeof reporterOptions>} Settings
 * @param {ReporterOptions} [given]
 */
function reporterOptions(given) {
  const { outputDir = 'cpuprof', top = 10, budgets = {}, ...rest } = checkOptions(given, RULES);
  checkOptions(budgets, Object.fromEntries(Object.keys(budgets).map((key) => [key, is.positive])), 'budgets: ');
  const allocations = rest.allocations || rest.allocationBudget !== undefined;
  if (rest.steps) checkSteps({ ...rest, budgets: Object.keys(budgets)[0] });
  const sampling = { interval: rest.interval, allocations, steps: rest.steps };
  return { ...rest, sampling, outputDir, top, budgets: { ...budgets } };
}

/**
 * @param {string} name
 * @param {string} text
 */
function parsed(name, text) {
  if (name === 'sources' || name === 'steps') return { 0: false, false: false, 1: true, true: true }[text] ?? text;
  if (name === 'outputDir' || name === 'baseline') return text;
  if (name === 'allocations' && (text === '0' || text === '1')) return text === '1';
  try {
    return JSON.parse(text);
  } catch {
    // The option's rule words the error.
    return text;
  }
}

/**
 * Options from a command line or the environment, where all is text. `budgets.PATTERN` is one entry of `budgets`.
 * @param {[string, unknown][]} entries
 */
function optionsFromText(entries) {
  /** @type {Record<string, any>} */
  const options = {};
  for (const [name, given] of entries) {
    const value = typeof given === 'string' ? parsed(name, given) : given;
    if (name.startsWith('budgets.')) options.budgets = { ...options.budgets, [name.slice('budgets.'.length)]: value };
    else options[name] = value;
  }
  return reporterOptions(options);
}

/** `CPUPROF_OUTPUT_DIR` is `outputDir`. Others use the prefix too, so only a near miss of an option is an error. */
function optionsFromEnvironment() {
  const wordOf = (/** @type {string} */ name) => name.replace(/[A-Z]/g, '_$&').toLowerCase();
  const names = new Map(Object.keys(RULES).map((name) => [wordOf(name), name]));
  return optionsFromText(
    Object.entries(process.env).flatMap(([variable, text]) => {
      if (!variable.startsWith('CPUPROF_') || !text) return [];
      const word = variable.slice('CPUPROF_'.length).toLowerCase();
      const name = names.get(word);
      if (name) return [[name, text]];
      const meant = require('../cli/suggest.js').closest(word, [...names.keys()]);
      if (meant) throw invalidArgument(`unknown option ${variable}; did you mean CPUPROF_${meant.toUpperCase()}?`);
      return [];
    }),
  );
}

module.exports = { optionsFromEnvironment, optionsFromText, reporterOptions };
