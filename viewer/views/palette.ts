// Hue says whose code it is. Functions of one owner differ in shade, so that neighbours stand apart.
import { computed, signal } from '@preact/signals';
import type { Comparison, Header, LabelKey, Verdict } from '../payload/types';

/** OKLCH, in which equal lightness looks equal at every hue, so that labels read as well on every box. */
type Color = [lightness: number, chroma: number, hue: number];

const CATEGORIES = new Map<string, { label: string; hue: number; chroma: number }>([
  ['app', { label: 'Your code', hue: 70, chroma: 0.135 }],
  ['dependency', { label: 'Dependencies', hue: 255, chroma: 0.095 }],
  ['runtime', { label: 'Runtime', hue: 165, chroma: 0.06 }],
  ['native', { label: 'Native', hue: 122, chroma: 0.1 }],
  ['regexp', { label: 'RegExp', hue: 345, chroma: 0.11 }],
  ['wasm', { label: 'WebAssembly', hue: 312, chroma: 0.12 }],
  ['gc', { label: 'GC', hue: 22, chroma: 0.14 }],
  ['program', { label: 'Program', hue: 265, chroma: 0.015 }],
  ['idle', { label: 'Idle', hue: 265, chroma: 0.008 }],
]);
const PACKAGE_HUES = [240, 212, 255, 226, 288, 272];

const lookOf = (category: string) => CATEGORIES.get(category) ?? { label: category, hue: 0, chroma: 0 };

const darkScheme = matchMedia('(prefers-color-scheme: dark)');
const isDark = signal(darkScheme.matches);
darkScheme.addEventListener('change', () => {
  isDark.value = darkScheme.matches;
});

/** Canvas colours that are not a function's. */
export const ink = computed(() =>
  isDark.value
    ? { label: '#f4f6fa', faded: '#aeb6c4', grid: '#ffffff12' }
    : { label: '#161a23', faded: '#525b6c', grid: '#161a2312' },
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

/** Opaque sRGB, as one little-endian word of an ImageData. The constants are those that define Oklab. */
function toPixel([lightness, chroma, hue]: Color): number {
  const a = chroma * Math.cos((hue * Math.PI) / 180);
  const b = chroma * Math.sin((hue * Math.PI) / 180);
  const long = (lightness + 0.39634 * a + 0.2158 * b) ** 3;
  const medium = (lightness - 0.10556 * a - 0.06385 * b) ** 3;
  const short = (lightness - 0.08948 * a - 1.29149 * b) ** 3;
  const byte = (linear: number) => Math.round(255 * Math.max(0, Math.min(linear, 1)) ** (1 / 2.2));
  const red = byte(4.07674 * long - 3.30771 * medium + 0.23097 * short);
  const green = byte(-1.26844 * long + 2.60976 * medium - 0.34132 * short);
  const blue = byte(-0.0042 * long - 0.70342 * medium + 1.70761 * short);
  return (0xff << 24) | (blue << 16) | (green << 8) | red;
}

function boxColor(header: Header, id: number, dark: boolean): Color {
  const category = header.categories[header.functions.category[id]];
  const { chroma, hue } = lookOf(category);
  if (category === 'idle') return [dark ? 0.28 : 0.95, chroma, hue];
  // The file turns the hue a little and the function varies all three, so that one large package is not one colour.
  const { name, line, file } = header.functions;
  const [shade, tint] = ['', '~'].map((salt) => scatter(salt + name[id] + line[id]) - 0.5);
  const turn = (scatter(header.files[file[id]]?.split('/').at(-1) ?? '') - 0.5) * 16 + tint * 22;
  const lightness = dark ? 0.45 + shade * 0.15 : 0.82 + shade * 0.16;
  return [
    lightness,
    chroma * (dark ? 0.85 : 1) * (1 - shade * 0.6),
    hueOf(header, id) + (category === 'dependency' ? turn : turn / 2),
  ];
}

/** Red for slower and blue for faster, the stronger the nearer `strength` is to 1; grey for no clear change. */
function changeColor(verdict: Verdict, strength: number, dark: boolean): Color {
  if (verdict !== 'regression' && verdict !== 'improvement') return [dark ? 0.34 : 0.91, 0.008, 265];
  const lightness = dark ? 0.42 + strength * 0.1 : 0.85 - strength * 0.12;
  return [lightness, 0.07 + strength * 0.085, verdict === 'regression' ? 25 : 250];
}

export const changeSwatch = (verdict: Verdict): string => `oklch(${changeColor(verdict, 1, isDark.value).join(' ')})`;

/** Far paler than any change, for the callers that lead to one. */
const trailColor = (verdict: Verdict): Color => [isDark.value ? 0.35 : 0.92, 0.035, changeColor(verdict, 0, false)[2]];
export const trailPixel = (verdict: Verdict): number => toPixel(trailColor(verdict));
export const trailSwatch = (verdict: Verdict): string => `oklch(${trailColor(verdict).join(' ')})`;

function createChangeColors({ functions, changeOf }: Comparison, dark: boolean): (id: number) => Color {
  const largest = functions.reduce((most, { delta }) => Math.max(most, Math.abs(delta)), Number.MIN_VALUE);
  return (id) => {
    const change = functions[changeOf[id]];
    return changeColor(change?.verdict ?? 'unchanged', Math.sqrt(Math.abs(change?.delta ?? 0) / largest), dark);
  };
}

/** Looks up the colour of a function's boxes, working each out on first use. */
export function createBoxPixels(header: Header): (id: number) => number {
  const dark = isDark.value;
  const count = header.functions.name.length;
  const { hue, chroma } = lookOf('runtime');
  // The id after the last function's is the folded module loader.
  const ownerColor = (id: number): Color =>
    id < count ? boxColor(header, id, dark) : [dark ? 0.38 : 0.9, chroma / 2, hue];
  const colorOf = header.comparison ? createChangeColors(header.comparison, dark) : ownerColor;
  const pixels = new Int32Array(count + 1);
  return (id) => (pixels[id] ||= toPixel(colorOf(id)));
}

/** The same colour, mostly transparent. */
export const fade = (pixel: number): number => (pixel & 0xffffff) | 0x50000000;

const swatch = (hue: number, chroma: number) => `oklch(${isDark.value ? 0.66 : 0.73} ${chroma * 1.2} ${hue})`;

const LABEL_HUES = [300, 195, 40, 140, 350, 250, 95];
/** How many values of a label have a colour. The smaller ones share a grey. */
export const LABEL_COLORS = LABEL_HUES.length;

/** The samples without the label are fainter than any with it. */
export function labelSwatch({ values }: LabelKey, index: number): string {
  if (values[index] === null) return `oklch(${isDark.value ? 0.4 : 0.88} 0.01 265)`;
  return index in LABEL_HUES ? swatch(LABEL_HUES[index], 0.12) : swatch(265, 0.015);
}

export const categoryLabel = (category: string): string => lookOf(category).label;
export const categorySwatch = (category: string): string => swatch(lookOf(category).hue, lookOf(category).chroma);
export const functionSwatch = (header: Header, id: number): string =>
  swatch(hueOf(header, id), lookOf(header.categories[header.functions.category[id]]).chroma);
