package killrate;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The life of a warm JVM: it gives each pass the load that it needs. */
final class Warm {
    /** Old loads leave threads and memory behind. Past these, a new load needs a new JVM. */
    private static final int MOST_THREADS = 200;
    private static final double FULL_SHARE = 0.5;

    private final Relay relay;
    private final Channel channel;
    private final InputStream reply;
    private final RandomAccessFile passes;
    private final Saved surroundings = Saved.surroundings();
    private final Ports ports = new Ports();

    /** Serves every mutant that no initialiser runs, so it keeps its compiled code. */
    private Load clean;
    /** Serves the last mutant that one does run. */
    private Load mutated;
    /** For the tests that pass only with the JVM's own class loader. */
    private Load system;
    private boolean isUsed;
    private boolean ranOutOfMemory;

    Warm(Relay relay, Channel channel, Map<String, String> plan) throws IOException {
        this.relay = relay;
        this.channel = channel;
        reply = new FileInputStream(plan.get("reply"));
        passes = new RandomAccessFile(plan.get("pass"), "r");
        Load.findClasses(System.getProperty("killrate.top"));
        Saved.check();
    }

    void serve() throws IOException {
        for (String marks = ""; ; ) {
            channel.write("done", "", "", "", marks + (ports.holdsFixed() ? " holds" : ""));
            awaitReply();
            Pass pass = Pass.read(passes);
            if (pass.file.isEmpty()) Runtime.getRuntime().halt(0);
            marks = isSpent(pass) ? "spent" : make(pass);
        }
    }

    private void awaitReply() throws IOException {
        channel.flush();
        if (reply.read() < 0) Runtime.getRuntime().halt(0);
    }

    /** The clean load serves a trace of the suite, and so learns what the initialisers run. */
    private static boolean needsOwnLoad(Pass pass) {
        return pass.fresh && (pass.restart || !pass.trace || !pass.ordered);
    }

    private boolean isSpent(Pass pass) {
        if (!isUsed) return false;
        if (pass.restart) {
            return pass.fresh || system == null || system.mutant >= 0 || system.isSpoilt;
        }
        return ranOutOfMemory || (pass.fresh && (Thread.activeCount() > MOST_THREADS || isFull()));
    }

    private static boolean isFull() {
        Runtime runtime = Runtime.getRuntime();
        double most = FULL_SHARE * runtime.maxMemory();
        if (runtime.totalMemory() - runtime.freeMemory() > most) System.gc();
        return runtime.totalMemory() - runtime.freeMemory() > most;
    }

    private Load newLoad(boolean ofSystem, int mutant, boolean servesMany) {
        if (surroundings.isChanged()) surroundings.restore();
        return new Load(ofSystem, mutant, servesMany);
    }

    private Load loadFor(Pass pass) {
        if (pass.restart) {
            if (system == null) system = newLoad(true, pass.fresh ? pass.mutant : -1, true);
            return system;
        }
        if (needsOwnLoad(pass)) return newLoad(false, pass.mutant, pass.limitsMs.size() > 1);
        if (Visits.runsInInitialiser(pass.counter)) {
            if (mutated == null || mutated.mutant != pass.mutant || mutated.isSpoilt) {
                mutated = newLoad(false, pass.mutant, true);
            }
            return mutated;
        }
        if (clean == null || clean.isSpoilt) clean = newLoad(false, -1, true);
        return clean;
    }

    /** Gives the marks. */
    private String make(Pass pass) throws IOException {
        Set<String> left = new HashSet<>(pass.limitsMs.keySet());
        isUsed = true;
        if (pass.watched) {
            channel.write("forget", "", "", "", "");
            awaitReply();
        }
        if (pass.trace && !pass.fresh) fillCaches(pass);
        boolean whole = false;
        boolean stale = false;
        while (!whole && !left.isEmpty() && !(pass.restart && cannotServe(pass))) {
            Round round = new Round(channel, pass, loadFor(pass), left, false);
            int before = left.size();
            whole = round.run(relay) || (left.size() == before && !Visits.missed);
            stale |= Visits.stale;
            ranOutOfMemory |= round.ranOutOfMemory;
        }
        // This asks for a new JVM for each of the rest.
        for (String test : whole ? new HashSet<String>() : left) {
            if (pass.mutant >= 0 && !pass.fresh) channel.write("pass", test, "", "", "unvisited");
        }
        return stale ? "stale" : "";
    }

    private boolean cannotServe(Pass pass) {
        return (system != null && system.isSpoilt)
                || (!pass.fresh && Visits.runsInInitialiser(pass.counter));
    }

    /** The control run must meet the libraries and the load as a mutant does. */
    private void fillCaches(Pass pass) {
        Set<String> tests = new HashSet<>(pass.limitsMs.keySet());
        tests.removeIf(loadFor(pass).tested::contains);
        if (!tests.isEmpty()) new Round(channel, pass, loadFor(pass), tests, true).run(relay);
    }
}
