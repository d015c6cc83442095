const assert = require('node:assert/strict');
const { test } = require('node:test');
const { gzipSync } = require('node:zlib');
const { analyze } = require('..');

const TRACE = {
  frames: [
    { column: 3, line: 9, name: 'price', resourceId: 0 },
    { column: 1, line: 1, name: '', resourceId: 0 },
    { name: 'fetch' },
  ],
  resources: ['https://shop.example/app.js'],
  samples: [
    { timestamp: 50.5 },
    { stackId: 0, timestamp: 72.5 },
    { stackId: 2, timestamp: 60.5 },
    { stackId: 1, timestamp: 80.5 },
  ],
  stacks: [{ frameId: 0, parentId: 1 }, { frameId: 1 }, { frameId: 2, parentId: 0 }],
};

const rows = (input) =>
  analyze(input)
    .functions()
    .map((f) => [f.name, f.category, f.line, f.self, f.total]);

test('a sample lasts until the next, however the trace was saved', () => {
  const text = JSON.stringify(TRACE, null, 1).replaceAll('\n', ' \r\n');
  for (const input of [TRACE, `\ufeff${text}`, gzipSync(text)]) {
    assert.deepEqual(rows(input).sort(), [
      ['(anonymous)', 'app', 1, 10, 30],
      ['(idle)', 'idle', null, 10, 10],
      ['fetch', 'native', null, 12, 12],
      ['price', 'app', 9, 8, 20],
    ]);
  }
});

test('a page that ran no script is idle', () => {
  const trace = { frames: [], resources: [], samples: [{ timestamp: 1 }, { timestamp: 11 }], stacks: [] };
  assert.deepEqual(rows(trace), [['(idle)', 'idle', null, 20, 20]]);
});

test("markers tell the browser's work from idle time", () => {
  const samples = [
    { marker: 'gc', stackId: 1, timestamp: 0 },
    { marker: 'layout', timestamp: 4 },
  ];
  assert.deepEqual(rows({ ...TRACE, samples }).sort(), [
    ['(anonymous)', 'app', 1, 0, 4],
    ['(garbage collector)', 'gc', null, 4, 4],
    ['(layout)', 'native', null, 4, 4],
  ]);
});

test('damage and limits are errors', () => {
  for (const [change, message] of [
    [
      {
        stacks: [
          { frameId: 0, parentId: 1 },
          { frameId: 0, parentId: 0 },
        ],
      },
      /cycle/,
    ],
    [{ stacks: [{ frameId: 0, parentId: 5 }] }, /no stack 5/],
    [{ samples: [{ stackId: 3, timestamp: 0 }] }, /no stack 3/],
    [{ frames: [] }, /no frame/],
    [{ resources: [] }, /no resource 0/],
    [{ samples: [{ timestamp: 0 }, { timestamp: 1e308 }] }, /too large|not a number/],
  ]) {
    assert.throws(() => analyze({ ...TRACE, ...change }), { code: 'CPUPROF_MALFORMED', message });
  }
  for (const limits of [{ nodes: 2 }, { samples: 3 }]) {
    assert.throws(() => analyze(TRACE, { limits }), { code: 'CPUPROF_LIMIT' });
  }
});
