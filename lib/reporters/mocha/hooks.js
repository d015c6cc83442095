// The root hooks that record in the workers of `mocha --parallel`. Elsewhere this only starts to count steps.

const { send } = require('../mailbox.js');
const { startEarly } = require('./steps.js');
const { ORDERS, watchRunnables } = require('./watch.js');

/** @type {(() => void) | undefined} */
let stop;

startEarly();

exports.mochaHooks = {
  /** @this {import('mocha').Context} */
  beforeAll() {
    const orders = JSON.parse(process.env[ORDERS] ?? 'null');
    if (orders?.pid !== process.ppid) return;
    stop = watchRunnables(this.runnable(), orders, (part) => send(orders.mailbox, part));
  },
  afterAll() {
    stop?.();
  },
};
