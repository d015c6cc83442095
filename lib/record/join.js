/** @import { RawProfile } from '../../index.js' */

/**
 * One raw profile from two of the same thread, the second of which began before the first ended.
 * @param {RawProfile} first
 * @param {RawProfile} second
 * @returns {RawProfile}
 */
function joinRecordings(first, second) {
  const shift = first.nodes.reduce((highest, { id }) => Math.max(highest, id), 0);
  const [firstRoot, ...firstNodes] = first.nodes;
  const [secondRoot, ...secondNodes] = second.nodes.map((node) => ({
    ...node,
    id: node.id + shift,
    children: node.children?.map((id) => id + shift),
  }));
  const root = { ...firstRoot, children: [...(firstRoot.children ?? []), ...(secondRoot.children ?? [])] };

  const samples = [...first.samples];
  const timeDeltas = [...first.timeDeltas];
  const seam = timeDeltas.reduce((time, delta) => time + delta, first.startTime);
  let [time, previous] = [second.startTime, seam];
  for (const [index, id] of second.samples.entries()) {
    time += second.timeDeltas[index];
    if (time <= seam) continue;
    samples.push(id + shift === secondRoot.id ? root.id : id + shift);
    timeDeltas.push(time - previous);
    previous = time;
  }
  return { ...first, nodes: [root, ...firstNodes, ...secondNodes], endTime: second.endTime, samples, timeDeltas };
}

module.exports = { joinRecordings };
