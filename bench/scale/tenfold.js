// Measures the summary of each workload, and of a file ten times its size, by turns and in fresh processes.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { analyze, analyzeFile } = require('../..');
const { median, peakBytes } = require('../workloads.js');
const { writePieces } = require('./big-files.js');

/** @import { RawProfile } from '../../index.js' */

const COPIES = Array.from({ length: 10 }, (_, copy) => copy);
const ROUNDS = 5;

/**
 * Ten copies of the tree under one root, with their samples in turn. Each copy has scripts of its own, so that none
 * merges with another.
 * @param {RawProfile} profile
 */
function* tenfold({ nodes: [root, ...nodes], samples = [], timeDeltas = [], startTime, endTime }) {
  const lastId = nodes.reduce((last, { id }) => Math.max(last, id), root.id);
  /** @type {(ids: number[], copy: number) => number[]} */
  const moved = (ids, copy) => ids.map((id) => (id === root.id ? id : id + copy * lastId));
  const children = COPIES.flatMap((copy) => moved(root.children ?? [], copy));
  yield `{"nodes":[${JSON.stringify({ ...root, children })}`;
  for (const copy of COPIES) {
    for (const node of nodes) {
      const callFrame = { ...node.callFrame, url: node.callFrame.url.replace(/\.js$/, `${copy}.js`) };
      const [id] = moved([node.id], copy);
      yield `,${JSON.stringify({ ...node, id, callFrame, children: node.children && moved(node.children, copy) })}`;
    }
  }
  yield `],"startTime":${startTime},"endTime":${startTime + COPIES.length * (endTime - startTime)},"samples":[`;
  for (const copy of COPIES) yield `${copy ? ',' : ''}${moved(samples, copy)}`;
  yield '],"timeDeltas":[';
  for (const copy of COPIES) yield `${copy ? ',' : ''}${timeDeltas}`;
  yield ']}';
}

/** @param {string} path */
function printCost(path) {
  // Loading the addon does not grow with the input, and would flatter the ratio.
  analyze('main 1').summary();
  const [before, start] = [process.memoryUsage.rss(), performance.now()];
  const { samples } = analyzeFile(path, { sourceMaps: false }).summary();
  console.log(JSON.stringify({ ms: performance.now() - start, MB: (peakBytes() - before) / 2 ** 20, samples }));
}

/** @param {{ name: string, path: string }[]} workloads */
function measureTenfold(workloads) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-scale-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true }));
  const larger = join(folder, 'tenfold.cpuprofile');
  /** @type {(path: string) => Record<string, number>} */
  const costOf = (path) => JSON.parse(String(execFileSync(process.execPath, [__filename, path])));
  for (const { name, path } of workloads) {
    writePieces(larger, tenfold(JSON.parse(fs.readFileSync(path, 'utf8'))));
    const rounds = Array.from({ length: ROUNDS }, () => [path, larger].map(costOf));
    const cells = ['samples', 'ms', 'MB'].map((unit) => {
      const [before, after] = [0, 1].map((side) => median(rounds.map((round) => round[side][unit])));
      return `${before.toFixed(0)} to ${after.toFixed(0)} ${unit} (${(after / before).toFixed(1)}×)`;
    });
    console.log(`${name}: ${cells.join(', ')}`);
    fs.rmSync(larger);
  }
}

if (require.main === module) printCost(process.argv[2]);

module.exports = { measureTenfold };
