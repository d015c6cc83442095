// Which budget applies to each test. It is settled here, since the keys are JavaScript's regular expressions.

/** @param {string} key */
function matcherOf(key) {
  /** @type {RegExp | undefined} */
  let pattern;
  try {
    pattern = new RegExp(key);
  } catch {
    // A title such as `c++` is no regular expression, and still names its test.
  }
  return (/** @type {string} */ title) => title.includes(key) || Boolean(pattern?.test(title));
}

/**
 * Gives the tests with their budgets, and a warning for each key that guards none.
 * @template {{ file: string, name: string }} Test
 * @param {Test[]} tests
 * @param {{ budget?: number, budgets: Record<string, number | undefined> }} settings
 */
function assignBudgets(tests, { budget, budgets }) {
  const keys = Object.keys(budgets).map((key) => ({ key, matches: matcherOf(key), isUsed: false }));
  const titles = tests.map(({ file, name }) => `${file} ${name}`);
  const budgeted = tests.map((test, at) => {
    const first = keys.find(({ matches }) => matches(titles[at]));
    if (first) first.isUsed = true;
    return { ...test, budget: (first && budgets[first.key]) ?? budget };
  });
  const warnings = keys
    .filter(({ isUsed }) => !isUsed)
    .map(({ key, matches }) => {
      const reason = titles.some(matches) ? 'only tests that an earlier key has taken' : 'no test of this run';
      return `the budgets key "${key}" matches ${reason}`;
    });
  return { budgeted, warnings };
}

module.exports = { assignBudgets };
