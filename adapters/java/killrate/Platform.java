package killrate;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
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
    private final Launcher launcher = LauncherFactory.create();
    private final List<PostDiscoveryFilter> tagFilters = new ArrayList<>();
    /** By unique id; null for a test that must not run. */
    private final Map<String, String> ids = new HashMap<>();
    private final Map<String, Throwable> errors = new HashMap<>();
    private String className;

    public static void main(String[] classes) throws IOException {
        Platform platform = new Platform();
        String groups = System.getProperty("killrate.groups", "");
        String excluded = System.getProperty("killrate.excludedGroups", "");
        if (!groups.isEmpty()) platform.tagFilters.add(TagFilter.includeTags(groups.split(",")));
        if (!excluded.isEmpty()) platform.tagFilters.add(TagFilter.excludeTags(excluded.split(",")));
        platform.runAll(classes);
    }

    @Override
    void runClass(Class<?> testClass) {
        ids.clear();
        errors.clear();
        className = testClass.getName();
        PostDiscoveryFilter filter = test -> FilterResult.includedIf(choose(test));
        LauncherDiscoveryRequest request =
                LauncherDiscoveryRequestBuilder.request()
                        .selectors(DiscoverySelectors.selectClass(testClass))
                        .filters(filter)
                        .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                        .build();
        if (listsOnly()) launcher.discover(request);
        else launcher.execute(request, this);
    }

    private boolean choose(TestDescriptor test) {
        TestSource source = test.getSource().orElse(null);
        boolean isMethod = source instanceof MethodSource;
        if (!test.getChildren().isEmpty() || !(isMethod || test.isTest())) return true;
        for (PostDiscoveryFilter tags : tagFilters) {
            if (tags.apply(test).excluded()) return false;
        }
        String key = test.getUniqueId().toString();
        if (!ids.containsKey(key)) {
            String owner = isMethod ? ((MethodSource) source).getClassName() : className;
            ids.put(key, enrol(owner, test.getLegacyReportingName().replace("()", "")));
        }
        return ids.get(key) != null;
    }

    /** The key of the test that this is or is a part of, or null. */
    private String keyOf(TestIdentifier node) {
        // A parameterized class runs its methods once for each set of arguments.
        String key = node.getUniqueId().replaceAll("/\\[class-template-invocation:[^]]*]", "");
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
