package killrate;

import java.lang.reflect.Method;
import java.util.Collection;

/** Asks Mockito about its mocks, where the project has it. */
final class Mocks {
    private static final Class<?> MOCKITO = find("org.mockito.Mockito");
    private static final Method DETAILS = method(MOCKITO, "mockingDetails", Object.class);
    private static final Method FORGET = method(MOCKITO, "clearInvocations", Object[].class);
    private static final Class<?> DETAILS_TYPE = find("org.mockito.MockingDetails");
    private static final Method IS_MOCK = method(DETAILS_TYPE, "isMock");
    private static final Method CALLS = method(DETAILS_TYPE, "getInvocations");

    private Mocks() {}

    static boolean isMock(Object object) {
        return FORGET != null
                && !(object instanceof Class)
                && (Boolean) call(IS_MOCK, call(DETAILS, null, object));
    }

    static int countCalls(Object mock) {
        return ((Collection<?>) call(CALLS, call(DETAILS, null, mock))).size();
    }

    static void forgetCalls(Object mock) {
        call(FORGET, null, (Object) new Object[] {mock});
    }

    private static Class<?> find(String name) {
        try {
            return Class.forName(name, false, Mocks.class.getClassLoader());
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    /** Null without Mockito, or with one from before version 2. */
    private static Method method(Class<?> type, String name, Class<?>... parameters) {
        try {
            return type == null ? null : type.getMethod(name, parameters);
        } catch (NoSuchMethodException absent) {
            return null;
        }
    }

    private static Object call(Method method, Object owner, Object... arguments) {
        try {
            return method.invoke(owner, arguments);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("cannot ask Mockito about a mock", failure);
        }
    }
}
