package killrate;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Set;

/** Tells whether this JVM listens on a port that another process of the tests would want too. */
final class Ports {
    /** The kernel chooses from those above. */
    private static final int MOST_FIXED = 32767;
    private static final String LISTENING = "0A";

    private int threads = Thread.activeCount();
    private boolean holds;

    /** A server that starts or stops has threads, so only then does this look again. */
    boolean holdsFixed() throws IOException {
        if (Thread.activeCount() == threads) return holds;
        threads = Thread.activeCount();
        holds = false;
        Set<String> sockets = new HashSet<>();
        for (String table : new String[] {"/proc/self/net/tcp", "/proc/self/net/tcp6"}) {
            if (!new File(table).exists()) continue;
            for (String line : Files.readAllLines(Paths.get(table))) {
                String[] fields = line.trim().split(" +");
                if (!fields[3].equals(LISTENING)) continue;
                int port = Integer.parseInt(fields[1].substring(fields[1].indexOf(':') + 1), 16);
                if (port <= MOST_FIXED) sockets.add("socket:[" + fields[9] + "]");
            }
        }
        if (sockets.isEmpty()) return false;
        for (File descriptor : new File("/proc/self/fd").listFiles()) {
            try {
                holds |= sockets.contains(Files.readSymbolicLink(descriptor.toPath()).toString());
            } catch (IOException closed) {
                // It was that of the listing, or another thread has closed it.
            }
        }
        return holds;
    }
}
