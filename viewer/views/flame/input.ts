import type { Span } from '../../kernel/track';
import type { Graph } from '../../state/graph';
import { CLICK_SLACK } from '../clicks';

const GLIDE_MS = 180;

/** Zooms on Ctrl or a pinch and pans sideways; a plain turn of the wheel is left to scroll. */
export function onFlameWheel(graph: Graph, event: WheelEvent, canvas: HTMLElement): void {
  const { left, width } = canvas.getBoundingClientRect();
  const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
  if (event.ctrlKey || event.metaKey) {
    // A pinch sends many small deltas and a wheel a few large ones.
    graph.zoom(2 ** (Math.max(-40, Math.min(event.deltaY, 40)) / 60), (event.clientX - left) / width);
  } else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
    graph.pan(sideways / width);
  } else {
    return;
  }
  event.preventDefault();
}

/** Makes the listener for a canvas's touches, with which two fingers zoom about the point between them. */
export function followPinch(graph: () => Graph): (event: TouchEvent) => void {
  let lastSpread = 0;
  return ({ type, targetTouches: [first, second], currentTarget }) => {
    const spread = second ? Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY) : 0;
    if (type === 'touchmove' && spread > 0 && lastSpread > 0) {
      const { left, width } = (currentTarget as HTMLElement).getBoundingClientRect();
      graph().zoom(lastSpread / spread, ((first.clientX + second.clientX) / 2 - left) / width);
    }
    lastSpread = spread;
  };
}

/** Follows a press. `move` gets the distance from the press; `click` runs if there was none, else `drop`. */
export function followPress(
  press: PointerEvent,
  move: (dx: number, dy: number) => void,
  click: (event: MouseEvent) => void,
  drop?: () => void,
): void {
  if (press.button !== 0 || !press.isPrimary) return;
  const target = press.currentTarget as HTMLElement;
  const released = new AbortController();
  const options = { signal: released.signal };
  let moved = false;
  const onMove = ({ clientX, clientY }: PointerEvent) => {
    const dx = clientX - press.clientX;
    const dy = clientY - press.clientY;
    moved ||= Math.hypot(dx, dy) > CLICK_SLACK;
    if (moved) move(dx, dy);
  };
  target.setPointerCapture(press.pointerId);
  target.addEventListener('pointermove', onMove, options);
  target.addEventListener('pointerup', () => moved && drop?.(), options);
  target.onclick = (event) => moved || click(event);
  // A second finger makes it a pinch.
  target.addEventListener('pointerdown', () => released.abort(), options);
  target.addEventListener('lostpointercapture', () => released.abort(), options);
}

/** Eases the window to `goal`, giving way if anything else moves it meanwhile. */
export function glide(graph: Graph, goal: Span): void {
  const duration = matchMedia('(prefers-reduced-motion: reduce)').matches ? 0 : GLIDE_MS;
  const start = graph.window.value;
  const startedAt = performance.now();
  let last = start;
  const step = () => {
    if (graph.window.value !== last) return;
    const elapsed = performance.now() - startedAt;
    const rest = elapsed < duration ? (1 - elapsed / duration) ** 3 : 0;
    graph.show({ from: goal.from + (start.from - goal.from) * rest, to: goal.to + (start.to - goal.to) * rest });
    last = graph.window.value;
    if (rest > 0) requestAnimationFrame(step);
  };
  step();
}
