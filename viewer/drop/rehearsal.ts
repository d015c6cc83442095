// A browser optimises only the WebAssembly that has run for a while, and never a loop that is still running. So the engine
// reads a made-up profile while the reader looks for theirs.
import type { Entry } from './messages';

const STACKS = 4000;
const DEPTH = 25;
const FUNCTIONS = 500;

/** As V8 writes a long recording: deep stacks, in which most nodes only call the next. */
export function madeUpProfile(): Entry {
  const frameOf = (name: string) =>
    `"callFrame":{"functionName":"${name}","scriptId":"1","url":"file:///made/up.js","lineNumber":1,"columnNumber":1}`;
  const frames = Array.from({ length: FUNCTIONS }, (_, at) => frameOf(`f${at}`));
  const tops = Array.from({ length: STACKS }, (_, stack) => 2 + stack * DEPTH);
  const nodes = [`{"id":1,${frameOf('(root)')},"hitCount":0,"children":[${tops}]}`];
  for (const [stack, top] of tops.entries()) {
    for (let level = 0; level < DEPTH; level++) {
      const frame = frames[(level === 1 ? Math.floor(stack / FUNCTIONS) : stack + level) % FUNCTIONS];
      const rest = level + 1 < DEPTH ? `0,"children":[${top + level + 1}]` : '1,"positionTicks":[{"line":2,"ticks":1}]';
      nodes.push(`{"id":${top + level},${frame},"hitCount":${rest}}`);
    }
  }
  const samples = tops.flatMap((top) => Array(10).fill(top + DEPTH - 1));
  const times = `"startTime":0,"endTime":${samples.length * 1000}`;
  const text = `{"nodes":[${nodes}],${times},"samples":[${samples}],"timeDeltas":[${samples.map(() => 999)}]}`;
  return { path: 'made-up.cpuprofile', file: new Blob([text]) };
}
