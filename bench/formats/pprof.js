// An uncompressed pprof profile with a count and a time for each sample.

const { writeFileSync } = require('node:fs');
const { seeded } = require('../../__test__/support/seeded.js');

const FUNCTIONS = 3000;

/** @type {(value: number) => number[]} */
const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);
/** @type {(tag: number, body: number[]) => number[]} */
const nested = (tag, body) => [(tag << 3) | 2, ...varint(body.length), ...body];
/** @type {(fields: Record<number, number>) => number[]} */
const numbers = (fields) => Object.entries(fields).flatMap(([tag, value]) => [Number(tag) << 3, ...varint(value)]);

/**
 * @param {string} path
 * @param {number} bytes
 */
function generate(path, bytes) {
  const { below } = seeded(1);
  const strings = ['', 'samples', 'count', 'cpu', 'nanoseconds'];
  const fields = [nested(1, numbers({ 1: 1, 2: 2 })), nested(1, numbers({ 1: 3, 2: 4 }))];
  for (let id = 1; id <= FUNCTIONS; id++) {
    const name = strings.push(`step${id}`, `/app/src/part${id % 97}.js`) - 2;
    fields.push(nested(4, [...numbers({ 1: id }), ...nested(4, numbers({ 1: id, 2: id }))]));
    fields.push(nested(5, numbers({ 1: id, 2: name, 4: name + 1, 5: id })));
  }
  const parts = [...fields, ...strings.map((text) => nested(6, [...Buffer.from(text)]))].map((it) => Buffer.from(it));
  for (let size = 0; size < bytes; ) {
    const ids = [];
    for (let depth = 10 + below(20), id = 0; depth > 0; depth--) {
      id = (id * 3 + 1 + Number(below(20) === 0)) % FUNCTIONS;
      ids.push(id + 1);
    }
    const sample = Buffer.from(
      nested(2, [...nested(1, ids.reverse().flatMap(varint)), ...nested(2, [1, ...varint(1e6)])]),
    );
    parts.push(sample);
    size += sample.length;
  }
  writeFileSync(path, Buffer.concat(parts));
}

module.exports = { name: 'pprof', extension: '.pb', generate };
