import { useComputed } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import { timeThread } from '../../kernel/timings';
import type { Span } from '../../kernel/track';
import { threadNames } from '../../state/names';
import type { Report } from '../../state/report';
import { onSecondClick } from '../clicks';
import { formatTicks } from '../format';
import { Name } from '../tables/cells';
import { useScroller } from '../viewport';
import { Activity } from './Activity';
import { Brush } from './Brush';

/** Matches timeline.css. */
const LANE_HEIGHT = 20;
/** The half tells the reader that there are more. */
const MOST_LANES = 4.5;

export function LaneOrder({ report: { busiestFirst } }: { report: Report }) {
  const toggle = () => {
    busiestFirst.value = !busiestFirst.value;
  };
  return (
    <button type="button" aria-pressed={busiestFirst.value} onClick={toggle}>
      Busiest first
    </button>
  );
}

/** A lane for each thread. Only those in sight exist. */
export function Lanes({ report, axis, ready }: { report: Report; axis: Span; ready: boolean }) {
  const { header, allThreads, thread, labelled, range, busiestFirst } = report;
  const scroller = useScroller(() => allThreads.length * LANE_HEIGHT);
  const height = Math.min(allThreads.length, MOST_LANES) * LANE_HEIGHT;
  const first = Math.floor(scroller.offset() / LANE_HEIGHT);
  const names = threadNames(header);
  const isBusy = useComputed(() => Uint8Array.from(report.tree.fn, (_, node) => Number(report.isBusy(node))));
  const busy = useComputed(() =>
    labelled.value.map((lane) => timeThread(lane, isBusy.value, range.value ?? undefined)),
  );
  const order = useComputed(() =>
    [...allThreads.keys()].sort((a, b) => (busiestFirst.value ? busy.value[b] - busy.value[a] : 0)),
  );

  useLayoutEffect(() => scroller.scrollTo(0), [busiestFirst.value]);
  useLayoutEffect(() => {
    if (thread.value === null) return;
    const top = order.value.indexOf(thread.value) * LANE_HEIGHT;
    // A lane that is partly in sight may be under the pointer, so it stays.
    if (top <= scroller.offset() - LANE_HEIGHT || top >= scroller.offset() + height) scroller.scrollTo(top);
  }, [thread.value, busiestFirst.value, order.value.indexOf(thread.value ?? -1)]);

  // Tab and Shift + Tab need the lane on either side of those in sight, and come in at the two ends.
  const near = Array.from({ length: Math.ceil(MOST_LANES) + 2 }, (_, step) => first - 1 + step);
  const drawn = [...new Set([0, ...near, allThreads.length - 1])].filter((at) => at >= 0 && at < allThreads.length);
  const reveal = (at: number) =>
    scroller.scrollTo(Math.max((at + 1) * LANE_HEIGHT - height, Math.min(scroller.offset(), at * LANE_HEIGHT)));

  return (
    <div class="scroller lanes" style={{ height: `${height}px` }} ref={scroller.element} onScroll={scroller.onScroll}>
      <div style={{ height: `${scroller.spacerHeight()}px` }}>
        {drawn.map((at) => {
          const index = order.value[at];
          const toggle = () => {
            onSecondClick();
            thread.value = thread.value === index ? null : index;
          };
          const name = names[index];
          return (
            <div class="lane" key={index} style={{ top: `${at * LANE_HEIGHT}px` }}>
              <button
                type="button"
                title={name}
                aria-pressed={thread.value === index}
                onClick={toggle}
                onFocus={({ currentTarget }) => currentTarget.matches(':focus-visible') && reveal(at)}
              >
                <Name text={name} among={names} />
                <small>{ready && formatTicks(header, busy.value[index])}</small>
              </button>
              <Brush report={report} axis={axis} click={toggle}>
                {ready && <Activity report={report} threads={[labelled.value[index]]} axis={axis} />}
              </Brush>
            </div>
          );
        })}
      </div>
    </div>
  );
}
