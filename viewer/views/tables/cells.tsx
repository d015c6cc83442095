// Pieces that the tables and the function's panel both show.
import { useMemo } from 'preact/hooks';
import type { Change, Header } from '../../payload/types';
import { deoptReasonOf, isNative } from '../../state/names';
import type { Report } from '../../state/report';
import { type Others, piecesOf, positionIn } from '../cut';
import { baseStart, formatShare, formatTicks, labelOf } from '../format';
import { functionSwatch } from '../palette';

/** With its share of `whole`, or else of busy time. */
export function Amount({ report, ticks, whole }: { report: Report; ticks: number; whole?: number }) {
  const busy = whole ?? report.totals.value.counted;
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

/** Loses its start, and never a digit of its position. */
function End({ text }: { text: string }) {
  return (
    <span class="end" style={roomFor(text)}>
      <bdi dir="ltr">{text}</bdi>
    </span>
  );
}

/** For the position and an ellipsis. */
function roomFor(text: string) {
  const { length } = positionIn(text);
  return { '--room': length ? `calc(${length}ch + 1em)` : '0px' };
}

/** A name that keeps what tells it from those that it is shown `among`, when it does not fit. */
export function Name({ text, among }: { text: string; among?: Others }) {
  const pieces = useMemo(() => piecesOf(text, among), [text, among]);
  if (pieces.length < 2 && !positionIn(text)) return <span title={text}>{text}</span>;
  return (
    <span class="long-name" title={text}>
      {pieces.map(({ kind, text }, at) =>
        kind === 'end' ? (
          <End key={at} text={text} />
        ) : (
          <span key={at} class={kind} style={{ '--length': text.length }}>
            {text}
          </span>
        ),
      )}
    </span>
  );
}

export function FunctionName({ header, id, among }: { header: Header; id: number; among?: Others }) {
  const label = labelOf(header, id);
  // Callbacks are named after calls, which often start alike.
  const callbacks = useMemo(() => (header.aliases[id] ? Object.values(header.aliases) : undefined), [id]);
  const deoptReason = deoptReasonOf(header, id);
  return (
    <>
      <i class="swatch" style={{ background: functionSwatch(header, id) }} />
      <Name text={label} among={among ?? callbacks} />
      {isNative(header, id) && <small class="native">native</small>}
      {deoptReason && <mark title={deoptReason}>deopt</mark>}
    </>
  );
}

/** The folders give way before the file's name does. */
export function Path({ text, title }: { text: string; title?: string }) {
  return (
    <span class="path" title={title} style={roomFor(text)}>
      <span>{text.slice(0, baseStart(text))}</span>
      <End text={text.slice(baseStart(text))} />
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
