// Two comparisons that are hard on the matching of files and on the statistics. Usage: node bench/scale/compare.js

const { ProfileBuilder, compare } = require('../../index.js');
const { machine } = require('../workloads.js');

/** @type {Record<string, { count: number, frame: (index: number, side: string) => import('../../index.js').Frame }>} */
const SHAPES = {
  '100,000 files named index.js': {
    count: 100_000,
    frame: (index, side) => ({ name: 'f', file: `/${side}/p${index}/index.js`, line: 1 }),
  },
  '300,000 functions': {
    count: 300_000,
    frame: (index) => ({ name: `f${index}`, file: `/app/m${index % 300}.js`, line: index }),
  },
};

console.log(machine());
for (const [name, { count, frame }] of Object.entries(SHAPES)) {
  const [base, head] = ['base', 'head'].map((side) =>
    [1, 2].map((run) => {
      const builder = new ProfileBuilder();
      for (let index = 0; index < count; index++)
        builder.appendSample([frame(index, side)], 1 + ((index * run * side.charCodeAt(0)) % 17));
      return builder.build();
    }),
  );
  const start = performance.now();
  const comparison = compare(base, head);
  const compared = performance.now();
  const { length } = comparison.functions;
  const [judging, listing] = [compared - start, performance.now() - compared].map(Math.round);
  console.log(`${name}, two runs a side: ${judging} ms, and ${listing} ms more for the ${length} rows of functions`);
}
