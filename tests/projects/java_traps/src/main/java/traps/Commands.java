package traps;

final class Commands {
    /** Labels must stay constants, and a byte takes only a constant int. */
    static byte code(String command) {
        return switch (command) {
            case Limits.STOP -> 1;
            case "go" -> {
                yield 2;
            }
            default -> 0;
        };
    }

    static void quitIf(boolean asked) {
        if (asked) System.exit(Limits.MOST);
    }

    /** Some of its mutants never end, and it swallows whatever is thrown to stop them. */
    static long drain(long left) {
        while (left != 0) {
            try {
                left &= left - 1;
            } catch (Throwable ignored) {
                // Try again.
            }
        }
        return left;
    }
}
