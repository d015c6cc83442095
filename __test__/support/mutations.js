const assert = require('node:assert/strict');
const { analyze } = require('../..');
const { seeded } = require('./profiles');

/** Damages `text` in seeded ways. Each result is refused with a code that blames it, or has finite figures. */
function assertSurvivesMutations(text, pieces, rounds = 1500) {
  const outcomes = new Set();
  for (let seed = 0; seed < rounds; seed++) {
    const { below, pick } = seeded(seed);
    let damaged = text;
    for (let edits = 1 + below(3); edits > 0; edits--) {
      const [at, from] = [below(damaged.length), below(text.length)];
      const piece = pick(['', pick(pieces), pick(pieces), text.slice(from, from + below(80))]);
      damaged = damaged.slice(0, at) + piece + damaged.slice(at + pick([0, 1, below(30)]));
    }
    try {
      const { total, busy, interval } = analyze(Buffer.from(damaged)).summary();
      assert.ok([total, busy, interval].every((figure) => Number.isFinite(figure) && figure >= 0));
      outcomes.add('read');
    } catch (error) {
      assert.match(
        String(error.code),
        /^CPUPROF_(MALFORMED|UNKNOWN_FORMAT|NO_PROFILE|LIMIT)$/,
        `seed ${seed}: ${error.message}`,
      );
      outcomes.add(error.code);
    }
  }
  assert.ok(outcomes.has('read') && outcomes.has('CPUPROF_MALFORMED'));
}

module.exports = { assertSurvivesMutations };
