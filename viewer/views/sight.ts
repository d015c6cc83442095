// In a small window the page scrolls. This keeps the part that the reader is using on screen, clear of the panel.
import { effect, type ReadonlySignal } from '@preact/signals';

/** The graph or table that was last pressed or focused. */
let inUse: Element | null = null;

/** How much of the window's foot the function's panel takes, in CSS pixels. */
const footHeight = () => Number.parseFloat(getComputedStyle(document.documentElement).scrollPaddingBottom) || 0;

/** Moves the page as little as it can. `scrollIntoView` would move the scrollers inside it too. */
function bring(element?: Element | null): void {
  if (!element || element.closest('.function-panel, dialog, .label-chip')) return;
  const { top, bottom } = element.getBoundingClientRect();
  const below = bottom - (innerHeight - footHeight());
  if (top < 0 !== below > 0) scrollBy(0, top < 0 ? Math.floor(Math.max(top, below)) : Math.ceil(Math.min(top, below)));
}

/** The later wins where not all fit. */
function bringFocus(): void {
  const focused = document.querySelector('main :focus-visible');
  bring(focused);
  bring(focused?.querySelector('tr[data-cursor]'));
}

function bringSelection(): void {
  const part = inUse?.isConnected ? inUse : document.querySelector('.flame');
  bring(part);
  bring(part?.querySelector('tr[data-cursor], .outline.pointed'));
  bringFocus();
}

export function keepInSight(selected: ReadonlySignal<number | null>): () => void {
  const ended = new AbortController();
  const listen = (type: string, listener: (event: Event) => void) =>
    addEventListener(type, listener, { capture: true, signal: ended.signal });
  let isPointing = false;
  let foot = 0;
  const use = ({ target }: Event) => {
    if (target instanceof Element && !target.closest('.function-panel')) inUse = target.closest('.flame, .tables');
  };
  const settle = () => {
    const hasRisen = footHeight() > foot;
    foot = footHeight();
    // What was clicked stays under the pointer, unless the panel has just taken its place.
    if (isPointing && !hasRisen) return;
    if (selected.peek() === null) bringFocus();
    else bringSelection();
  };
  const follow = () => requestAnimationFrame(settle);
  const onPress = (event: Event) => {
    use(event);
    isPointing = inUse !== null;
  };
  const onOther = () => {
    isPointing = false;
    follow();
  };
  listen('focusin', use);
  listen('pointerdown', onPress);
  listen('hashchange', onOther);
  // A phone's address bar changes the height as the reader scrolls.
  let width = innerWidth;
  listen('resize', () => {
    if (width !== innerWidth) onOther();
    width = innerWidth;
  });
  // Keys that the page has no use for may be scrolling it.
  listen('keydown', (event) => {
    isPointing = false;
    requestAnimationFrame(() =>
      event.defaultPrevented ? settle() : (event as KeyboardEvent).key === 'Tab' && bringFocus(),
    );
  });
  const stop = effect(() => {
    if (selected.value === null) foot = 0;
    else follow();
  });
  return () => {
    stop();
    ended.abort();
  };
}
