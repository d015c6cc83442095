// Grows a profile tenfold along one dimension at a time, and measures the time and memory of every query and export.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { serialize } = require('node:v8');
const { merge } = require('../..');
const { QUERIES, subjectOf } = require('./queries.js');
const { DIMENSIONS, textsOf } = require('./shapes.js');

/** @import { Subject } from './queries.js' */

/** Sorting and caches alone bring a ratio near this. A square would give 100. */
const SUSPECT_RATIO = 30;
const RUNS = 3;

/**
 * The best of a few runs, each on a copy that has no sums yet.
 * @param {(subject: Subject) => unknown} query
 * @param {Subject} subject
 */
function timeOf(query, subject) {
  const times = Array.from({ length: RUNS }, () => {
    const profile = merge([subject.profile]);
    const start = performance.now();
    query({ ...subject, profile });
    return performance.now() - start;
  });
  return Math.min(...times);
}

/**
 * In megabytes, for loading the profile and asking once.
 * @param {string} name Of the query.
 * @param {Subject} subject
 */
function memoryOf(name, { texts, folder }) {
  const path = join(folder, 'texts');
  fs.writeFileSync(path, serialize(texts));
  return Number(execFileSync(process.execPath, [require.resolve('./peak.js'), name, path])) / 2 ** 20;
}

/**
 * @param {number[]} figures After, and before.
 * @param {string} unit
 */
function cellsOf([after, before], unit) {
  const cells = [`${before.toFixed(2)} ${unit}`, `${after.toFixed(2)} ${unit}`, `${(after / before).toFixed(1)}×`];
  return cells.map((cell) => cell.padStart(12)).join('') + (after / before > SUSPECT_RATIO ? ' SUPER-LINEAR' : '');
}

/** @param {string[]} names Of the dimensions; none for all. */
function measureGrowth(names) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-scale-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true }));
  for (const dimension of names.length > 0 ? names : Object.keys(DIMENSIONS)) {
    if (!(dimension in DIMENSIONS))
      throw new Error(`Choose among: big, tenfold, ${Object.keys(DIMENSIONS).join(', ')}`);
    const [n, shapeAt] = DIMENSIONS[dimension];
    const [small, large] = [n, 10 * n].map((size) => subjectOf(textsOf(shapeAt(size)), folder));
    console.log(`\n${dimension}: ${n} and ${10 * n}`);
    for (const [name, query] of Object.entries(QUERIES)) {
      // The large one goes first, and warms the code up for the small one.
      const times = [large, small].map((subject) => timeOf(query, subject));
      const peaks = [large, small].map((subject) => memoryOf(name, subject));
      console.log(`  ${name.padEnd(20)}${cellsOf(times, 'ms')}${cellsOf(peaks, 'MB')}`);
    }
  }
}

module.exports = { measureGrowth };
