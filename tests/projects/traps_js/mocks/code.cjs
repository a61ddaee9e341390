exports.roll = () => Math.random() + 1;
