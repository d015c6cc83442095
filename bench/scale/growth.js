// Grows a profile tenfold along one dimension at a time, and times every query and export.

const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { analyze, compare, merge } = require('../..');
const { EXPORT_FORMATS } = require('../../lib/profile/export-formats.js');

/**
 * @import { ExportFormat, Profile } from '../../index.js'
 * @typedef {object} Shape
 * @property {number} nodes
 * @property {(node: number) => number} parentOf Node 0 is the root.
 * @property {(node: number) => number} functionOf
 * @property {number} samples They go round the nodes, from the last.
 * @property {number} [threads]
 */

/** Sorting and caches alone bring a ratio near this. A square would give 100. */
const SUSPECT_RATIO = 30;
const RUNS = 3;

/** @type {(fanOut: number) => Shape['parentOf']} */
const bushy = (fanOut) => (node) => Math.floor((node - 1) / fanOut);

/** @type {Record<string, [n: number, shapeAt: (n: number) => Shape]>} */
const DIMENSIONS = {
  nodes: [3000, (n) => ({ nodes: n, parentOf: bushy(8), functionOf: (node) => node % 101, samples: n })],
  samples: [10_000, (n) => ({ nodes: 300, parentOf: bushy(4), functionOf: (node) => node % 101, samples: n })],
  functions: [1500, (n) => ({ nodes: n, parentOf: bushy(8), functionOf: (node) => node, samples: n })],
  depth: [3000, (n) => ({ nodes: n, parentOf: bushy(1), functionOf: (node) => node % 7, samples: 20 })],
  siblings: [
    1500,
    (n) => ({ nodes: n, parentOf: (node) => Math.min(node - 1, 1), functionOf: (node) => node, samples: n }),
  ],
  threads: [100, (n) => ({ nodes: 30, parentOf: bushy(3), functionOf: (node) => node, samples: 60, threads: n })],
};

/**
 * @param {Shape} shape
 * @param {number} thread Each has functions of its own, so that the shared tree grows too.
 */
function threadText({ nodes: count, parentOf, functionOf, samples }, thread) {
  const nodes = Array.from({ length: count + 1 }, (_, node) => {
    const id = functionOf(node);
    const place = { url: `file:///app/t${thread}/m${id >> 3}.js`, lineNumber: id, columnNumber: 0, scriptId: '1' };
    const builtIn = node === 0 ? '(root)' : node === count ? '(idle)' : undefined;
    return {
      id: node + 1,
      callFrame: builtIn ? { functionName: builtIn, url: '' } : { functionName: `f${id}`, ...place },
      children: /** @type {number[]} */ ([]),
      positionTicks: [{ line: id + 2, ticks: 1 }],
    };
  });
  for (let node = 1; node <= count; node++) nodes[node === count ? 0 : parentOf(node)].children.push(node + 1);
  // Every tenth sample is idle, which ends a task.
  const ids = Array.from({ length: samples }, (_, index) =>
    index % 10 === 9 ? count + 1 : count - (index % (count - 1)),
  );
  const timeDeltas = ids.map((_, index) => 1000 + (index % 13));
  return Buffer.from(JSON.stringify({ nodes, startTime: 0, endTime: samples * 1013, samples: ids, timeDeltas }));
}

/**
 * @typedef {{ profile: Profile, texts: Buffer[], hottest: number, samples: number, duration: number, folder: string }} Subject
 * @type {Record<string, (subject: Subject) => unknown>}
 */
const QUERIES = {
  analyze: ({ texts }) => load(texts),
  summary: ({ profile }) => profile.summary(),
  functions: ({ profile }) => [profile.functions(), profile.files(), profile.packages(), profile.threads],
  topDown: ({ profile }) => profile.topDown({ minPercent: 1 }).toJSON(),
  bottomUp: ({ profile }) => profile.bottomUp({ minPercent: 1 }).toJSON(),
  callers: ({ profile, hottest }) => profile.callers(hottest, { minPercent: 1 }).toJSON(),
  callees: ({ profile, hottest }) => profile.callees(hottest, { minPercent: 1 }).toJSON(),
  forEachCall: ({ profile }) => profile.forEachCall(() => {}),
  flameChart: ({ profile }) => profile.flameChart(),
  'flameChart by weight': ({ profile }) => profile.flameChart({ order: 'weight' }),
  sample: ({ profile, samples }) => profile.sample(samples >> 1),
  lines: ({ profile, hottest }) => profile.lines(hottest),
  longTasks: ({ profile }) => profile.longTasks({ threshold: 1 }),
  slice: ({ profile, duration }) => profile.slice(duration / 4, duration / 2).summary(),
  filter: ({ profile }) => profile.filter({ focus: /f\d/, hide: 'f2', collapseRecursion: true }).summary(),
  merge: ({ profile }) => merge([profile, profile]).summary(),
  compare: ({ profile }) => compare([profile, profile], [profile, profile]).toText(),
  hotPaths: ({ profile }) => profile.hotPaths({ minPercent: 0 }),
  toText: ({ profile }) => profile.toText(),
  writeReport: ({ profile, folder }) => profile.writeReport(join(folder, 'report.html')),
};
for (const format of /** @type {ExportFormat[]} */ (EXPORT_FORMATS)) {
  const holdsOneThread = format === 'cpuprofile' || format === 'jsonxl';
  QUERIES[format] = ({ profile }) => (holdsOneThread ? profile.thread(0) : profile).export(format);
}

/** @param {Buffer[]} texts */
const load = (texts) => merge(texts.map((text) => analyze(text, { sourceMaps: false })));

/**
 * @param {Shape} shape
 * @param {string} folder
 * @returns {Subject}
 */
function subjectOf(shape, folder) {
  const texts = Array.from({ length: shape.threads ?? 1 }, (_, thread) => threadText(shape, thread));
  const profile = load(texts);
  const { functions, samples, duration } = profile.summary();
  const hottest = functions.filter((row) => row.category !== 'idle')[0].id;
  return { profile, texts, hottest, samples, duration, folder };
}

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

/** @param {string[]} names Of the dimensions; none for all. */
function measureGrowth(names) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-scale-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true }));
  for (const dimension of names.length > 0 ? names : Object.keys(DIMENSIONS)) {
    if (!(dimension in DIMENSIONS)) throw new Error(`Choose among: big, ${Object.keys(DIMENSIONS).join(', ')}`);
    const [n, shapeAt] = DIMENSIONS[dimension];
    const [small, large] = [n, 10 * n].map((size) => subjectOf(shapeAt(size), folder));
    console.log(`\n${dimension}: ${n} and ${10 * n}`);
    for (const [name, query] of Object.entries(QUERIES)) {
      // The large one goes first, and warms the code up for the small one.
      const [after, before] = [large, small].map((subject) => timeOf(query, subject));
      const figures = [`${before.toFixed(2)} ms`, `${after.toFixed(2)} ms`, `${(after / before).toFixed(1)}×`];
      const flag = after / before > SUSPECT_RATIO ? '  SUPER-LINEAR' : '';
      console.log(`  ${name.padEnd(20)}${figures.map((figure) => figure.padStart(12)).join('')}${flag}`);
    }
  }
}

module.exports = { measureGrowth };
