package killrate;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;

/**
 * Ends a test that loops, at the cost of no more than that test. A test, the pauses between the
 * tests of a file, and a static initialiser may each make some multiple of their clean visits.
 */
final class Limit {
    private static final double INITIALISER_MS = 5000;
    /** A stack this deep may yet overflow, which is no timeout, so it gets more visits. */
    private static final int DEEP_FRAMES = 1000;
    private static final long DEEP_VISITS = 5_000_000;

    /** The most that each has made on clean code. */
    private static final Map<String, Long> CLEAN_VISITS = new HashMap<>();
    /** Why the code is being stopped. It may catch that and go on. */
    static volatile Stop stopped;
    private static Pass pass;
    private static Limit current;

    private final String name;
    private final Limit outer;
    private final long firstVisit;
    private final double cpuMs;
    private long mostVisits;
    private boolean wasDeep;
    private long lateAt;
    private Thread timed;
    private long cpuAtFirst;

    static final class Stop extends Error {
        private static final long serialVersionUID = 1;
        final String kind;

        Stop(String kind, String message) {
            super(message, null, false, false);
            this.kind = kind;
        }
    }

    private Limit(String name, Limit outer, long firstVisit, double cpuMs) {
        Long clean = CLEAN_VISITS.get(name);
        this.name = name;
        this.outer = outer;
        this.firstVisit = firstVisit;
        this.cpuMs = cpuMs;
        boolean counts = clean != null && pass.mostVisits > 0;
        mostVisits = counts ? pass.mostVisits + pass.visitTimes * clean : Long.MAX_VALUE / 2;
    }

    static void begin(Pass of, String name, double cpuMs) {
        pass = of;
        current = new Limit(name, null, 0, cpuMs);
    }

    /** Notes the visits of what began last, if they are those of clean code. */
    static void end(long count) {
        if (stopped == null && (pass.mutant < 0 || !Visits.hit)) note(count);
    }

    /** For a test that passed on a mutant, and has not run on clean code here. */
    static void endAsFirst(long count) {
        if (!CLEAN_VISITS.containsKey(current.name)) note(count);
    }

    private static void note(long count) {
        CLEAN_VISITS.merge(current.name, count - current.firstVisit, Math::max);
    }

    static void enter(String className, long count) {
        current = new Limit(className, current, count, Math.max(current.cpuMs, INITIALISER_MS));
    }

    /** Gives the count as it was on entry, since an initialiser's visits are its own. */
    static long leave(long count) {
        Limit left = current;
        if (left.outer == null) return count;
        end(count);
        current = left.outer;
        current.timed = null;
        return left.firstVisit;
    }

    static Stop stop(String kind, String message) {
        if (stopped == null) stopped = new Stop(kind, message);
        return stopped;
    }

    static void check(long count) {
        Limit limit = current;
        if (stopped != null || limit.isPast(count - limit.firstVisit) || limit.isLate()) {
            throw stop("killrateLimit", "it was still running at its limit");
        }
    }

    private boolean isPast(long visits) {
        if (visits <= mostVisits) return false;
        if (wasDeep || new Throwable().getStackTrace().length < DEEP_FRAMES) return true;
        wasDeep = true;
        mostVisits += DEEP_VISITS;
        return false;
    }

    /** The clock is cheap to read, but runs on while the machine is busy. */
    private boolean isLate() {
        long now = System.nanoTime();
        if (lateAt == 0) lateAt = now + (long) (cpuMs / 4 * 1e6);
        if (now - lateAt < 0) return false;
        long cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        if (timed != Thread.currentThread()) cpuAtFirst = cpu;
        timed = Thread.currentThread();
        return cpu - cpuAtFirst > cpuMs * 1e6;
    }
}
