// A raw Gecko profile of one thread. speedscope does not import the processed format.

const { writeFileSync } = require('node:fs');
const { seeded } = require('../../__test__/support/seeded.js');

const FUNCTIONS = 3000;

/**
 * @param {string} path
 * @param {number} bytes
 */
function generate(path, bytes) {
  const { below } = seeded(1);
  const stringTable = Array.from(
    { length: FUNCTIONS },
    (_, id) => `step${id} (https://shop.example/${id % 97}.js:${id + 1}:15)`,
  );
  const [stacks, samples, rows] = [/** @type {unknown[]} */ ([]), /** @type {number[][]} */ ([]), new Map()];
  for (let size = 0; size < bytes; ) {
    let row = null;
    for (let depth = 10 + below(20), id = 0; depth > 0; depth--) {
      id = (id * 3 + 1 + Number(below(20) === 0)) % FUNCTIONS;
      /** @type {number} */
      const key = (row ?? -1) * FUNCTIONS + id;
      if (!rows.has(key)) rows.set(key, stacks.push([row, id]) - 1);
      row = rows.get(key);
    }
    const sample = [row, samples.length + 0.123456, 0];
    samples.push(sample);
    size += JSON.stringify(sample).length + 1;
  }
  const thread = {
    name: 'GeckoMain',
    pid: 41,
    tid: 41,
    stringTable,
    frameTable: { schema: { location: 0 }, data: stringTable.map((_, id) => [id]) },
    stackTable: { schema: { prefix: 0, frame: 1 }, data: stacks },
    samples: { schema: { stack: 0, time: 1, responsiveness: 2 }, data: samples },
  };
  const meta = { version: 27, interval: 1, startTime: 0 };
  writeFileSync(path, JSON.stringify({ libs: [], meta, threads: [thread], processes: [] }));
}

module.exports = { name: 'Firefox', extension: '.json', generate };
