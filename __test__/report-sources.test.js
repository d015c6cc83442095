const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { gunzipSync } = require('node:zlib');
const { analyze, compare } = require('..');
const { project } = require('./support/cli');
const { fromText } = require('./support/profiles');

/** The line numbers of `app.js` whose text is in the report. */
function embeddedLines(path) {
  const [, payload] = /"application\/gzip">([\w+/=]+)</.exec(fs.readFileSync(path, 'utf8'));
  const text = gunzipSync(Buffer.from(payload, 'base64')).toString();
  return Array.from(text.matchAll(/line (\d+) of the app/g), ([, line]) => Number(line));
}

test('a report embeds only the lines around the hot ones, and only from under the root', () => {
  const source = Array.from({ length: 100 }, (_, index) => `// line ${index + 1} of the app`).join('\r\n');
  const root = project({ 'app.js': source });
  const file = join(root, 'app.js');
  const raw = fromText(`caller@${file}:80:1 > hot@${file}:10:1\n`.repeat(4));
  raw.nodes.find(({ callFrame }) => callFrame.functionName === 'hot').positionTicks = [{ line: 30, ticks: 4 }];
  const [inside, outside] = [analyze(raw, { root }), analyze(raw, { root: project() })];
  const path = join(root, 'report.html');

  for (const writer of [inside, compare(inside, inside)]) {
    assert.deepEqual(embeddedLines(writer.writeReport(path)), [10, 11, 12, 26, 27, 28, 29, 30, 31, 32]);
    assert.deepEqual(embeddedLines(writer.writeReport(path, { sources: false })), []);
  }
  assert.deepEqual(embeddedLines(outside.writeReport(path)), []);
});
