import { valueName } from '../state/labels';
import type { Report } from '../state/report';
import { labelSwatch } from './palette';
import { Name } from './tables/cells';

/** Says which label narrows the page, and clears it. */
export function LabelChip({ report: { label } }: { report: Report }) {
  if (!label.value) return null;
  const text = `${label.value.of.key}: ${valueName(label.value)}`;
  const clear = () => {
    // The button that has the focus is about to go.
    document.querySelector<HTMLElement>('.tables table')?.focus({ preventScroll: true });
    label.value = null;
  };
  return (
    <button type="button" class="label-chip" title={`Clear ${text}`} onClick={clear}>
      <i class="swatch" style={{ background: labelSwatch(label.value.of, label.value.index) }} />
      <Name text={text} />×
    </button>
  );
}
