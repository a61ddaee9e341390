exports.half = async (n) => n / 2;
