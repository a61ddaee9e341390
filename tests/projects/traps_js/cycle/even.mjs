import { ONE_IS_EVEN } from "./odd.mjs";

export function isEven(n) {
  return n % 2 === 0;
}
export const one = () => ONE_IS_EVEN;
