// Hands a recording to Rust to learn which samples are the recorder's own, and edits V8's object to match.

const { withAddon } = require('./optional-addon.js');

/** @import { RawProfile } from '../../index.js' */

const PROFILER = { functionName: '(profiler)', scriptId: '0', url: '', lineNumber: -1, columnNumber: -1 };

/**
 * V8 counts a tick from just before a profile began as a hit, but as no sample. Where there is no sample at all, such
 * hits would be read as a profile without a timeline.
 * @param {RawProfile} data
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
 * @param {RawProfile} data
 * @param {number[]} bounds Starts and ends by turns, ascending, on the profile's clock.
 * @returns {number | undefined} The id of that node, if there were any.
 */
function chargeToProfiler(data, bounds) {
  const { nodes } = data;
  const newId = nodes.reduce((highest, node) => Math.max(highest, node.id), 0) + 1;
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
 * Drops the samples before a time, and the nodes that only they reached.
 * @param {RawProfile} data
 * @param {number} startTime
 */
function cutStart(data, startTime) {
  const early = chargeToProfiler(data, [-Infinity, startTime]);
  data.nodes = data.nodes.filter(({ id }) => id !== early);
  data.nodes[0].children = data.nodes[0].children?.filter((id) => id !== early);
  let time = data.startTime;
  const times = data.timeDeltas.map((delta) => (time += delta)).filter((_, index) => data.samples[index] !== early);
  data.samples = data.samples.filter((id) => id !== early);
  data.timeDeltas = times.map((time, index) => time - (times[index - 1] ?? startTime));
  data.startTime = startTime;
  data.endTime = Math.max(data.endTime, startTime);
  forgetStrayHits(data);
}

module.exports = { PROFILER, chargeToProfiler, cutStart, forgetStrayHits };
