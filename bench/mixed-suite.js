// A suite of 200 tests in 20 files, as mixed as a real one: most take under 5 ms and a few take 100 ms or more.
// They parse, sort, match, hash, compress, await, sleep and read files, and share code that warms up as they go.

const [FILES, TESTS] = [20, 10];

const SHOP = `const crypto = require('node:crypto');
const fs = require('node:fs');
const { inspect, isDeepStrictEqual } = require('node:util');
const zlib = require('node:zlib');
const orders = (count) => Array.from({ length: count }, (_, id) => ({ id, item: 'item-' + ((id * 7919) % 1009), tags: [id % 7] }));
const times = (count, work) => { for (let at = 0; at < count; at++) work(at); };
module.exports = [
  (size) => JSON.parse(JSON.stringify(orders(size * 500))),
  (size) => orders(size * 500).sort((a, b) => a.item.localeCompare(b.item)),
  (size) => times(size * 700, (at) => ('GET /users/' + at + '?page=2').replace(/\\d+/g, ':id').split(/[/?=]/)),
  (size) => times(size * 150, (at) => crypto.createHash('sha256').update('order ' + at).digest('hex')),
  (size) => zlib.gunzipSync(zlib.gzipSync(JSON.stringify(orders(size * 300)))),
  async (size) => { for (let at = 0; at < size * 100; at++) await Promise.all(orders(3).map(async ({ id }) => id)); },
  async (size) => { await new Promise((resolve) => setTimeout(resolve, 10)); structuredClone(orders(size * 200)); },
  (size) => times(size * 60, () => fs.readFileSync(__filename, 'utf8').split('\\n')),
  (size) => inspect(orders(size * 40), { maxArrayLength: null }),
  (size) => isDeepStrictEqual(orders(size * 300), orders(size * 300)),
  (size) => { const seen = new Map(); times(size * 6000, (at) => seen.set((at * 7919) % 50021, at)); },
];`;

const SIZES = [1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 8, 12, 25, 70];

/**
 * The test whose number is in `SLOWER` does its work `FACTOR` times over.
 * @param {number} number
 */
const testOf = (number) => `it('test ${number}', async () => {
  const rounds = process.env.SLOWER?.split(',').includes('${number}') ? process.env.FACTOR : 1;
  for (let round = 0; round < rounds; round++) await shop[${number % 11}](${SIZES[(number * 7) % SIZES.length]});
});`;

/** @param {number} file */
const testFile = (file) =>
  [
    "const { it } = globalThis.it ? globalThis : require('node:test');",
    "const shop = require('../shop.js');",
    ...Array.from({ length: TESTS }, (_, at) => testOf(file * TESTS + at)),
  ].join('\n');

/** By path. */
exports.MIXED_SUITE = {
  'shop.js': SHOP,
  ...Object.fromEntries(Array.from({ length: FILES }, (_, file) => [`test/${file}.test.js`, testFile(file)])),
};
