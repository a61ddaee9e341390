exports.square = (() => {
  const known = [];
  return (n) => (known[n] ??= n * n);
})();
