import { PARTS } from '../kernel/clocks';
import type { Report } from '../state/report';
import { formatTicks, formatUnits } from './format';

const MEANINGS = {
  computing: 'On a core',
  blocked: 'In a call that waits, as for the disk or a child process',
  starved: 'Waiting for a core',
};

/** What the busy time was spent on; also the key to the timeline's shades. */
export function Split({ report }: { report: Report }) {
  const { header, allThreads, split, withoutStarved, isNarrowed } = report;
  const clocks = allThreads.flatMap((thread) => thread.clocks ?? []);
  const parts = PARTS.slice(0, clocks.length === 0 ? 0 : clocks.every((it) => it.tellsStarved) ? 3 : 2);
  const ticks = PARTS.map((part) => split.value[part]);
  if (parts.length === 2) ticks[1] += ticks[2];
  if (parts.length === 0 && !header.backgroundCpu) return null;
  return (
    <ul class="split" aria-label="Spent on">
      {parts.map((part, index) => (
        <li key={part} title={MEANINGS[part]}>
          <i class={`swatch ${part}`} />
          {part} <b>{formatTicks(header, ticks[index])}</b>
          {part === 'starved' && withoutStarved.value && ', left out below'}
        </li>
      ))}
      {!!header.backgroundCpu && (
        <li
          title="libuv's pool, addons, and V8's compilers and collectors, over the whole profile"
          style={{ visibility: isNarrowed.value ? 'hidden' : '' }}
        >
          background CPU <b>{formatUnits(header, header.backgroundCpu)}</b>
        </li>
      )}
    </ul>
  );
}
