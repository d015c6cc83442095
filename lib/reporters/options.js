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
};

/**
 * @typedef {ReturnType<typeof reporterOptions>} Settings
 * @param {ReporterOptions} [given]
 */
function reporterOptions(given) {
  const { outputDir = 'cpuprof', top = 10, budgets = {}, ...rest } = checkOptions(given, RULES);
  checkOptions(budgets, Object.fromEntries(Object.keys(budgets).map((key) => [key, is.positive])), 'budgets: ');
  const allocations = rest.allocations || rest.allocationBudget !== undefined;
  return { ...rest, sampling: { interval: rest.interval, allocations }, outputDir, top, budgets: { ...budgets } };
}

/**
 * @param {string} name
 * @param {string} text
 */
function parsed(name, text) {
  if (name === 'sources') return { 0: false, false: false, 1: true, true: true }[text] ?? text;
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

/** `CPUPROF_OUTPUT_DIR` is `outputDir`. Variables that start with `CPUPROF_RUN_` or `CPUPROF_WATCH_` are not the reporters'. */
function optionsFromEnvironment() {
  const variableOf = (/** @type {string} */ name) => `CPUPROF_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
  const names = new Map(Object.keys(RULES).map((name) => [variableOf(name), name]));
  const set = Object.entries(process.env).filter(
    ([variable, text]) => /^CPUPROF_(?!RUN|WATCH_)/.test(variable) && text,
  );
  return optionsFromText(
    set.map(([variable, text]) => {
      const name = names.get(variable);
      if (!name) throw invalidArgument(`unknown option ${variable}; the options are ${[...names.keys()].join(', ')}`);
      return [name, text];
    }),
  );
}

module.exports = { optionsFromEnvironment, optionsFromText, reporterOptions };
