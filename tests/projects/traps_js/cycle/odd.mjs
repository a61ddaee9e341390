import { isEven } from "./even.mjs";

export const ONE_IS_EVEN = isEven(1);
