// About 300 ms of mixed work. With the argument `slow`, `checksum` does its work twice.

const passes = process.argv[2] === 'slow' ? 2 : 1;

function makeOrders(count) {
  return Array.from({ length: count }, (_, id) => ({ id, item: `item-${(id * 7919) % 1009}`, price: (id * 31) % 997 }));
}

function roundTrip(orders) {
  return JSON.parse(JSON.stringify(orders));
}

function sortOrders(orders) {
  return orders.toSorted((a, b) => a.price - b.price || a.id - b.id);
}

function totalsByItem(orders) {
  const totals = new Map();
  for (const { item, price } of orders) totals.set(item, (totals.get(item) ?? 0) + price);
  return totals;
}

function render(orders) {
  return orders.map(({ id, item, price }) => `${id},${item.toUpperCase()},${price.toFixed(2)}`).join('\n');
}

function countWords(text) {
  return text.split(/[,\n]/).length;
}

function checksum(text) {
  let sum = 0;
  for (let pass = 0; pass < 2 * passes; pass++) {
    for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) % 1_000_003;
  }
  return sum;
}

let result = 0;
for (let batch = 0; batch < 20; batch++) {
  const orders = sortOrders(roundTrip(makeOrders(5000)));
  const text = render(orders);
  result += totalsByItem(orders).size + countWords(text) + checksum(text);
}
process.exitCode = Number.isFinite(result) ? 0 : 1;
