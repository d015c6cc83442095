/**
 * How many insertions, deletions, replacements and swaps of neighbours turn one word into the other.
 * @param {string} a
 * @param {string} b
 */
function editDistance(a, b) {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? rows[i - 2][j - 2] + 1 : Infinity;
      row[j] = Math.min(row[j - 1] + 1, rows[i - 1][j] + 1, rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]), swap);
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}

/**
 * Returns the choice that `word` misspells or abbreviates, if there is one.
 * @param {string} word
 * @param {string[]} choices
 */
function closest(word, choices) {
  const [best] = choices
    .map((choice) => ({ choice, distance: editDistance(word.toLowerCase(), choice) }))
    .sort((a, b) => a.distance - b.distance);
  if (best.distance <= (word.length > 5 ? 2 : 1)) return best.choice;
  return choices.find((choice) => word.length > 2 && choice.startsWith(word));
}

module.exports = { closest };
