// Hue says whose code it is. Functions of one owner differ in shade, so that neighbours stand apart.
import { computed, signal } from '@preact/signals';
import type { Header } from '../payload/types';

type Hsl = [hue: number, saturation: number, lightness: number];

const CATEGORIES = new Map<string, { label: string; hue: number; saturation: number }>([
  ['app', { label: 'Your code', hue: 36, saturation: 0.95 }],
  ['dependency', { label: 'Dependencies', hue: 212, saturation: 0.85 }],
  ['runtime', { label: 'Runtime', hue: 140, saturation: 0.36 }],
  ['native', { label: 'Native', hue: 78, saturation: 0.48 }],
  ['regexp', { label: 'RegExp', hue: 312, saturation: 0.58 }],
  ['wasm', { label: 'WebAssembly', hue: 280, saturation: 0.65 }],
  ['gc', { label: 'GC', hue: 356, saturation: 0.85 }],
  ['program', { label: 'Program', hue: 225, saturation: 0.1 }],
  ['idle', { label: 'Idle', hue: 225, saturation: 0.14 }],
]);
const PACKAGE_HUES = [212, 188, 236, 200, 254, 224];

const lookOf = (category: string) => CATEGORIES.get(category) ?? { label: category, hue: 0, saturation: 0 };

const darkScheme = matchMedia('(prefers-color-scheme: dark)');
const isDark = signal(darkScheme.matches);
darkScheme.addEventListener('change', () => {
  isDark.value = darkScheme.matches;
});

/** Canvas colours that are not a function's. */
export const ink = computed(() =>
  isDark.value
    ? { label: '#f4f6fa', faded: '#f4f6fa80', grid: '#ffffff12' }
    : { label: '#161a23', faded: '#161a2380', grid: '#161a2312' },
);

/** A steady number in 0..1 for a name, so that a function keeps its shade from one report to the next. */
function scatter(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return ((hash >>> 8) % 1021) / 1021;
}

function hueOf(header: Header, id: number): number {
  const category = header.categories[header.functions.category[id]];
  if (category !== 'dependency') return lookOf(category).hue;
  return PACKAGE_HUES[Math.floor(scatter(header.packages[header.functions.package[id]]) * PACKAGE_HUES.length)];
}

/** Opaque, as one little-endian word of an ImageData. */
function toPixel([hue, saturation, lightness]: Hsl): number {
  const channel = (offset: number) => {
    const sector = (offset + hue / 30) % 12;
    const ramp = Math.max(-1, Math.min(sector - 3, 9 - sector, 1));
    return Math.round(255 * (lightness - saturation * Math.min(lightness, 1 - lightness) * ramp));
  };
  return (0xff << 24) | (channel(4) << 16) | (channel(8) << 8) | channel(0);
}

function boxColor(header: Header, id: number, dark: boolean): Hsl {
  const category = header.categories[header.functions.category[id]];
  const { saturation } = lookOf(category);
  if (category === 'idle') return [lookOf(category).hue, saturation, dark ? 0.18 : 0.94];
  const shade = scatter(header.functions.name[id] + header.functions.line[id]) - 0.5;
  const hue = hueOf(header, id) + shade * 12;
  return dark ? [hue, saturation * 0.62, 0.35 + shade * 0.1] : [hue, saturation, 0.76 + shade * 0.12];
}

/** Looks up the colour of a function's boxes, working each out on first use. */
export function createBoxPixels(header: Header): (id: number) => number {
  const dark = isDark.value;
  const pixels = new Int32Array(header.functions.name.length);
  return (id) => (pixels[id] ||= toPixel(boxColor(header, id, dark)));
}

/** The same colour, mostly transparent. */
export const fade = (pixel: number): number => (pixel & 0xffffff) | 0x50000000;

const swatch = (hue: number, saturation: number) => `hsl(${hue} ${saturation * 90}% ${isDark.value ? 56 : 62}%)`;

export const categoryLabel = (category: string): string => lookOf(category).label;
export const categorySwatch = (category: string): string => swatch(lookOf(category).hue, lookOf(category).saturation);
export const functionSwatch = (header: Header, id: number): string =>
  swatch(hueOf(header, id), lookOf(header.categories[header.functions.category[id]]).saturation);
