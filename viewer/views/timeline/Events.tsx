import type { Span } from '../../kernel/track';
import { toTicks } from '../../kernel/track';
import { linkTo } from '../../state/address';
import { hasLabel } from '../../state/labels';
import type { Report } from '../../state/report';
import { formatTicks, labelOf } from '../format';
import { fractionOf, kindOfTask, placeOn, spanOfTask } from './spans';

/** More would not be told apart. The longest tasks come first. */
const MOST_TASKS = 200;
/** In CSS pixels. Of marks closer together than this, the first is drawn. */
const MARK_SPACING = 4;

/** A bar for each long task, which links to its range. */
export function LongTasks({ report, axis }: { report: Report; axis: Span }) {
  const { header, thread, allThreads } = report;
  const tasks = header.longTasks
    .filter((task) => (thread.value ?? task.thread) === task.thread && hasLabel(task, report.label.value))
    .slice(0, MOST_TASKS);
  return (
    <div class="tasks">
      {tasks.toReversed().map((task) => {
        const range = spanOfTask(header, task);
        const label = `Long ${kindOfTask(header, task)}: ${formatTicks(header, range.to - range.from)} in ${labelOf(header, task.fn)}`;
        const href = linkTo(report, { range, thread: allThreads.length > 1 ? task.thread : null });
        return (
          <a key={`${task.thread} ${task.start}`} href={href} title={label} tabIndex={-1} style={placeOn(axis, range)}>
            {label}
          </a>
        );
      })}
    </div>
  );
}

/** A flag for each mark, which links to the range from it to the next. */
export function Marks({ report, axis, width }: { report: Report; axis: Span; width: number }) {
  const { header } = report;
  const marks = header.marks
    .map(({ name, time }) => ({ name, from: toTicks(header.scale, time) }))
    .filter(({ from }) => from >= axis.from && from <= axis.to)
    .sort((a, b) => a.from - b.from);
  let taken = -Infinity;
  return (
    <div class="marks">
      {marks.map(({ name, from }, index) => {
        const x = fractionOf(axis, from) * width;
        if (x < taken + MARK_SPACING) return null;
        taken = x;
        const range = { from, to: marks[index + 1]?.from ?? axis.to };
        const title = `${name} at ${formatTicks(header, from)}`;
        return (
          <a key={from} href={linkTo(report, { range })} title={title} style={placeOn(axis, range)}>
            {name}
          </a>
        );
      })}
    </div>
  );
}
