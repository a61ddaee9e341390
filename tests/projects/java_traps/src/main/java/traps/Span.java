package traps;

record Span(int from, int to) {
    Span {
        if (from > to) throw new IllegalArgumentException();
    }

    /** A pattern's variable is in scope only while the condition keeps its shape. */
    static int startOf(Object value) {
        if (!(value instanceof Span span)) return Limits.MOST;
        return span.from;
    }
}
