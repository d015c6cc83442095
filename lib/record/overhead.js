/** @import { RawProfile } from '../../index.js' */

/**
 * Points the samples taken during our own work at a top-level `(profiler)` node. No sample goes or moves in time.
 * @param {RawProfile} data
 * @param {number[]} spans Starts and ends by turns, ascending, on the profile's clock.
 */
function chargeToProfiler(data, spans) {
  const { nodes, samples, timeDeltas } = data;
  const id = nodes.reduce((highest, node) => Math.max(highest, node.id), 0) + 1;
  const kept = new Uint8Array(id);
  const moved = new Uint32Array(id);
  let hitCount = 0;
  let time = data.startTime;
  let passed = 0;
  for (let at = 0; at < samples.length; at++) {
    time += timeDeltas[at];
    while (spans[passed] <= time) passed++;
    // Samples can be slightly out of order.
    while (spans[passed - 1] > time) passed--;
    if (passed % 2 === 0) {
      kept[samples[at]] = 1;
    } else {
      moved[samples[at]]++;
      samples[at] = id;
      hitCount++;
    }
  }
  if (hitCount === 0) return;

  // V8 lists parents first, so going backwards meets every child before its parent.
  const emptied = new Uint8Array(id);
  for (let at = nodes.length - 1; at > 0; at--) {
    const node = nodes[at];
    let touched = moved[node.id] > 0;
    if (touched) node.hitCount = kept[node.id] ? Math.max(0, (node.hitCount ?? 0) - moved[node.id]) : 0;
    if (touched && node.hitCount === 0) delete node.positionTicks;
    if (node.children?.some((child) => emptied[child])) {
      node.children = node.children.filter((child) => !emptied[child]);
      touched = true;
    }
    if (touched && !kept[node.id] && !node.children?.length) emptied[node.id] = 1;
  }
  nodes[0].children = [...(nodes[0].children ?? []).filter((child) => !emptied[child]), id];
  data.nodes = nodes.filter((node) => !emptied[node.id]);
  data.nodes.push({
    id,
    callFrame: { functionName: '(profiler)', scriptId: '0', url: '', lineNumber: -1, columnNumber: -1 },
    hitCount,
  });
}

module.exports = { chargeToProfiler };
