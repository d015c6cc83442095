// Hands a recording to Rust to learn which samples do not stand for the program's time, and edits V8's object to match.

const { withAddon } = require('./optional-addon.js');

/** @import { SampledProfile } from '../../index.js' */

const PROFILER = { functionName: '(profiler)', scriptId: '0', url: '', lineNumber: -1, columnNumber: -1 };

/** @param {SampledProfile} data */
const highestId = ({ nodes }) => nodes.reduce((highest, node) => Math.max(highest, node.id), 0);

/**
 * V8 counts a tick from just before a profile began as a hit, but as no sample. Where there is no sample at all, such
 * hits would be read as a profile without a timeline.
 * @param {SampledProfile} data
 */
function forgetStrayHits({ nodes, samples }) {
  if (samples.length > 0) return;
  for (const node of nodes) {
    node.hitCount = 0;
    delete node.positionTicks;
  }
}

/**
 * Points the samples taken during our own work at a top-level `(profiler)` node.
 * @param {SampledProfile} data
 * @param {number[]} bounds Starts and ends by turns, ascending, on the profile's clock.
 * @returns {number | undefined} The id of that node, if there were any.
 */
function chargeToProfiler(data, bounds) {
  const { nodes } = data;
  const newId = highestId(data) + 1;
  const indexOf = new Uint32Array(newId);
  for (const [index, { id }] of nodes.entries()) indexOf[id] = index;
  const [parents, hitCounts] = [new Uint32Array(nodes.length), new Uint32Array(nodes.length)];
  for (const [index, { children = [], hitCount = 0 }] of nodes.entries()) {
    hitCounts[index] = hitCount;
    for (const child of children) parents[indexOf[child]] = index;
  }
  const samples = new Uint32Array(data.samples).map((id) => indexOf[id]);
  const sinceStart = new Float64Array(bounds).map((time) => time - data.startTime);
  const charged = withAddon((addon) =>
    addon.chargeOwnWork(parents, hitCounts, samples, new Float64Array(data.timeDeltas), sinceStart),
  );
  if (!charged?.samples.length) return undefined;

  const isKept = (/** @type {number} */ id) => charged.hitCounts[indexOf[id]] >= 0;
  for (const [index, hitCount] of charged.hitCounts.entries()) {
    const [node, parent] = [nodes[index], nodes[parents[index]]];
    if (hitCount === hitCounts[index]) continue;
    if (hitCount < 0) parent.children = parent.children?.filter(isKept);
    if (hitCount === 0) delete node.positionTicks;
    node.hitCount = hitCount;
  }
  for (const index of charged.samples) data.samples[index] = newId;
  nodes[0].children = [...(nodes[0].children ?? []), newId];
  data.nodes = nodes.filter(({ id }) => isKept(id));
  data.nodes.push({ id: newId, callFrame: { ...PROFILER }, hitCount: charged.samples.length });
  return newId;
}

/**
 * Those that stay keep their times.
 * @param {SampledProfile} data
 * @param {(index: number) => boolean} isKept
 * @param {number} startTime The new one.
 */
function keepSamples(data, isKept, startTime) {
  let time = data.startTime;
  const times = data.timeDeltas.map((delta) => (time += delta)).filter((_, index) => isKept(index));
  data.samples = data.samples.filter((_, index) => isKept(index));
  data.timeDeltas = times.map((time, index) => time - (times[index - 1] ?? startTime));
  data.startTime = startTime;
  forgetStrayHits(data);
}

/**
 * Drops the samples before a time, and the nodes that only they reached.
 * @param {SampledProfile} data
 * @param {number} startTime
 */
function cutStart(data, startTime) {
  const early = chargeToProfiler(data, [-Infinity, startTime]);
  data.nodes = data.nodes.filter(({ id }) => id !== early);
  data.nodes[0].children = data.nodes[0].children?.filter((id) => id !== early);
  data.endTime = Math.max(data.endTime, startTime);
  keepSamples(data, (index) => data.samples[index] !== early, startTime);
}

/**
 * Where ticks are far apart, a few deoptimisations would outweigh the real work. At Node's own interval, or a shorter one,
 * the samples stay as `node --cpu-prof` has them. So do those that `chargeToProfiler` has taken.
 * @param {SampledProfile} data
 * @param {number} interval In milliseconds.
 */
function dropDeoptSamples(data, interval) {
  if (interval <= 1) return;
  const hitCounts = new Uint32Array(highestId(data) + 1);
  for (const { id, hitCount = 0 } of data.nodes) hitCounts[id] = hitCount;
  const [samples, timeDeltas] = [new Uint32Array(data.samples), new Float64Array(data.timeDeltas)];
  const found = new Set(withAddon((addon) => addon.findDeoptSamples(hitCounts, samples, timeDeltas, interval * 1000)));
  if (found.size > 0) keepSamples(data, (index) => !found.has(index), data.startTime);
}

module.exports = { PROFILER, chargeToProfiler, cutStart, dropDeoptSamples, forgetStrayHits };
