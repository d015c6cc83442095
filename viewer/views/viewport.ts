import { type Signal, signal, useSignal } from '@preact/signals';
import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';

/** Device pixels per CSS pixel. It changes with the browser's zoom, and between screens. */
export const density = signal(devicePixelRatio);

function watchDensity(): void {
  density.value = devicePixelRatio;
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', watchDensity, { once: true });
}
watchDensity();

export interface Size {
  width: number;
  height: number;
}

/** An element's inner size in CSS pixels, known before the first paint. */
export function useSize(element: RefObject<HTMLElement | null>): Signal<Size> {
  const size = useSignal({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current as HTMLElement;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = target;
      if (width !== size.peek().width || height !== size.peek().height) size.value = { width, height };
    };
    const observer = new ResizeObserver(measure);
    observer.observe(target);
    measure();
    return () => observer.disconnect();
  }, []);
  return size;
}

/** Browsers cap an element's height, so content taller than this scrolls faster than its scroll bar. */
const TALLEST = 8e6;

/**
 * A native scroll bar for content that is drawn on demand. `offset` is the first visible pixel of that content,
 * counted from the bottom if it `growsUp`. The bar follows `kept`, so a position can outlast its element.
 */
export function useScroller(heightIn: (room: number) => number, kept?: { value: number }, growsUp = false) {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const scroller = useMemo(() => {
    const position = kept ?? signal(0);
    const contentHeight = () => heightIn(size.value.height);
    const spacerHeight = () => Math.min(contentHeight(), TALLEST);
    const overflow = () => Math.max(0, contentHeight() - size.value.height);
    const speed = () => (contentHeight() > TALLEST ? overflow() / (TALLEST - size.value.height) : 1);
    const within = (top: number) => Math.max(0, Math.min(top, overflow()));
    const flip = (top: number) => (growsUp ? overflow() - top : top);
    const offset = () => within(position.value);
    const barTop = () => flip(offset()) / speed();
    const isAstray = (bar: HTMLElement) => Math.abs(bar.scrollTop - barTop()) >= 1;
    const scrollTo = (top: number) => {
      position.value = within(top);
    };
    const onScroll = () => {
      const bar = element.current;
      // A resize moves the bar too, before the new size is known.
      if (bar?.clientHeight === size.value.height && isAstray(bar)) scrollTo(flip(bar.scrollTop * speed()));
    };
    const moveBar = () => {
      if (element.current && isAstray(element.current)) element.current.scrollTop = barTop();
    };
    return { element, size, spacerHeight, offset, scrollTo, onScroll, barTop, moveBar };
  }, []);
  useLayoutEffect(scroller.moveBar, [scroller.barTop(), size.value.height]);
  return scroller;
}

/** Gives a canvas one pixel for each device pixel, and clears it. */
export function prepareCanvas(canvas: HTMLCanvasElement, size: Size): CanvasRenderingContext2D {
  const width = Math.floor(size.width * density.value);
  const height = Math.floor(size.height * density.value);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  Object.assign(canvas.style, { width: `${width / density.value}px`, height: `${height / density.value}px` });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.clearRect(0, 0, width, height);
  return context;
}
