const queue = [];
exports.size = () => queue.length;
exports.visit = (item) => {
  queue.push(item);
  queue.pop();
};
