package traps;

/** Mutants that compile only behind a switch, or that run on without reaching one. */
final class Flow {
    static final byte[] MASKS = {7};

    static Object parse(String text) {
        try {
            return Integer.valueOf(text);
        } catch (NumberFormatException bad) {
            throw new RuntimeException(bad);
        }
    }

    static long skip(long from, long to) {
        for (; from != to; from++) {}
        return from;
    }

    /** A stack that overflows is an error, and no timeout. */
    static void unwrap(Throwable error) {
        if (error != null) unwrap(error.getMessage() == null ? error.getCause() : error);
    }
}
