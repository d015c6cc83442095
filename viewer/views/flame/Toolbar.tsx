import { VIEWS } from '../../state/flame';
import type { Report } from '../../state/report';
import { ChangeKey } from '../Compared';
import { formatCount, formatShare, formatTicks, plural } from '../format';

const LABELS = { time: 'Time order', weight: 'Left-heavy', calls: 'Callers & callees' };

function Views({ report: { flame, hasStacks } }: { report: Report }) {
  if (!hasStacks) return <small>Steps have no call stacks</small>;
  return (
    <div class="segments">
      {VIEWS.map((view, index) => {
        const disabled = view === 'time' && !flame.hasTimeOrder.value;
        return (
          <button
            key={view}
            type="button"
            aria-pressed={flame.view.value === view}
            disabled={disabled}
            title={disabled ? 'Needs a single thread with a timeline' : undefined}
            onClick={() => {
              flame.wantedView.value = view;
            }}
          >
            {LABELS[view]} <kbd>{index + 1}</kbd>
          </button>
        );
      })}
    </div>
  );
}

function Hint({ report: { header, matched, totals, flame } }: { report: Report }) {
  if (matched.value) {
    const { count, total, self } = matched.value;
    const amount = (ticks: number) => `${formatTicks(header, ticks)} (${formatShare(ticks, totals.value.counted)})`;
    return (
      <output class="found" aria-label="Matches">
        {count === 0 ? 'No match' : `${plural(count, 'function')}: total ${amount(total)}, self ${amount(self)}`}
      </output>
    );
  }
  if (header.comparison) return <ChangeKey header={header} />;
  const advice = flame.view.value === 'calls' ? 'Click a box to centre on it' : 'Double-click to focus';
  return <span class="advice">{advice} · Ctrl + scroll to zoom</span>;
}

function Stop({ report: { flame } }: { report: Report }) {
  const stop = flame.stop.value;
  return (
    stop && <output aria-label="Matching stack">{`Stack ${formatCount(stop.at)} of ${formatCount(stop.of)}`}</output>
  );
}

/** A component of its own, so that nothing else in the bar is rendered again for each frame of a zoom. */
function Zoom({ report: { flame, header } }: { report: Report }) {
  const graphs = flame.graphs.value;
  const zoomed = graphs.find(({ isZoomed }) => isZoomed.value);
  const { extent, window } = zoomed ?? graphs[0];
  const reset = () => {
    for (const graph of graphs) graph.reset();
  };
  return (
    <>
      <output aria-label="Shown">
        {zoomed && `${formatTicks(header, window.value.to - window.value.from)} of `}
        {formatTicks(header, Math.max(0, extent.to - extent.from))}
        {header.comparison && ' per run of the head'}
      </output>
      {zoomed && (
        <button type="button" onClick={reset}>
          Reset zoom <kbd>0</kbd>
        </button>
      )}
    </>
  );
}

export function Toolbar({ report }: { report: Report }) {
  const { flame, search } = report;
  return (
    <div class="flame-bar">
      <Views report={report} />
      <input
        id="search"
        type="search"
        aria-label="Search"
        placeholder="Search names and files  /"
        autocomplete="off"
        spellcheck={false}
        value={search.value}
        onInput={({ currentTarget }) => {
          search.value = currentTarget.value;
        }}
      />
      <Stop report={report} />
      <div class="flame-hint">
        <Hint report={report} />
      </div>
      <Zoom report={report} />
      {flame.canFold && (
        <label title="Draws the frames of Node's module loader as one">
          <input
            type="checkbox"
            checked={flame.folds.value}
            onChange={({ currentTarget }) => {
              flame.setFolds(currentTarget.checked);
            }}
          />
          Fold loader
        </label>
      )}
    </div>
  );
}
