// Bundles the page's script and style into dist/viewer.json, which lib/output/html-report.js inlines.
import { mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { allow, TARGETS } from './browsers.js';

/** @param {string} entry */
async function bundle(entry) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(entry, import.meta.url))],
    bundle: true,
    minify: true,
    write: false,
    target: TARGETS,
  });
  return outputFiles[0].text;
}

const [script, style] = await Promise.all([bundle('main.tsx'), bundle('views/page.css')]);
const policy = `default-src 'none'; script-src ${allow(script)}; style-src ${allow(style)}; base-uri 'none'; form-action 'none'`;

const dist = new URL('../dist/', import.meta.url);
mkdirSync(dist, { recursive: true });
writeFileSync(new URL('viewer.json', dist), JSON.stringify({ script, style, policy }));
