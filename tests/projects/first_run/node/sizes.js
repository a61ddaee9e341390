exports.isBig = (size) => size > 10;
