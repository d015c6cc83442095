const { readFileSync } = require('node:fs');
const { join, sep } = require('node:path');
const { json, native } = require('../addon.js');
const { reportOptions } = require('../arguments.js');

/** @import * as api from '../../index.js' */

/** The payload is cut into blocks so that neither Node nor the browser ever holds it as one string. */
const BLOCK_BYTES = 3 << 20;

/** @param {string} text */
const escapeHtml = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/**
 * Returns the report's HTML in pieces to be written one after another.
 *
 * @param {string} title
 * @param {{ metric: string, payload: Buffer, base?: string }[]} payloads Gzipped, as `viewer/payload/decode.ts` reads them.
 * One with a `base` holds only what differs from that metric's.
 * @returns {(string | Buffer)[]}
 */
function renderPage(title, payloads) {
  /** @type {{ script: string, style: string, policy: string }} */
  const { script, style, policy } = JSON.parse(readFileSync(join(__dirname, '../../dist/viewer.json'), 'utf8'));
  const pieces = [
    `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>${style}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="module">${script}</script>
`,
  ];
  for (const { metric, payload, base } of payloads) {
    const named = payloads.length > 1 ? ` data-metric="${escapeHtml(metric)}"` : '';
    for (let start = 0; start < payload.length; start += BLOCK_BYTES) {
      const block = payload.toString('base64', start, start + BLOCK_BYTES);
      pieces.push(`<script type="application/gzip"${named}${base ? ` data-base="${base}"` : ''}>${block}</script>\n`);
    }
  }
  return pieces;
}

/**
 * @param {{ handle: { reportPayload(options: string): Buffer }, origin: { root: string } }} parts
 * @param {api.ReportOptions} [options]
 */
function payloadOf({ handle, origin }, options) {
  const { sources = true } = reportOptions(options);
  const encoded = json({ root: origin.root.replaceAll(sep, '/'), sources });
  return native(() => handle.reportPayload(encoded));
}

/**
 * @param {string} title
 * @param {Parameters<typeof payloadOf>[0]} parts
 * @param {api.ReportOptions} [options]
 */
const pageOf = (title, parts, options) => renderPage(title, [{ metric: '', payload: payloadOf(parts, options) }]);

/**
 * Whether a page can make the metric `cpu` from this profile.
 * @param {api.Profile} profile
 */
const givesCpu = (profile) =>
  profile.metric === 'time' && profile.metrics.includes('cpu') && profile.summary({ top: 0 }).cpu !== null;

/**
 * A page that switches between the metrics of one input. It opens on the first.
 * @param {api.Profile[]} profiles
 * @param {api.ReportOptions} [options]
 */
function pageOfMetrics(profiles, options) {
  const { partsOf } = require('../profile/profile.js');
  const timed = profiles.find(givesCpu);
  const whole = profiles.filter((it) => !timed || it.metric !== 'cpu');
  /** @type {Parameters<typeof renderPage>[1]} */
  const payloads = whole.map((it) => ({ metric: it.metric, payload: payloadOf(partsOf(it), options) }));
  if (timed) {
    const payload = native(() => partsOf(timed).handle.cpuPayload());
    payloads.splice(profiles[0].metric === 'cpu' ? 0 : whole.indexOf(timed) + 1, 0, {
      metric: 'cpu',
      payload,
      base: 'time',
    });
  }
  return renderPage(profiles[0].name, payloads);
}

module.exports = { givesCpu, pageOf, pageOfMetrics };
