const { readFileSync } = require('node:fs');
const { join, sep } = require('node:path');
const { json, native } = require('../addon.js');
const { reportOptions } = require('../arguments.js');

/** The payload is cut into blocks so that neither Node nor the browser ever holds it as one string. */
const BLOCK_BYTES = 3 << 20;

/** @param {string} text */
const escapeHtml = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/**
 * Returns the report's HTML in pieces to be written one after another.
 *
 * @param {string} title
 * @param {Buffer} payload The gzipped profile, as `viewer/payload/decode.ts` reads it.
 * @returns {(string | Buffer)[]}
 */
function renderPage(title, payload) {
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
  for (let start = 0; start < payload.length; start += BLOCK_BYTES) {
    const block = payload.toString('base64', start, start + BLOCK_BYTES);
    pieces.push(`<script type="application/gzip">${block}</script>\n`);
  }
  return pieces;
}

/**
 * @param {string} title
 * @param {{ handle: { reportPayload(options: string): Buffer }, origin: { root: string } }} parts
 * @param {import('../../index.js').ReportOptions} [options]
 */
function pageOf(title, { handle, origin }, options) {
  const { sources = true } = reportOptions(options);
  const encoded = json({ root: origin.root.replaceAll(sep, '/'), sources });
  return renderPage(
    title,
    native(() => handle.reportPayload(encoded)),
  );
}

module.exports = { pageOf };
