package killrate;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Writes messages for killrate. See src/runners/relay/message.h. */
final class Channel {
    private static final int MOST_TEXT = 300;

    private final OutputStream out;

    Channel(String path) throws IOException {
        out = new BufferedOutputStream(new FileOutputStream(path, true));
    }

    /** The message waits for {@link #flush}. */
    synchronized void write(String kind, String test, String file, String number, String words) {
        String line = kind + '\t' + test + '\t' + file + '\t' + number + '\t' + words + '\n';
        try {
            out.write(line.getBytes(StandardCharsets.UTF_8));
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }

    synchronized void flush() {
        try {
            out.flush();
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }

    /** The fields of a failure, for the words of a message. */
    static String describe(Throwable error) {
        if (error == null) return "";
        if (error instanceof Limit.Stop) {
            return ((Limit.Stop) error).kind + '\t' + error.getMessage();
        }
        StringBuilder words = new StringBuilder();
        for (Class<?> type = error.getClass(); type != null; type = type.getSuperclass()) {
            words.append(type.getSimpleName()).append(' ');
        }
        String text = messageOf(error);
        text = oneLine(text.substring(0, Math.min(text.length(), MOST_TEXT)));
        return words.append('\t').append(text).toString();
    }

    /** An exception of the project's own may have a mutant in getMessage. */
    private static String messageOf(Throwable error) {
        try {
            String text = error.getMessage();
            return text == null ? "" : text;
        } catch (RuntimeException | Error broken) {
            return "";
        }
    }

    /** With one blank for each run of blanks and control characters, and valid as UTF-8. */
    static String oneLine(String text) {
        StringBuilder line = new StringBuilder(text.length());
        boolean afterBlank = false;
        for (char c : text.toCharArray()) {
            boolean blank = c <= ' ' || c == 0x7f;
            if (!blank || !afterBlank) line.append(blank ? ' ' : c);
            afterBlank = blank;
        }
        byte[] valid = line.toString().getBytes(StandardCharsets.UTF_8);
        return new String(valid, StandardCharsets.UTF_8).trim();
    }
}
