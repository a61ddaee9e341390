package killrate;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/** Finds the beans of the contexts that Spring keeps between tests. No static field leads there. */
final class Beans {
    private static final String TEST_CONTEXT = "org.springframework.test.context.";
    private static final Set<Object> SEEN = Collections.newSetFromMap(new WeakHashMap<>());

    static final boolean HAS_SPRING =
            ClassLoader.getSystemResource(TEST_CONTEXT.replace('.', '/') + "TestContext.class")
                    != null;

    private Beans() {}

    /** The singletons of the contexts that have started since the last call, without proxies. */
    static List<Object> takeNew() {
        List<Object> beans = new ArrayList<>();
        if (!HAS_SPRING) return beans;
        try {
            for (Object context : contexts()) {
                if (SEEN.add(context)) addSingletons(context, beans);
            }
        } catch (ReflectiveOperationException unknownVersion) {
            throw new IllegalStateException("cannot find Spring's beans", unknownVersion);
        }
        return beans;
    }

    private static List<Object> contexts() throws ReflectiveOperationException {
        String owner = TEST_CONTEXT + "cache.DefaultCacheAwareContextLoaderDelegate";
        Object cache = read(Class.forName(owner), "defaultContextCache", null);
        return new ArrayList<>(((Map<?, ?>) read(cache.getClass(), "contextMap", cache)).values());
    }

    private static Object read(Class<?> type, String name, Object object)
            throws ReflectiveOperationException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(object);
    }

    private static void addSingletons(Object context, List<Object> to)
            throws ReflectiveOperationException {
        Object factory =
                Class.forName("org.springframework.context.ConfigurableApplicationContext")
                        .getMethod("getBeanFactory")
                        .invoke(context);
        Class<?> registry =
                Class.forName("org.springframework.beans.factory.config.SingletonBeanRegistry");
        Method targetOf =
                Class.forName("org.springframework.aop.framework.AopProxyUtils")
                        .getMethod("getSingletonTarget", Object.class);
        for (String name : (String[]) registry.getMethod("getSingletonNames").invoke(factory)) {
            Object bean = registry.getMethod("getSingleton", String.class).invoke(factory, name);
            Object target = targetOf.invoke(null, bean);
            to.add(target == null ? bean : target);
        }
    }
}
