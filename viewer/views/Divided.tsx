import { useSignal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { followPress } from './flame/input';

/** The upper part's share of the height, in percent. */
const USUAL = 56;
const LEAST = 15;
const MOST = 85;

/** Two parts, one above the other, with a divider that the reader can drag or move by keyboard. */
export function Divided({ above, below }: { above: ComponentChildren; below: ComponentChildren }) {
  const share = useSignal(USUAL);
  const moveTo = (wanted: number) => {
    share.value = Math.max(LEAST, Math.min(wanted, MOST));
  };

  function onPointerDown(event: PointerEvent) {
    const { parentElement, previousElementSibling, offsetHeight } = event.currentTarget as HTMLElement;
    const height = (parentElement as HTMLElement).clientHeight - offsetHeight;
    // A part at its least height has more than its share.
    const start = (100 * (previousElementSibling as Element).getBoundingClientRect().height) / height;
    followPress(
      event,
      (_, dy) => moveTo(start + (100 * dy) / height),
      () => {},
    );
  }

  function onKeyDown(event: KeyboardEvent) {
    const wanted = { ArrowUp: share.value - 5, ArrowDown: share.value + 5, Home: LEAST, End: MOST }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    moveTo(wanted);
  }

  return (
    <div
      class="divided"
      style={{
        gridTemplateRows: `minmax(var(--least-above), ${share.value}fr) auto minmax(var(--least-below), ${100 - share.value}fr)`,
      }}
    >
      {above}
      <hr
        tabIndex={0}
        aria-label="Height of the flame graph"
        aria-valuenow={Math.round(share.value)}
        aria-valuemin={LEAST}
        aria-valuemax={MOST}
        onPointerDown={onPointerDown}
        onKeyDown={onKeyDown}
        onDblClick={() => moveTo(USUAL)}
      />
      {below}
    </div>
  );
}
