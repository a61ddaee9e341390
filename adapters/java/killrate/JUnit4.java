package killrate;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.junit.experimental.categories.Category;
import org.junit.internal.runners.ErrorReportingRunner;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.InitializationError;

/** Launches JUnit 4, which also runs JUnit 3's test cases. */
public final class JUnit4 extends Relay {
    private static final ClassValue<Found> FOUND =
            new ClassValue<Found>() {
                @Override
                protected Found computeValue(Class<?> type) {
                    return new Found(holdsTests(type));
                }
            };

    /** Of the tests to run. */
    private final Map<Description, String> ids = new HashMap<>();
    private final List<Description> standIns = new ArrayList<>();

    public static void main(String[] classes) throws IOException {
        new JUnit4().runAll(classes);
    }

    private static boolean holdsTests(Class<?> type) {
        boolean found =
                type.isAnnotationPresent(RunWith.class)
                        || junit.framework.Test.class.isAssignableFrom(type);
        for (Method method : type.getMethods()) {
            found |= method.isAnnotationPresent(Test.class) || method.getName().equals("suite");
        }
        return found && !Modifier.isAbstract(type.getModifiers());
    }

    @Override
    void runClass(Class<?> testClass) {
        Found found = FOUND.get(testClass);
        if (!found.holdsTests) return;
        ids.clear();
        standIns.clear();
        Runner runner =
                found.reusable == null ? Request.aClass(testClass).getRunner() : found.reusable;
        if (runner instanceof ErrorReportingRunner) {
            run(runner);
            return;
        }
        if (found.reusable == null) {
            found.ids.clear();
            nameAll(runner.getDescription(), found.ids);
            found.reusable = reusableFor(runner, testClass);
        }
        for (Map.Entry<Description, String> test : found.ids.entrySet()) {
            if (enrol(test.getValue())) ids.put(test.getKey(), test.getValue());
        }
        if (listsOnly() || (ids.isEmpty() && standIns.isEmpty())) return;
        try {
            if (found.reusable == null) new Chosen().apply(runner);
            run(found.reusable == null ? runner : found.reusable);
        } catch (NoTestsRemainException none) {
            // The runner has none of them after all.
        }
    }

    private void run(Runner runner) {
        RunNotifier notifier = new RunNotifier();
        notifier.addListener(new Listener());
        runner.run(notifier);
    }

    /** In place of JUnit's plain runner, which a filter changes for good; null for any other. */
    private Runner reusableFor(Runner runner, Class<?> testClass) {
        boolean isPlain =
                runner.getClass() == BlockJUnit4ClassRunner.class
                        || runner.getClass() == org.junit.runners.JUnit4.class;
        try {
            return isPlain && isWarm() ? new Reusable(testClass) : null;
        } catch (InitializationError error) {
            return null;
        }
    }

    private void nameAll(Description node, Map<Description, String> named) {
        for (Description child : node.getChildren()) nameAll(child, named);
        if (!node.isTest() || node.getMethodName() == null || named.containsKey(node)) return;
        if (isStandIn(node.getClassName(), node.getMethodName())) {
            standIns.add(node);
        } else if (inCategory(node, "tags", true) && !inCategory(node, "excludedTags", false)) {
            named.put(node, name(node.getClassName(), node.getMethodName()));
        }
    }

    /** Whether the test is in one of the filter's categories; `otherwise` if it names none. */
    private static boolean inCategory(Description test, String filter, boolean otherwise) {
        List<String> names = Arrays.asList(listed(filter));
        if (names.isEmpty()) return otherwise;
        Class<?> type = test.getTestClass();
        Category[] marks = {
            test.getAnnotation(Category.class),
            type == null ? null : type.getAnnotation(Category.class)
        };
        for (Category mark : marks) {
            for (Class<?> category : mark == null ? new Class<?>[0] : mark.value()) {
                if (isOneOf(category, names)) return true;
            }
        }
        return false;
    }

    private static boolean isOneOf(Class<?> type, List<String> names) {
        if (type == null) return false;
        boolean found = names.contains(type.getName()) || isOneOf(type.getSuperclass(), names);
        for (Class<?> above : type.getInterfaces()) found |= isOneOf(above, names);
        return found;
    }

    private List<String> testsAt(Description node) {
        List<String> tests = new ArrayList<>();
        if (ids.containsKey(node)) tests.add(ids.get(node));
        for (Description child : node.getChildren()) tests.addAll(testsAt(child));
        return tests;
    }

    /** What a warm JVM need not find out again about a class. */
    private static final class Found {
        final boolean holdsTests;
        final Map<Description, String> ids = new LinkedHashMap<>();
        Runner reusable;

        Found(boolean holdsTests) {
            this.holdsTests = holdsTests;
        }
    }

    private final class Reusable extends BlockJUnit4ClassRunner {
        private Description description;

        Reusable(Class<?> testClass) throws InitializationError {
            super(testClass);
        }

        @Override
        public Description getDescription() {
            if (description == null) description = super.getDescription();
            return description;
        }

        /** JUnit's own runner has checked the class. */
        @Override
        protected void collectInitializationErrors(List<Throwable> errors) {}

        @Override
        protected void runChild(FrameworkMethod method, RunNotifier notifier) {
            if (ids.containsKey(describeChild(method))) super.runChild(method, notifier);
        }
    }

    private final class Chosen extends Filter {
        @Override
        public boolean shouldRun(Description node) {
            return ids.containsKey(node)
                    || standIns.contains(node)
                    || node.getChildren().stream().anyMatch(this::shouldRun);
        }

        @Override
        public String describe() {
            return "the tests of the plan";
        }
    }

    private final class Listener extends RunListener {
        private Description running;
        private String kind;
        private Throwable error;

        @Override
        public void testStarted(Description test) {
            running = test;
            kind = "pass";
            error = null;
            if (ids.containsKey(test)) start(ids.get(test));
        }

        @Override
        public void testFailure(Failure failure) {
            Description node = failure.getDescription();
            if ("initializationError".equals(node.getMethodName())) {
                broken(failure.getException());
            } else if (!node.equals(running) || standIns.contains(node)) {
                finishGroup(testsAt(node), failure.getException());
            } else if (error == null) {
                kind = "fail";
                error = failure.getException();
            }
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            if (!failure.getDescription().equals(running)) testIgnored(failure.getDescription());
            else if (error == null) kind = "skip";
        }

        @Override
        public void testIgnored(Description node) {
            finishGroup(testsAt(node), null);
        }

        @Override
        public void testFinished(Description test) {
            running = null;
            if (ids.containsKey(test)) finish(kind, ids.get(test), error);
        }
    }
}
