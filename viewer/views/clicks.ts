// The first click of a double-click may move what is under the pointer, so it decides what the second does.
let second: (() => void) | null = null;

/** Call it during a click. If a second follows, that runs `action` and reaches no element. */
export function onSecondClick(action = () => {}): void {
  second = action;
}

addEventListener('mousedown', (event) => event.detail === 2 && second && event.preventDefault(), true);
addEventListener(
  'click',
  (event) => {
    const action = second;
    // Any link may put another in its place.
    second = (event.target as Element).closest('a') ? () => {} : null;
    if (event.detail !== 2 || !action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  },
  true,
);

/** The usual longest gap between the clicks of a double-click. */
const DOUBLE_CLICK_MS = 500;

/** How far a pressed pointer may slip, in CSS pixels, and still make a click. */
export const CLICK_SLACK = 3;

/** Runs `single` once a click can no longer become a double-click: time is up, the pointer has left, or a key is pressed. */
export function onClicks(first: MouseEvent, single: () => void, double: () => void): void {
  const waiting = new AbortController();
  const options = { signal: waiting.signal, capture: true };
  const end = (action?: () => void) => {
    clearTimeout(timer);
    waiting.abort();
    action?.();
  };
  const timer = setTimeout(() => end(single), DOUBLE_CLICK_MS);
  const hasLeft = ({ clientX, clientY }: MouseEvent) =>
    Math.hypot(clientX - first.clientX, clientY - first.clientY) > 2 * CLICK_SLACK;
  addEventListener('pointermove', (event) => hasLeft(event) && end(single), options);
  addEventListener('pointerdown', (event) => end(hasLeft(event) ? single : undefined), options);
  addEventListener('keydown', () => end(single), options);
  onSecondClick(double);
}
