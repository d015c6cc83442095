const assert = require('node:assert');
const { describe, it } = require('node:test');
const { setTimeout } = require('node:timers/promises');
const { total } = require('./cart.js');

describe('cart', () => {
  it('totals a small order', () => assert.ok(total(10) > 0));
  it('totals a large order', () => assert.ok(total(20_000) > 0));
  it('waits for the payment', () => setTimeout(200));
});
