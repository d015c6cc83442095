import { useLayoutEffect } from 'preact/hooks';
import type { Span } from '../../kernel/track';
import type { Report } from '../../state/report';
import { threadLabel } from '../format';
import { useScroller } from '../viewport';
import { Activity } from './Activity';
import { Brush } from './Brush';

/** Matches timeline.css. */
const LANE_HEIGHT = 20;
/** The half tells the reader that there are more. */
const MOST_LANES = 4.5;

/** A lane for each thread. Only those in sight exist. */
export function Lanes({ report, axis, ready }: { report: Report; axis: Span; ready: boolean }) {
  const { allThreads, thread } = report;
  const scroller = useScroller(() => allThreads.length * LANE_HEIGHT);
  const height = Math.min(allThreads.length, MOST_LANES) * LANE_HEIGHT;
  const first = Math.floor(scroller.offset() / LANE_HEIGHT);

  useLayoutEffect(() => {
    if (thread.value === null) return;
    const top = thread.value * LANE_HEIGHT;
    scroller.scrollTo(Math.max(top + LANE_HEIGHT - height, Math.min(scroller.offset(), top)));
  }, [thread.value]);

  return (
    <div class="scroller lanes" style={{ height: `${height}px` }} ref={scroller.element} onScroll={scroller.onScroll}>
      <div style={{ height: `${scroller.spacerHeight()}px`, paddingTop: `${first * LANE_HEIGHT}px` }}>
        {allThreads.slice(first, first + Math.ceil(MOST_LANES) + 1).map((lane, i) => {
          const index = first + i;
          const toggle = () => {
            thread.value = thread.value === index ? null : index;
          };
          return (
            <div class="lane" key={index}>
              <button type="button" title={lane.name} aria-pressed={thread.value === index} onClick={toggle}>
                {threadLabel(lane.name, index)}
              </button>
              <Brush report={report} axis={axis} click={toggle}>
                {ready && <Activity report={report} threads={[report.labelled.value[index]]} axis={axis} />}
              </Brush>
            </div>
          );
        })}
      </div>
    </div>
  );
}
