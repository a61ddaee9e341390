exports.steps = (from) => {
  let steps = 0;
  for (; from; from--) steps++;
  return steps;
};
