// A small program with a few honest hot spots: it counts and ranks the words of a made-up text.

const { gzipSync } = require('node:zlib');

function makeText(wordCount) {
  let seed = 1;
  const next = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const syllables = ['ka', 'lo', 'mi', 'ren', 'sto', 'u', 'vel', 'dra', 'po', 'shi', 'en', 'tar'];
  const makeWord = () => Array.from({ length: 1 + next(4) }, () => syllables[next(syllables.length)]).join('');
  return Array.from({ length: wordCount }, makeWord).join(' ');
}

function countWords(text) {
  const counts = new Map();
  for (const [word] of text.matchAll(/[a-z]+/g)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

function editDistance(a, b) {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      next[j] = Math.min(row[j] + 1, next[j - 1] + 1, row[j - 1] + Number(a[i - 1] !== b[j - 1]));
    }
    row = next;
  }
  return row[b.length];
}

function findSimilar(words, wanted) {
  return words.filter((word) => editDistance(word, wanted) === 1);
}

function main() {
  const text = makeText(200_000);
  const ranked = [...countWords(text)].sort((a, b) => b[1] - a[1]).map(([word]) => word);
  const similar = ranked.slice(0, 12).flatMap((word) => findSimilar(ranked, word));
  return `${ranked.length} words, ${similar.length} near misses, ${gzipSync(text).length} bytes zipped`;
}

module.exports = { main };
if (require.main === module) console.log(main());
