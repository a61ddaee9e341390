package traps;

import java.util.HashMap;
import java.util.Map;

/** State that outlives a test: only the first to come runs the code that makes it. */
final class Tables {
    private static final Map<Integer, Integer> SQUARES = new HashMap<>();
    private static final int BASE;
    private static String name;
    private static int tickets;

    static {
        BASE = twice(5);
    }

    /** Runs both in the static initialiser and in a test. */
    static int twice(int n) {
        return n + n;
    }

    static int base() {
        return BASE;
    }

    static int square(int n) {
        return SQUARES.computeIfAbsent(n, key -> key * key);
    }

    static String name() {
        if (name == null) name = "shop";
        return name;
    }

    /** A mutant of this leaves a count behind that clean code never would. */
    static int borrowTicket() {
        tickets++;
        int held = tickets;
        tickets--;
        return held;
    }
}
