package killrate;

/**
 * What the switched build calls: see src/syntax/dialect_java.h and {@link Patcher}. Each {@link
 * Load} has its own copy of this class, which tells whose code is running.
 */
public final class Switch {
    private static final ClassLoader LOADER = Switch.class.getClassLoader();

    private Switch() {}

    public static boolean at(int counter) {
        return Visits.visit(counter, LOADER);
    }

    public static boolean below(int mutant) {
        return Visits.mutant < mutant;
    }

    /** Makes a statement of a choice between two expressions. */
    public static void ignore(Object value) {}
}
