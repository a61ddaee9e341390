import kit from "../kit.cjs";
import { isEven, one } from "./even.mjs";

kit.it("two is even", () => kit.equal(isEven(2), true));
kit.it("one is not", () => kit.equal(one(), false));
