import type { Span } from '../../kernel/track';
import { linkTo } from '../../state/address';
import { type Mark, marksOf } from '../../state/marks';
import type { Report } from '../../state/report';
import { formatTicks } from '../format';
import { placeOn } from './spans';

/** In CSS pixels. Marks closer together than this share a flag. */
const MARK_SPACING = 4;

const titleOf = ({ header }: Report, { name, at }: Mark) => `${name} at ${formatTicks(header, at)}`;

/** A flag for each mark, which links to the range from it to the next. A shared flag is its longest stretch's. */
export function Marks({ report, axis, width }: { report: Report; axis: Span; width: number }) {
  const marks = marksOf(report, axis);
  const spacing = (MARK_SPACING * (axis.to - axis.from)) / width;
  const flags: { name: string; range: Span; sharers: Mark[] }[] = [];
  for (const [index, mark] of marks.entries()) {
    const range = { from: mark.at, to: marks[index + 1]?.at ?? axis.to };
    const last = flags.at(-1);
    if (!last || mark.at - last.sharers[0].at >= spacing) flags.push({ name: mark.name, range, sharers: [mark] });
    else {
      last.sharers.push(mark);
      if (range.to - range.from >= last.range.to - last.range.from) Object.assign(last, { name: mark.name, range });
    }
  }
  return (
    <div class="marks">
      {flags.map(({ name, range, sharers }) => (
        <a
          key={range.from}
          href={linkTo(report, { range })}
          title={sharers.map((mark) => titleOf(report, mark)).join('\n')}
          style={placeOn(axis, range)}
        >
          {name}
        </a>
      ))}
    </div>
  );
}

/** Two menus that put an edge of the range on any mark, however close it is to another. */
export function MarkPicker({ report, axis }: { report: Report; axis: Span }) {
  const marks = marksOf(report, axis);
  const range = report.range.value ?? axis;
  const menu = (edge: keyof Span, label: string, end: string) => {
    const onChange = ({ currentTarget }: Event) => {
      const at = marks[Number((currentTarget as HTMLSelectElement).value)]?.at ?? axis[edge];
      const wanted = { ...range, [edge]: at };
      report.range.value = wanted.to - wanted.from < axis.to - axis.from ? wanted : null;
    };
    const isOnEdge = ({ at }: Mark) => at === range[edge];
    const index = edge === 'from' ? marks.findLastIndex(isOnEdge) : marks.findIndex(isOnEdge);
    const isBetween = index < 0 && range[edge] !== axis[edge];
    // Arrow keys choose each option that they pass, so none may cross the other edge.
    const crosses = ({ at }: Mark) => (edge === 'from' ? at >= range.to : at <= range.from);
    const whole = <option value={-1}>{end}</option>;
    return (
      <label>
        {label}
        <select aria-label={`${label} mark`} value={isBetween ? 'between' : index} onChange={onChange}>
          {isBetween && <option value="between">no mark</option>}
          {edge === 'from' && whole}
          {marks.map((mark, at) => (
            <option key={at} value={at} disabled={crosses(mark)}>
              {titleOf(report, mark)}
            </option>
          ))}
          {edge === 'to' && whole}
        </select>
      </label>
    );
  };
  return (
    <div class="mark-picker">
      {menu('from', 'From', 'the start')}
      {menu('to', 'To', 'the end')}
    </div>
  );
}
