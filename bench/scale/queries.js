// Every query and export, as the growth benchmark asks it.

const { join } = require('node:path');
const { analyze, compare, merge } = require('../..');
const { EXPORT_FORMATS } = require('../../lib/profile/export-formats.js');

/** @import { ExportFormat, Profile } from '../../index.js' */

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
  // It holds bytes, and these profiles are of time.
  if (format === 'heapprofile') continue;
  const holdsOneThread = format === 'cpuprofile' || format === 'jsonxl';
  QUERIES[format] = ({ profile }) => (holdsOneThread ? profile.thread(0) : profile).export(format);
}

/** @param {Buffer[]} texts */
const load = (texts) => merge(texts.map((text) => analyze(text, { sourceMaps: false })));

/**
 * @param {Buffer[]} texts
 * @param {string} folder
 * @returns {Subject}
 */
function subjectOf(texts, folder) {
  const profile = load(texts);
  const { functions, samples, duration } = profile.summary();
  const hottest = functions.filter((row) => row.category !== 'idle')[0].id;
  return { profile, texts, hottest, samples, duration, folder };
}

module.exports = { QUERIES, subjectOf };
