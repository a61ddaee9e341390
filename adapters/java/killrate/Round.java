package killrate;

import java.util.Set;

/**
 * Runs tests of a pass in one load, each from the state that its set-up left. A round breaks off
 * where the load can no longer give true results, and leaves the other tests for the next.
 */
final class Round extends Reporter {
    /** Each write wakes killrate. If a quick test ends the JVM unannounced, each runs again. */
    private static final double QUICK_MS = 1000;
    private static final long FLUSH_NS = 20_000_000;

    private final Pass pass;
    private final Load load;
    private final Set<String> left;
    private final boolean silent;
    private long flushed = System.nanoTime();
    private String last;
    private boolean running;
    private boolean setupHit;
    private boolean brokeOff;
    boolean ranOutOfMemory;

    /** It takes each test out of `left` as it has a result. A silent round reports nothing. */
    Round(Channel channel, Pass pass, Load load, Set<String> left, boolean silent) {
        super(channel, pass.file);
        this.pass = pass;
        this.load = load;
        this.left = left;
        this.silent = silent;
    }

    /** False if it broke off. */
    boolean run(Relay relay) {
        Thread.currentThread().setContextClassLoader(load.loader);
        load.restore();
        Visits.begin(load, pass, pass.trace && !silent);
        Limit.stopped = null;
        Visits.restart(false);
        Limit.begin(pass, file, pass.pauseMs);
        relay.runFile(load.loader, left, this);
        Limit.end(Visits.restart(false));
        if (last != null) sendVisits(last);
        Visits.end();
        Limit.stopped = null;
        Thread.interrupted();
        load.isSpoilt |= isRed && pass.mutant < 0;
        return !isOver();
    }

    private boolean isOver() {
        return brokeOff || Visits.missed;
    }

    private void sendVisits(String test) {
        if (!pass.trace || silent) return;
        channel.write("sites", test, "", "1", Visits.take(Visits.BY_SETUP));
        channel.write("sites", test, "", "", Visits.take(Visits.BY_BODY));
    }

    @Override
    void note(String kind, String test) {}

    @Override
    void start(String test) {
        double limitMs = pass.limitsMs.get(test);
        Limit.end(Visits.restart(true));
        setupHit |= Visits.hit;
        Visits.hit = false;
        running = true;
        load.tested.add(test);
        load.beforeTest(pass.ordered);
        Limit.begin(pass, test, limitMs);
        if (silent || isOver()) return;
        channel.write("start", test, "", "", "");
        boolean isQuick = pass.limitsMs.size() > 1 && limitMs < QUICK_MS;
        if (isQuick && System.nanoTime() - flushed < FLUSH_NS) return;
        channel.flush();
        flushed = System.nanoTime();
    }

    @Override
    void finish(String kind, String test, String ms, Throwable thrown) {
        Throwable error = Limit.stopped == null ? thrown : Limit.stopped;
        // A load that was made for the mutant holds nothing that clean code computed.
        boolean visited = load.mutant < 0 ? Visits.hit || setupHit : !Visits.stale;
        String words = pass.mutant < 0 || visited ? "" : "unvisited";
        if (error != null) words = Channel.describe(error);
        if (!isOver()) {
            isRed |= error != null;
            ranOutOfMemory |= error instanceof OutOfMemoryError;
            left.remove(test);
            if (!test.isEmpty()) sendVisits(last = test);
            boolean stopped = error != null && (kind.equals("pass") || kind.equals("skip"));
            if (!silent) channel.write(stopped ? "fail" : kind, test, file, ms, words);
            if (kind.equals("broken")) left.clear();
        }
        if (!running) return;
        endTest(error == null);
        // A class whose initialiser threw gives each later test a LinkageError, whatever it threw.
        if (error instanceof LinkageError && load.mutant >= 0 && !brokeOff) load.isSpoilt = false;
        brokeOff |= load.isSpoilt;
    }

    private void endTest(boolean green) {
        long visits = Visits.restart(false);
        Limit.end(visits);
        if (green) Limit.endAsFirst(visits);
        running = Visits.hit = false;
        if (!brokeOff) Limit.stopped = null;
        load.afterTest();
        Limit.begin(pass, file, pass.pauseMs);
    }

    @Override
    void endGroup() {
        if (running || brokeOff) return;
        Limit.stopped = null;
        Visits.restart(false);
        Limit.begin(pass, file, pass.pauseMs);
        brokeOff = load.isSpoilt;
    }
}
