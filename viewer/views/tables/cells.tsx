// Pieces that the tables and the function's panel both show.
import type { Change, Header } from '../../payload/types';
import { isNative } from '../../state/names';
import type { Report } from '../../state/report';
import { baseStart, formatShare, formatTicks, labelOf } from '../format';
import { functionSwatch } from '../palette';

/** With its share of `whole`, or else of busy time. */
export function Amount({ report, ticks, whole }: { report: Report; ticks: number; whole?: number }) {
  const busy = whole ?? report.totals.value.busy;
  return (
    <>
      <span class={ticks > 0 ? undefined : 'zero'}>{formatTicks(report.header, ticks)}</span>
      <small>{formatShare(ticks, busy)}</small>
      <i class="meter">
        <i style={{ width: `${busy > 0 ? (100 * ticks) / busy : 0}%` }} />
      </i>
    </>
  );
}

/** How many characters at the end of a long name stay when it is cut. */
const TAIL = 12;

/** A name that gives way in the middle, since names differ at both ends. */
export function Name({ text }: { text: string }) {
  if (text.length <= 2 * TAIL) return <span title={text}>{text}</span>;
  const tail = [...text.slice(-2 * TAIL)].slice(-TAIL).join('');
  return (
    <span class="long-name" title={text}>
      <span>{text.slice(0, -tail.length)}</span>
      <span>{tail}</span>
    </span>
  );
}

export function FunctionName({ header, id }: { header: Header; id: number }) {
  const label = labelOf(header, id);
  const deoptReason = header.functions.deoptReason[id];
  return (
    <>
      <i class="swatch" style={{ background: functionSwatch(header, id) }} />
      <Name text={label} />
      {isNative(header, id) && <small class="native">native</small>}
      {deoptReason && <mark title={deoptReason}>deopt</mark>}
    </>
  );
}

/** The folders give way before the file's name does. */
export function Path({ text, title }: { text: string; title?: string }) {
  return (
    <span class="path" title={title}>
      <span>{text.slice(0, baseStart(text))}</span>
      <span>
        <bdi dir="ltr">{text.slice(baseStart(text))}</bdi>
      </span>
    </span>
  );
}

/** The interval and its estimate, on an axis from `-reach` to `reach`. */
export function IntervalBar({ change, reach }: { change: Change; reach: number }) {
  const share = (value: number) => `${(50 * value) / (reach || 1)}%`;
  return (
    <i class="interval-bar" data-verdict={change.verdict}>
      <i style={{ left: share(change.low + reach), width: share(change.high - change.low) }} />
      <b style={{ left: share(change.delta + reach) }} />
    </i>
  );
}
