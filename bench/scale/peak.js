// Prints the bytes by which loading a file of profiles and one query raise this process's peak of memory.

const fs = require('node:fs');
const { dirname } = require('node:path');
const { deserialize } = require('node:v8');
const { peakBytes } = require('../workloads.js');
const { QUERIES, subjectOf } = require('./queries.js');
const { DIMENSIONS, textsOf } = require('./shapes.js');

const [name, path] = process.argv.slice(2);
/** @param {Buffer[]} texts */
const ask = (texts) => QUERIES[name](subjectOf(texts, dirname(path)));

const texts = deserialize(fs.readFileSync(path));
// A tiny profile first, so that the code's own pages do not count.
ask(textsOf(DIMENSIONS.nodes[1](20)));
const before = process.memoryUsage.rss();
ask(texts);
console.log(peakBytes() - before);
