import { useSignal } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import type { Report } from '../state/report';
import { Dialog } from './Dialog';
import { Divided } from './Divided';
import { Findings } from './Findings';
import { FlamePanel } from './flame/FlamePanel';
import { type Overlay, onKey } from './keys';
import { LabelChip } from './LabelChip';
import { MetricSwitch } from './MetricSwitch';
import { FunctionPanel } from './panel/FunctionPanel';
import { SaveButton } from './SaveButton';
import { keepInSight } from './sight';
import { heldWidth } from './steady';
import { Totals } from './Totals';
import { Tables } from './tables/Tables';
import { Timeline } from './timeline/Timeline';

export function App({ title, report }: { title: string; report: Report }) {
  const overlay = useSignal<Overlay>(null);
  const show = (wanted: Overlay) => () => {
    overlay.value = wanted;
  };
  /** The flame graph is painted first. The rest has its room kept, and fills it in the next frame. */
  const isPainted = useSignal(false);

  useLayoutEffect(() => {
    const afterPaint = () => {
      performance.mark('flame');
      isPainted.value = true;
    };
    requestAnimationFrame(() => setTimeout(afterPaint));
    const listener = (event: KeyboardEvent) => onKey(report, overlay, event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);

  const ready = isPainted.value;
  useLayoutEffect(() => (ready ? keepInSight(report.selected) : undefined), [ready]);
  return (
    <main aria-busy={!ready}>
      <Totals title={title} report={report} ready={ready}>
        <MetricSwitch report={report} />
        <div class="actions">
          <LabelChip report={report} />
          <SaveButton report={report} ready={ready} />
          <button type="button" aria-label="Show the keys" onClick={show('keys')}>
            ?
          </button>
        </div>
      </Totals>
      <ul class="findings" aria-label="Findings">
        {ready && <Findings report={report} showWarnings={show('warnings')} />}
      </ul>
      <div class={heldWidth.value ? 'workspace held' : 'workspace'}>
        <div class="views" style={{ width: heldWidth.value ? `${heldWidth.value}px` : '' }}>
          {report.axis && <Timeline report={report} axis={report.axis} ready={ready} />}
          <Divided above={<FlamePanel report={report} />} below={ready && <Tables report={report} />} />
        </div>
        {ready && <FunctionPanel report={report} />}
      </div>
      {overlay.value && <Dialog warnings={report.warnings.value} overlay={overlay} />}
    </main>
  );
}

export function Failure({ error }: { error: unknown }) {
  return (
    <div class="failure" role="alert">
      <h1>This report cannot be read</h1>
      <p>The file may have been cut short or changed. Write it again from the profile.</p>
      <code>{String(error)}</code>
    </div>
  );
}
