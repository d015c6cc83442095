/** CSS pixels between the labels of an axis, at least. */
export const TICK_SPACING = 90;

interface Props {
  ticks: { at: number; label: string }[];
  width: number;
  caption?: string;
  /** CSS pixels at the right end that something else covers. */
  covered?: number;
}

export function Axis({ ticks, width, caption, covered = 0 }: Props) {
  return (
    <div class="axis" style={{ width: `${width}px` }}>
      {ticks.map(({ at, label }) => (
        <span key={label} style={{ left: `${100 * at}%` }}>
          {(1 - at) * width > TICK_SPACING / 2 + covered && label}
        </span>
      ))}
      {caption && <b>{caption}</b>}
    </div>
  );
}
