exports.open = () => ({ count: 1 });
exports.add = (cart) => void cart.count++;
