exports.later = (call) => {
  setTimeout(call, 5);
};
