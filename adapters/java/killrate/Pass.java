package killrate;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a warm JVM is to do next. See struct pass_request in src/runners/relay/message.h. */
final class Pass {
    private static byte[] buffer = new byte[4096];

    /** Empty if the JVM is to end. */
    final String file;
    final int mutant;
    final int counter;
    final long mostVisits;
    final long visitTimes;
    final double pauseMs;
    final boolean fresh;
    final boolean restart;
    final boolean trace;
    final boolean watched;
    final boolean ordered;
    /** A new load runs slowly at first, so a test's limit by the clock serves for its CPU too. */
    final Map<String, Double> limitsMs = new LinkedHashMap<>();

    private Pass(String[] lines) {
        String[] head = lines[0].split("\t", -1);
        file = head[1];
        mutant = Integer.parseInt(head[2]);
        counter = Integer.parseInt(head[3]);
        mostVisits = Long.parseLong(head[5]);
        visitTimes = Long.parseLong(head[6]);
        pauseMs = Long.parseLong(head[7]);
        fresh = head[8].contains("fresh");
        restart = head[8].contains("restart");
        trace = head[8].contains("trace");
        watched = head[8].contains("watched");
        ordered = head[8].contains("ordered");
        for (int i = 1; i < lines.length; i++) {
            String[] test = lines[i].split("\t");
            limitsMs.put(test[1], (double) Long.parseLong(test[3]));
        }
    }

    static Pass read(RandomAccessFile from) throws IOException {
        for (; ; buffer = new byte[2 * buffer.length]) {
            from.seek(0);
            int size = from.read(buffer);
            for (int end = 1; end < size; end++) {
                if (buffer[end] != '\n' || buffer[end - 1] != '\n') continue;
                return new Pass(new String(buffer, 0, end, StandardCharsets.UTF_8).split("\n"));
            }
            if (size < buffer.length) throw new IOException("a pass has no end");
        }
    }
}
