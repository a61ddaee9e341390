package killrate;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.Filter;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Launches the JUnit Platform. A test is what discovery finds, so a parameterized method or a test
 * factory is one test with all that it makes.
 */
public final class Platform extends Relay implements TestExecutionListener {
    private static final String PRUNES_STACKS = "junit.platform.stacktrace.pruning.enabled";

    private final Launcher launcher = newLauncher();
    private final List<PostDiscoveryFilter> tagFilters = new ArrayList<>();
    private final List<Filter<?>> filters = new ArrayList<>();
    /** For each class that has run: the ids of its tests, by their unique ids. */
    private final Map<String, Map<String, String>> knownTests = new HashMap<>();
    /** Those of the class at hand that discovery has found, and those that are to run. */
    private Map<String, String> found;
    private final Map<String, String> ids = new HashMap<>();
    private final Map<String, Throwable> errors = new HashMap<>();
    private String className;

    public static void main(String[] classes) throws IOException {
        new Platform().runAll(classes);
    }

    private Platform() {
        String[] tags = listed("tags");
        String[] excludedTags = listed("excludedTags");
        String[] engines = listed("engines");
        String[] excludedEngines = listed("excludedEngines");
        if (tags.length > 0) tagFilters.add(TagFilter.includeTags(tags));
        if (excludedTags.length > 0) tagFilters.add(TagFilter.excludeTags(excludedTags));
        if (engines.length > 0) filters.add(EngineFilter.includeEngines(engines));
        if (excludedEngines.length > 0) filters.add(EngineFilter.excludeEngines(excludedEngines));
        filters.add((PostDiscoveryFilter) test -> FilterResult.includedIf(choose(test)));
    }

    /** Without a session, which came with version 1.8, each call looks for the engines again. */
    private static Launcher newLauncher() {
        try {
            Method open = LauncherFactory.class.getMethod("openSession");
            Object session = open.invoke(null);
            return (Launcher) open.getReturnType().getMethod("getLauncher").invoke(session);
        } catch (ReflectiveOperationException old) {
            return LauncherFactory.create();
        }
    }

    @Override
    void runClass(Class<?> testClass) {
        ids.clear();
        errors.clear();
        className = testClass.getName();
        Map<String, String> known = knownTests.get(className);
        List<DiscoverySelector> selectors = new ArrayList<>();
        found = new LinkedHashMap<>();
        if (known == null) selectors.add(DiscoverySelectors.selectClass(testClass));
        for (Map.Entry<String, String> test : (known == null ? found : known).entrySet()) {
            if (!enrol(test.getValue())) continue;
            ids.put(test.getKey(), test.getValue());
            selectors.add(DiscoverySelectors.selectUniqueId(test.getKey()));
        }
        if (selectors.isEmpty()) return;
        LauncherDiscoveryRequest request =
                LauncherDiscoveryRequestBuilder.request()
                        .selectors(selectors)
                        .filters(filters.toArray(new Filter<?>[0]))
                        .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                        .configurationParameter(PRUNES_STACKS, "false")
                        .build();
        if (listsOnly()) launcher.discover(request);
        else launcher.execute(request, this);
        // Other engines may run the project's code to find their tests.
        boolean isJupiter = !found.isEmpty();
        for (String key : found.keySet()) isJupiter &= key.startsWith("[engine:junit-jupiter]");
        if (known == null && isJupiter) knownTests.put(className, found);
    }

    private boolean choose(TestDescriptor test) {
        TestSource source = test.getSource().orElse(null);
        boolean isMethod = source instanceof MethodSource;
        if (!test.getChildren().isEmpty() || !(isMethod || test.isTest())) return true;
        String key = test.getUniqueId().toString();
        boolean isNamed = knownTests.containsKey(className) || found.containsKey(key);
        if (isNamed) return ids.containsKey(key);
        String owner = ownerOf(test, isMethod ? ((MethodSource) source).getClassName() : className);
        String name = test.getLegacyReportingName().replace("()", "");
        if (isStandIn(key, name)) return true;
        for (PostDiscoveryFilter tags : tagFilters) {
            if (tags.apply(test).excluded()) return false;
        }
        found.put(key, name(owner, name));
        if (enrol(found.get(key))) ids.put(key, found.get(key));
        return ids.containsKey(key);
    }

    /** A nested class may be inherited, so its tests are named by the class that they run in. */
    private static String ownerOf(TestDescriptor test, String declaring) {
        String owner = null;
        boolean nested = false;
        for (UniqueId.Segment segment : test.getUniqueId().getSegments()) {
            String type = segment.getType();
            if (type.equals("class") || type.equals("class-template")) owner = segment.getValue();
            if (owner != null && type.startsWith("nested-class")) {
                owner += "$" + segment.getValue();
                nested = true;
            }
        }
        return nested ? owner : declaring;
    }

    /** The key of the test that this is or is a part of, or null. */
    private String keyOf(TestIdentifier node) {
        // A parameterized class runs its methods once for each set of arguments.
        String key = node.getUniqueId();
        if (key.contains("/[class-template-invocation:")) {
            key = key.replaceAll("/\\[class-template-invocation:[^]]*]", "");
        }
        while (ids.get(key) == null && key.contains("/[")) {
            key = key.substring(0, key.lastIndexOf("/["));
        }
        return ids.get(key) == null ? null : key;
    }

    private boolean isWholeTest(TestIdentifier node) {
        String key = keyOf(node);
        return key != null && node.getUniqueId().endsWith(key.substring(key.lastIndexOf("/[")));
    }

    private List<String> testsBelow(TestIdentifier group) {
        List<String> tests = new ArrayList<>();
        for (Map.Entry<String, String> test : ids.entrySet()) {
            if (test.getKey().startsWith(group.getUniqueId())) tests.add(test.getValue());
        }
        return tests;
    }

    @Override
    public void executionStarted(TestIdentifier node) {
        if (isWholeTest(node)) start(ids.get(keyOf(node)));
    }

    @Override
    public void executionSkipped(TestIdentifier node, String reason) {
        finishGroup(testsBelow(node), null);
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        String key = keyOf(node);
        boolean failed = result.getStatus() == TestExecutionResult.Status.FAILED;
        Throwable error = failed ? result.getThrowable().orElseGet(AssertionError::new) : null;
        if (key == null) {
            finishGroup(testsBelow(node), error);
            return;
        }
        // Of a test's failures, a check that fired tells the most.
        if (failed && !(errors.get(key) instanceof AssertionError)) errors.put(key, error);
        if (!isWholeTest(node)) return;
        boolean aborted = result.getStatus() == TestExecutionResult.Status.ABORTED;
        error = errors.remove(key);
        finish(error != null ? "fail" : aborted ? "skip" : "pass", ids.get(key), error);
    }
}
