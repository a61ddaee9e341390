package killrate;

import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What the launchers share: the plan and test ids. See src/runners/relay/message.h. */
abstract class Relay {
    private final Set<String> flags = new HashSet<>();
    private final Set<String> named = new HashSet<>();
    private final Set<String> unfinished = new HashSet<>();
    private final Map<String, Long> began = new HashMap<>();
    private final Pattern names = Pattern.compile(System.getProperty("killrate.names", ""));
    private final Set<String> classNames = new HashSet<>();
    private final Map<String, List<String>> classesOfFiles = new LinkedHashMap<>();
    private Set<String> planned = new HashSet<>();
    private Reporter reporter;

    /** Enrols the class's tests and, unless {@link #listsOnly}, runs those that the plan has. */
    abstract void runClass(Class<?> testClass);

    /** Each argument is a test class, "=", and its file. Ends the process. */
    final void runAll(String[] classes) throws IOException {
        Map<String, String> plan = new HashMap<>();
        for (String line : Files.readAllLines(Paths.get(System.getenv("KILLRATE_PLAN")))) {
            String[] row = line.split("\t", 2);
            if (row[0].equals("test")) planned.add(row[1]);
            else if (row[0].equals("flag")) flags.add(row[1]);
            else plan.put(row[0], row[1]);
        }
        for (String pair : classes) {
            String[] parts = pair.split("=", 2);
            classNames.add(parts[0]);
            classesOfFiles.putIfAbsent(parts[1], new ArrayList<>());
            classesOfFiles.get(parts[1]).add(parts[0]);
        }
        Channel channel = new Channel(plan.get("channel"));
        if (plan.containsKey("pass")) serve(channel, plan);
        boolean isRed = false;
        for (String file : classesOfFiles.keySet()) {
            runFile(Relay.class.getClassLoader(), planned, new Reporter(channel, file));
            isRed |= reporter.isRed;
        }
        channel.write("done", "", "", "", "");
        channel.flush();
        System.exit(isRed ? 1 : 0);
    }

    /** The threads of tests must not keep a JVM alive that can no longer answer. */
    private void serve(Channel channel, Map<String, String> plan) throws IOException {
        try {
            new Warm(this, channel, plan).serve();
        } catch (IOException | RuntimeException | Error problem) {
            problem.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    /** Runs the tests of the reporter's file. `tests` is the plan. */
    final void runFile(ClassLoader loader, Set<String> tests, Reporter to) {
        planned = tests;
        reporter = to;
        unfinished.clear();
        began.clear();
        for (String className : classesOfFiles.getOrDefault(to.file, new ArrayList<>())) {
            named.clear();
            to.note("load", "");
            try {
                Class<?> type = Class.forName(className, false, loader);
                if (!isPartOfAnother(type)) runClass(type);
            } catch (OutOfMemoryError error) {
                if (began.isEmpty()) to.finish("trouble", "", "", error);
                for (String test : new ArrayList<>(began.keySet())) finish("fail", test, error);
            } catch (ClassNotFoundException | LinkageError | RuntimeException | Limit.Stop error) {
                broken(error);
            }
            to.note("end", "");
        }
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
        return origin.contains("junit.framework.TestSuite$")
                || method.equals("initializationError");
    }

    final boolean isWarm() {
        return reporter instanceof Round;
    }

    final boolean listsOnly() {
        return flags.contains("list");
    }

    /** The id of the class's next test; null if the build leaves it out. */
    final synchronized String name(String className, String method) {
        if (!names.matcher(className + "." + method.split("\\(", 2)[0]).lookingAt()) return null;
        String plain = className + "#" + Channel.oneLine(method);
        String test = plain;
        for (int count = 2; !named.add(test); count++) test = plain + " [" + count + "]";
        return test;
    }

    /** Lists the test, which may be null, if the plan includes it. */
    final synchronized boolean enrol(String test) {
        if (test == null) return false;
        if (planned.contains(test) == flags.contains("except")) {
            if (flags.contains("gate")) reporter.note("out", test);
            return false;
        }
        unfinished.add(test);
        reporter.note("test", test);
        return true;
    }

    final synchronized void start(String test) {
        reporter.start(test);
        began.put(test, System.nanoTime());
    }

    /** The kind is pass, skip, fail or hook. */
    final synchronized void finish(String kind, String test, Throwable error) {
        Long since = began.remove(test);
        unfinished.remove(test);
        reporter.finish(kind, test, since == null ? "" : System.nanoTime() - since + "e-6", error);
    }

    /** Ends the tests that a class or suite kept from running, with its error if any. */
    final synchronized void finishGroup(Collection<String> tests, Throwable error) {
        List<String> left = new ArrayList<>(tests);
        left.retainAll(unfinished);
        for (String test : left) finish(error == null ? "skip" : "hook", test, error);
        if (left.isEmpty() && error != null) reporter.finish("trouble", "", "", error);
        reporter.endGroup();
    }

    final void broken(Throwable error) {
        reporter.finish("broken", "", "", error);
    }
}
