import { useComputed } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import type { Order } from '../../state/flame';
import type { Report } from '../../state/report';
import { formatTicks } from '../format';
import { createBoxPixels } from '../palette';
import { FlameGraph } from './FlameGraph';
import { onFlameKey } from './input';
import { Overview } from './Overview';

const ORDERS: [Order, string][] = [
  ['time', 'Time order'],
  ['weight', 'Left-heavy'],
];

function Toolbar({ report: { flame, header } }: { report: Report }) {
  const { from, to } = flame.window.value;
  const whole = flame.track.value;
  return (
    <div class="toolbar">
      <div class="segments">
        {ORDERS.map(([order, label], index) => {
          const disabled = order === 'time' && !flame.hasTimeOrder.value;
          return (
            <button
              key={order}
              type="button"
              aria-pressed={flame.order.value === order}
              disabled={disabled}
              title={disabled ? 'Needs a single thread with a timeline' : undefined}
              onClick={() => {
                flame.wantedOrder.value = order;
              }}
            >
              {label} <kbd>{index + 1}</kbd>
            </button>
          );
        })}
      </div>
      <p class="hint">Double-click to focus · Ctrl + scroll or pinch to zoom · drag to pan</p>
      <output aria-label="Shown">
        {flame.isZoomed.value && `${formatTicks(header, to - from)} of `}
        {formatTicks(header, whole.to - whole.from)}
      </output>
      <button type="button" disabled={!flame.isZoomed.value} onClick={flame.reset}>
        Reset zoom <kbd>0</kbd>
      </button>
    </div>
  );
}

export function FlamePanel({ report }: { report: Report }) {
  const pixels = useComputed(() => createBoxPixels(report.header));
  const track = report.flame.track.value;

  useEffect(() => {
    const listener = (event: KeyboardEvent) => onFlameKey(report, event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, [report]);

  return (
    <section class="panel flame" aria-label="Flame graph">
      <Toolbar report={report} />
      {track.to > track.from ? (
        <>
          <Overview report={report} pixels={pixels} />
          <FlameGraph report={report} pixels={pixels} />
        </>
      ) : (
        <p class="empty">No busy samples to show.</p>
      )}
    </section>
  );
}
