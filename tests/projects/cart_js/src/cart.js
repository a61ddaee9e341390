function total(prices) {
  let sum = 0;
  for (const price of prices) sum += price;
  return sum;
}

function openShop() {
  return { hours: [9, 17] };
}

function countDown(from) {
  let steps = 0;
  while (from !== 0) {
    from -= 1;
    steps++;
  }
  return steps;
}

module.exports = { total, openShop, countDown };
