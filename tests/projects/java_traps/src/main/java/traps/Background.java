package traps;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The work is done on a thread that an earlier test may have started. */
final class Background {
    private static final ExecutorService POOL = Executors.newSingleThreadExecutor();

    static int negate(int n) throws Exception {
        return POOL.submit(() -> -n).get();
    }
}
