import type { Span } from '../../kernel/track';
import type { Header } from '../../payload/types';
import { linkTo } from '../../state/address';
import { hasLabel } from '../../state/labels';
import { threadNames } from '../../state/names';
import type { Report } from '../../state/report';
import { startOf } from '../cut';
import { formatTicks, labelOf } from '../format';
import { kindOfTask, placeOn, spanOfTask, wasOf } from './spans';

/** More would not be told apart. The longest tasks come first. */
const MOST_TASKS = 200;
/** A task that finds no free row is shown once its thread is chosen. */
const MOST_ROWS = 3;
/** Matches timeline.css. */
const ROW_HEIGHT = 17;

/** Gives each task the first row where it covers no other. */
function inRows(header: Header, tasks: Header['longTasks']) {
  const rows: Span[][] = Array.from({ length: MOST_ROWS }, () => []);
  return tasks.slice(0, MOST_TASKS).flatMap((task) => {
    const range = spanOfTask(header, task);
    const row = rows.findIndex((taken) => taken.every(({ from, to }) => to <= range.from || from >= range.to));
    rows[row]?.push(range);
    return row < 0 ? [] : { task, range, row };
  });
}

/** A bar for each long task, which links to its range. */
export function LongTasks({ report, axis }: { report: Report; axis: Span }) {
  const { header, thread, allThreads } = report;
  const tasks = header.longTasks.filter(
    (task) => (thread.value ?? task.thread) === task.thread && hasLabel(task, report.label.value),
  );
  // The height is that of all threads' tasks, so that choosing a lane does not move it.
  const rows = Math.max(...inRows(header, header.longTasks).map(({ row }) => row + 1));
  return (
    <div class="tasks" style={{ height: `${rows * ROW_HEIGHT}px` }}>
      {inRows(header, tasks)
        .reverse()
        .map(({ task, range, row }) => {
          const length = formatTicks(header, range.to - range.from);
          const what = `${kindOfTask(header, task)} in ${labelOf(header, task.fn)}`;
          const label = `${length} ${what} ${wasOf(task)}`.trim();
          const href = linkTo(report, { range, thread: allThreads.length > 1 ? task.thread : null });
          return (
            <a
              key={`${task.thread} ${task.start}`}
              href={href}
              title={allThreads.length > 1 ? `${label}\n${threadNames(header)[task.thread]}` : label}
              tabIndex={-1}
              style={{ ...placeOn(axis, range), top: `${row * ROW_HEIGHT}px` }}
            >
              <b>{length}</b> <span>{`${startOf(what)} ${wasOf(task)}`.trim()}</span>
            </a>
          );
        })}
    </div>
  );
}
