const RATE = 2;
const scale = (n) => n * RATE;
const DOZEN = scale(6);
let level = "info";
module.exports = { scale, DOZEN, level: () => level, setLevel: (next) => void (level = next) };
