// How often `scaling` tells n and n log n from n², beside a neighbour that takes a core at random.
//
//   node bench/scaling.js [tries] [--alone]
//
// Each try is a fresh process, so the code starts cold. On a machine that is busy already, pass --alone.

const { execFileSync, spawn } = require('node:child_process');
const { scaling } = require('..');

/** An exponent above this is called quadratic. */
const DIVIDE = 1.5;
const NEIGHBOUR = `(function turn() {
  for (const end = Date.now() + Math.random() * 300; Date.now() < end; );
  setTimeout(turn, Math.random() * 300);
})();`;

/** @param {number} size */
const ids = (size) => Array.from({ length: size }, (_, index) => (index * 7919) % size);

/** @param {number[]} list */
function total(list) {
  let sum = 0;
  for (const id of list) sum += Math.sqrt(id);
  return sum;
}

/** @param {number[]} list */
function wrap(list) {
  return list.map((id) => ({ id }));
}

/** @param {number[]} list */
function sortInPlace(list) {
  return list.sort((a, b) => a - b);
}

/** @param {number[]} list */
function dedupe(list) {
  /** @type {number[]} */
  const seen = [];
  for (const id of list) if (!seen.includes(id)) seen.push(id);
  return seen;
}

/** @param {number[]} list */
async function drain(list) {
  await null;
  let sum = 0;
  for (let rest = list; rest.length > 0; rest = rest.slice(8)) sum += rest[0];
  return sum;
}

/** @type {Record<string, (list: number[]) => unknown>} */
const CASES = { total, wrap, sortInPlace, dedupe, drain };
const QUADRATIC = ['dedupe', 'drain'];

/** @param {string} name */
async function tryOnce(name) {
  const start = performance.now();
  const { exponent, blame } = await scaling(CASES[name], { sizes: [1000, 4000, 16000], input: ids });
  console.log(JSON.stringify({ exponent, blamed: blame?.name, ms: performance.now() - start }));
}

/** @param {number} tries */
function tryAll(tries) {
  const neighbour = process.argv.includes('--alone') ? undefined : spawn(process.execPath, ['-e', NEIGHBOUR]);
  const names = Object.keys(CASES);
  try {
    for (const name of names) {
      const results = Array.from({ length: Math.ceil(tries / names.length) }, () =>
        JSON.parse(execFileSync(process.execPath, [__filename, name], { encoding: 'utf8' })),
      );
      const sorted = (/** @type {string} */ key) => results.map((it) => it[key]).sort((a, b) => a - b);
      const [exponents, times] = [sorted('exponent').map((it) => it.toFixed(2)), sorted('ms').map(Math.round)];
      const right = results.filter(({ exponent }) => exponent > DIVIDE === QUADRATIC.includes(name)).length;
      const blamed = results.filter((it) => it.blamed === name).length;
      console.log(
        `${name}: right in ${right} of ${results.length}, exponent ${exponents[0]} to ${exponents.at(-1)},`,
        `named in ${blamed}, median ${times[times.length >> 1]} ms, longest ${times.at(-1)} ms`,
      );
    }
  } finally {
    neighbour?.kill();
  }
}

if (Object.hasOwn(CASES, process.argv[2])) tryOnce(process.argv[2]);
else tryAll(Number(process.argv[2]) || 100);
