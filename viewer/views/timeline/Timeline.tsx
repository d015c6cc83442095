import { useRef } from 'preact/hooks';
import type { Span } from '../../kernel/track';
import type { Report } from '../../state/report';
import { Axis, TICK_SPACING } from '../Axis';
import { axisTicks, formatSpan } from '../format';
import { ThreadPicker } from '../ThreadPicker';
import { useSize } from '../viewport';
import { Activity } from './Activity';
import { Bands } from './Bands';
import { Brush, draft } from './Brush';
import { LaneOrder, Lanes } from './Lanes';
import { LongTasks } from './LongTasks';
import { MarkPicker, Marks } from './Marks';
import { MemoryLines } from './MemoryLines';
import { placeOn } from './spans';

/** In CSS pixels, with its shadow. */
const RANGE_LABEL_WIDTH = 190;

/** The part of the axis that a zoomed flame graph in time order shows. */
function ZoomedPart({ report: { flame }, axis }: { report: Report; axis: Span }) {
  const [graph] = flame.graphs.value;
  if (graph.kind !== 'time' || !graph.isZoomed.value) return null;
  return <div class="zoomed" style={placeOn(axis, graph.window.value)} />;
}

function RangeLabel({ report: { header, range }, clear }: { report: Report; clear: () => void }) {
  const shown = draft.value ?? range.value;
  if (!shown) return <small class="range">Drag to choose a range</small>;
  return (
    <button type="button" class="range" title="Clear the range" onClick={clear}>
      <output aria-label="Range">{formatSpan(header, shown)}</output> ✕
    </button>
  );
}

export function Timeline({ report, axis, ready }: { report: Report; axis: Span; ready: boolean }) {
  const { header, allThreads, threads, range } = report;
  const strip = useRef<HTMLDivElement>(null);
  const { width } = useSize(strip).value;
  const hasLanes = allThreads.length > 1;
  const clear = () => {
    range.value = null;
  };
  return (
    <section class={hasLanes ? 'panel timeline with-lanes' : 'panel timeline'} aria-label="Timeline">
      <div class="overall">
        {hasLanes && (
          <div class="lane-heads">
            <ThreadPicker report={report} />
            <LaneOrder report={report} />
          </div>
        )}
        <div class="strip" ref={strip}>
          <Axis ticks={axisTicks(header, axis, width / TICK_SPACING)} width={width} covered={RANGE_LABEL_WIDTH} />
          <RangeLabel report={report} clear={clear} />
          {header.marks.length > 0 && <Marks report={report} axis={axis} width={width} />}
          {header.longTasks.length > 0 && <LongTasks report={report} axis={axis} />}
          {!!header.labels?.length && (ready ? <Bands report={report} axis={axis} /> : <div class="bands" />)}
          <Brush report={report} axis={axis} click={clear}>
            {ready && <Activity report={report} threads={threads.value} axis={axis} />}
            <MemoryLines report={report} axis={axis} />
            <ZoomedPart report={report} axis={axis} />
          </Brush>
        </div>
      </div>
      {hasLanes && <Lanes report={report} axis={axis} ready={ready} />}
      {header.marks.length > 1 && <MarkPicker report={report} axis={axis} />}
    </section>
  );
}
