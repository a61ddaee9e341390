package killrate;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What the launchers share: the plan, test ids and messages. See src/runners/relay/message.h. */
abstract class Relay {
    private final Set<String> planned = new HashSet<>();
    private final Set<String> flags = new HashSet<>();
    private final Set<String> named = new HashSet<>();
    private final Set<String> unfinished = new HashSet<>();
    private final Map<String, Long> began = new HashMap<>();
    private final Pattern names = Pattern.compile(System.getProperty("killrate.names", ""));
    private final Set<String> classNames = new HashSet<>();
    private OutputStream channel;
    private String file = "";
    private int failures;

    /** Enrols the class's tests and, unless {@link #listsOnly}, runs those that the plan has. */
    abstract void runClass(Class<?> testClass);

    /** Each argument is a test class, "=", and its file. Ends the process. */
    final void runAll(String[] classes) throws IOException {
        for (String line : Files.readAllLines(Paths.get(System.getenv("KILLRATE_PLAN")))) {
            String[] row = line.split("\t", 2);
            if (row[0].equals("test")) planned.add(row[1]);
            if (row[0].equals("flag")) flags.add(row[1]);
            if (row[0].equals("channel")) channel = new FileOutputStream(row[1], true);
        }
        for (String pair : classes) classNames.add(pair.split("=", 2)[0]);
        for (String pair : classes) {
            String[] parts = pair.split("=", 2);
            runFile(parts[0], parts[1]);
        }
        send("done", "", "", null);
        System.exit(failures == 0 ? 0 : 1);
    }

    private void runFile(String className, String path) {
        file = path;
        named.clear();
        send("load", "", "", null);
        try {
            Class<?> type = Class.forName(className, false, Relay.class.getClassLoader());
            if (!isPartOfAnother(type)) runClass(type);
        } catch (OutOfMemoryError error) {
            if (began.isEmpty()) trouble(error);
            for (String test : new ArrayList<>(began.keySet())) finish("fail", test, error);
        } catch (ClassNotFoundException | LinkageError | RuntimeException error) {
            broken(error);
        }
        send("end", "", "", null);
    }

    /** The tests of an inner class run with those of the class around it. */
    private boolean isPartOfAnother(Class<?> type) {
        if (type.isAnonymousClass() || type.isLocalClass()) return true;
        return type.isMemberClass()
                && !Modifier.isStatic(type.getModifiers())
                && classNames.contains(type.getEnclosingClass().getName());
    }

    /** One of the build's filters, which commas divide. */
    static String[] listed(String filter) {
        String list = System.getProperty("killrate." + filter, "");
        return list.isEmpty() ? new String[0] : list.split("\\s*,\\s*");
    }

    /** Whether JUnit 3 or 4 made this test up, to report that a class cannot make its own. */
    static boolean isStandIn(String origin, String method) {
        return origin.contains("junit.framework.TestSuite$") || method.equals("initializationError");
    }

    final boolean listsOnly() {
        return flags.contains("list");
    }

    /** Gives a test its id, and lists it if the build and the plan include it. Null otherwise. */
    final synchronized String enrol(String className, String method) {
        if (!names.matcher(className + "." + method.split("\\(", 2)[0]).lookingAt()) return null;
        String plain = className + "#" + oneLine(method);
        String test = plain;
        for (int count = 2; !named.add(test); count++) test = plain + " [" + count + "]";
        if (planned.contains(test) == flags.contains("except")) {
            if (flags.contains("gate")) send("out", test, "", null);
            return null;
        }
        unfinished.add(test);
        send("test", test, "", null);
        return test;
    }

    final synchronized void start(String test) {
        send("start", test, "", null);
        began.put(test, System.nanoTime());
    }

    /** The kind is pass, skip, fail or hook. */
    final synchronized void finish(String kind, String test, Throwable error) {
        Long since = began.remove(test);
        unfinished.remove(test);
        send(kind, test, since == null ? "" : String.valueOf((System.nanoTime() - since) / 1e6), error);
    }

    /** Ends those of a class's or suite's tests that it kept from running, with its error if any. */
    final synchronized void finishGroup(Collection<String> tests, Throwable error) {
        List<String> left = new ArrayList<>(tests);
        left.retainAll(unfinished);
        for (String test : left) finish(error == null ? "skip" : "hook", test, error);
        if (left.isEmpty() && error != null) trouble(error);
    }

    final void broken(Throwable error) {
        send("broken", "", "", error);
    }

    private void trouble(Throwable error) {
        send("trouble", "", "", error);
    }

    private synchronized void send(String kind, String test, String number, Throwable error) {
        StringBuilder line = new StringBuilder(String.join("\t", kind, test, file, number));
        if (error != null) {
            failures++;
            line.append('\t');
            for (Class<?> type = error.getClass(); type != null; type = type.getSuperclass()) {
                line.append(type.getSimpleName()).append(' ');
            }
            String text = oneLine(error.getMessage() == null ? "" : error.getMessage());
            line.append('\t').append(text, 0, Math.min(text.length(), 300));
        }
        try {
            channel.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }

    private static String oneLine(String text) {
        byte[] valid = text.replaceAll("[\\s\\p{Cntrl}]+", " ").getBytes(StandardCharsets.UTF_8);
        return new String(valid, StandardCharsets.UTF_8).trim();
    }
}
