// One way to write a test for all four runners.
const { deepStrictEqual } = require("node:assert");

const tool = typeof jest !== "undefined" ? jest : globalThis.vi;
const api = globalThis.it ? globalThis : require("node:test");

function replace(owner, name, value) {
  const old = owner[name];
  owner[name] = value;
  return () => (owner[name] = old);
}

// Mocha has other globals for each file.
exports.describe = (...given) => api.describe(...given);
exports.it = (...given) => api.it(...given);
exports.before = (hook) => (api.before ?? api.beforeAll)(hook);
exports.equal = tool ? (a, b) => expect(a).toEqual(b) : deepStrictEqual;
exports.concurrent = api.it.concurrent ?? exports.it;

exports.each = (rows, body) => {
  if (tool) it.each(rows)("row %s", body);
  else for (const row of rows) api.it(`row ${row[0]}`, () => body(...row));
};

// Returns what undoes it.
exports.spy = (owner, name, value) => {
  if (!tool) return replace(owner, name, value);
  const spy = tool.spyOn(owner, name).mockImplementation(value);
  return () => spy.mockRestore();
};

exports.fakeTimers = () => {
  if (tool) {
    tool.useFakeTimers();
    return { tick: (ms) => tool.advanceTimersByTime(ms), restore: () => tool.useRealTimers() };
  }
  const timers = [];
  const restore = replace(globalThis, "setTimeout", (call, ms) => timers.push({ call, ms }));
  return { tick: (ms) => timers.forEach((timer) => timer.ms <= ms && timer.call()), restore };
};
