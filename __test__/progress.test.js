const assert = require('node:assert/strict');
const { test } = require('node:test');
const { withProgress } = require('../lib/cli/terminal.js');

test('on a terminal, a long read shows one line that fits, and clears it', async (t) => {
  const { isTTY, columns } = process.stderr;
  t.after(() => Object.assign(process.stderr, { isTTY, columns }));
  Object.assign(process.stderr, { isTTY: true, columns: 40 });
  process.env.TERM = 'xterm';
  t.mock.method(globalThis, 'setInterval', () => undefined);
  const write = t.mock.method(process.stderr, 'write', () => true);

  await withProgress('reading a', async () => {});
  assert.equal(write.mock.callCount(), 0);
  await withProgress(`reading ${'a'.repeat(99)}`, async () => {
    const [redraw] = setInterval.mock.calls[1].arguments;
    redraw();
    redraw();
  });
  const written = write.mock.calls.map((call) => call.arguments[0]).join('');
  const [first, second, last] = written.split('\r\x1b[K');
  for (const line of [first, second]) assert.match(line, /^(?=.{39}$)cpuprof: reading a+\.\.\. \d+s$/);
  assert.equal(last, '');
});
