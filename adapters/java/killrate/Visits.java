package killrate;

import static killrate.Beans.HAS_SPRING;

import java.util.ArrayList;
import java.util.List;

/**
 * The state of the switch, and what the code has visited. The switched build calls the public
 * methods. Outside a warm JVM they throw, so that no test passes for lack of its mutant.
 */
public final class Visits {
    private static final int VISITS_PER_CHECK = 4096;
    private static final int COUNTERS = Integer.getInteger("killrate.counters", 0);

    /** By counter: whether it has run in a static initialiser, or as Spring started a context. */
    private static final boolean[] IN_INITIALISER = new boolean[COUNTERS];
    /** By counter: the last pause between tests in which Spring was not starting a context. */
    private static final int[] LOOKED_IN_PAUSE = new int[HAS_SPRING ? COUNTERS : 0];
    /** By counter, in a trace: whether the test's body has visited it, and whether the rest has. */
    static final boolean[] BY_BODY = new boolean[COUNTERS];
    static final boolean[] BY_SETUP = new boolean[COUNTERS];

    /** Public for the copies of {@link Switch}, which other class loaders define. */
    public static int mutant = -1;
    /** Whether the mutant's site has run. */
    static boolean hit;
    /** Whether it came up in an initialiser of a load that must stay clean, and so was left off. */
    static boolean missed;
    /** Whether code of another load has run. */
    static boolean stale;

    private static final List<Class<?>> INITIALISED = new ArrayList<>();
    private static int counter = -1;
    private static Load load;
    private static ClassLoader loader;
    private static boolean traces;
    private static boolean inTest;
    private static int pauses;
    private static int openInitialisers;
    private static long count;
    private static long nextCheck;
    /** Past this count, each visit takes the slow way. */
    private static long quickUntil;

    private Visits() {}

    public static boolean visit(int visited, ClassLoader caller) {
        if (caller != loader) stale = true;
        if (++count > quickUntil) return visitSlowly(visited);
        if (visited != counter) return false;
        hit = true;
        return true;
    }

    private static boolean visitSlowly(int visited) {
        checkWarm();
        boolean initialises = openInitialisers > 0 || (HAS_SPRING && startsContext(visited));
        if (initialises) IN_INITIALISER[visited] = true;
        if (traces) (inTest && !initialises ? BY_BODY : BY_SETUP)[visited] = true;
        if (count > nextCheck) {
            Limit.check(count);
            checkAfter(VISITS_PER_CHECK);
        }
        if (visited != counter) return false;
        if (initialises && load.mutant < 0) {
            missed = true;
            counter = -1;
            return false;
        }
        hit = true;
        return true;
    }

    private static void checkWarm() {
        if (load == null) throw new IllegalStateException("killrate's switch is not in this JVM");
    }

    private static boolean startsContext(int visited) {
        if (inTest || LOOKED_IN_PAUSE[visited] == pauses) return false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().endsWith("CacheAwareContextLoaderDelegate")) {
                return IN_INITIALISER[visited] = true;
            }
        }
        LOOKED_IN_PAUSE[visited] = pauses;
        return false;
    }

    private static void checkAfter(int visits) {
        nextCheck = count + visits;
        quickUntil = traces || openInitialisers > 0 || (HAS_SPRING && !inTest) ? 0 : nextCheck;
    }

    public static synchronized void enterInitialiser(Class<?> type) {
        checkWarm();
        if (type.getClassLoader() != loader) stale = true;
        if (openInitialisers++ == 0) load.beforeInitialiser();
        Limit.enter(type.getName(), count);
        checkAfter(VISITS_PER_CHECK);
    }

    /** An initialiser that throws does not come here. */
    public static synchronized void leaveInitialiser(Class<?> type) {
        if (openInitialisers == 0) return;
        INITIALISED.add(type);
        count = Limit.leave(count);
        if (--openInitialisers == 0) {
            load.afterInitialiser(INITIALISED);
            INITIALISED.clear();
        }
        checkAfter(0);
    }

    /** Stands in for System.exit. */
    @SuppressWarnings("removal")
    public static void exit(int code) {
        checkWarm();
        SecurityManager manager = System.getSecurityManager();
        if (manager != null) manager.checkExit(code);
        checkAfter(0);
        throw Limit.stop("killrateExit", "it called System.exit");
    }

    static boolean runsInInitialiser(int site) {
        return site >= 0 && IN_INITIALISER[site];
    }

    static void begin(Load used, Pass pass, boolean traced) {
        load = used;
        loader = used.loader;
        mutant = pass.mutant;
        counter = pass.counter;
        traces = traced;
        hit = missed = stale = false;
    }

    /** Threads that go on between two passes meet clean code. */
    static void end() {
        mutant = counter = -1;
        traces = false;
    }

    /** Begins a test, or a pause between tests. Gives the visits of the one before. */
    static synchronized long restart(boolean isTest) {
        long before = count;
        load.isSpoilt |= openInitialisers > 0;
        INITIALISED.clear();
        openInitialisers = 0;
        count = 0;
        inTest = isTest;
        pauses++;
        checkAfter(Limit.stopped == null ? VISITS_PER_CHECK : 0);
        return before;
    }

    /** The counters that are set, as words. Clears them. */
    static String take(boolean[] visited) {
        StringBuilder words = new StringBuilder();
        for (int i = 0; i < visited.length; i++) {
            if (!visited[i]) continue;
            words.append(i).append(' ');
            visited[i] = false;
        }
        return words.toString();
    }
}
