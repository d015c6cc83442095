function priceOf(item) {
  let price = item;
  for (let step = 0; step < 2000; step++) price = (price * 31 + step) % 997;
  return price;
}

function total(count) {
  let sum = 0;
  for (let item = 0; item < count; item++) sum += priceOf(item);
  return sum;
}

module.exports = { total };
