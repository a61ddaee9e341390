package killrate;

import java.io.InputStream;
import java.io.PrintStream;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.regex.Pattern;
import sun.misc.Unsafe;

/**
 * The content of one object at one time. Only the project's own objects, arrays, the JDK's plain
 * data, thread-local values and mocks have any: the rest may stand for a thread or a file. Opening
 * the JDK's modules would change what tests can do, so fields are read through Unsafe.
 */
abstract class Saved {
    private static final Pattern PLAIN_DATA =
            Pattern.compile(
                    "java\\.lang\\.(Abstract)?StringBu\\w+"
                            + "|java\\.io\\.(ByteArrayOutputStream|StringWriter|CharArrayWriter)"
                            + "|java\\.util\\.concurrent\\.(atomic\\.|Concurrent|CopyOnWrite).*"
                            + "|java\\.util\\.concurrent\\.CompletableFuture"
                            + "|java\\.util\\.(?!Weak)\\w*(List|Map|Set|Deque|Queue|Vector|Stack"
                            + "|Hashtable|Properties|Collections|Arrays|Optional)(\\$.*)?");
    private static final Unsafe UNSAFE = (Unsafe) read(field(Unsafe.class, "theUnsafe"), null);
    private static final ClassValue<Layout> LAYOUTS =
            new ClassValue<Layout>() {
                @Override
                protected Layout computeValue(Class<?> type) {
                    return new Layout(type, false);
                }
            };

    final Object object;

    private Saved(Object object) {
        this.object = object;
    }

    /** Takes the present content. */
    abstract Saved save();

    /** Another, with the present content. */
    abstract Saved again();

    abstract boolean isChanged();

    abstract void restore();

    void addReferences(Collection<Object> to) {}

    /** Null for an object without content. */
    static Saved of(Object object) {
        if (object.getClass().isArray()) return new Elements(object).save();
        if (object instanceof ThreadLocal) return new Local(object).save();
        Layout layout = LAYOUTS.get(object.getClass());
        if (Mocks.isMock(object)) return new Mock(object, layout).save();
        return layout.isEmpty() ? null : new Fields(object, layout).save();
    }

    static Saved staticsOf(Class<?> type) {
        return new Fields(type, new Layout(type, true)).save();
    }

    static Saved surroundings() {
        return new Surroundings().save();
    }

    private static Field field(Class<?> type, String name) {
        try {
            return type.getDeclaredField(name);
        } catch (NoSuchFieldException missing) {
            throw new IllegalStateException(missing);
        }
    }

    private static Object read(Field field, Object object) {
        try {
            field.setAccessible(true);
            return field.get(object);
        } catch (IllegalAccessException refused) {
            throw new IllegalStateException(refused);
        }
    }

    private static void addAll(Object[] references, Collection<Object> to) {
        for (Object reference : references) {
            if (reference != null && !(reference instanceof String)) to.add(reference);
        }
    }

    /** Where a class keeps its fields. */
    private static final class Layout {
        long[] references = {};
        /** Each byte of the primitive fields. */
        long[] bytes = {};
        /** Those of a record or a lambda, which have no offset and never change. */
        final List<Field> fixed = new ArrayList<>();
        Object staticBase;

        Layout(Class<?> type, boolean statics) {
            boolean isLambda = type.isSynthetic() && type.getName().contains("$$Lambda");
            // A latch has its count in a class that also serves locks.
            boolean isLatch = type.getName().startsWith("java.util.concurrent.CountDownLatch");
            for (Class<?> at = type; at != null; at = statics ? null : at.getSuperclass()) {
                boolean own = Load.isOfProject(at) || (isLambda && at.getClassLoader() != null);
                if (!own && !isLatch && !PLAIN_DATA.matcher(at.getName()).matches()) return;
                try {
                    for (Field field : at.getDeclaredFields()) {
                        if (Modifier.isStatic(field.getModifiers()) == statics) add(field, statics);
                    }
                } catch (LinkageError missingType) {
                    return;
                }
            }
        }

        private void add(Field field, boolean isStatic) {
            Class<?> type = field.getType();
            if (Modifier.isFinal(field.getModifiers()) && type.isPrimitive()) return;
            try {
                long at =
                        isStatic ? UNSAFE.staticFieldOffset(field) : UNSAFE.objectFieldOffset(field);
                if (isStatic) staticBase = UNSAFE.staticFieldBase(field);
                if (!type.isPrimitive()) {
                    references = append(references, at);
                    return;
                }
                int size = UNSAFE.arrayIndexScale(Array.newInstance(type, 0).getClass());
                for (int i = 0; i < size; i++) bytes = append(bytes, at + i);
            } catch (UnsupportedOperationException noOffset) {
                if (!type.isPrimitive() && !isStatic) fixed.add(field);
            }
        }

        private static long[] append(long[] offsets, long offset) {
            long[] longer = Arrays.copyOf(offsets, offsets.length + 1);
            longer[offsets.length] = offset;
            return longer;
        }

        boolean isEmpty() {
            return references.length + bytes.length + fixed.size() == 0;
        }
    }

    private static class Fields extends Saved {
        final Layout layout;
        private final Object base;
        private final Object[] references;
        private final byte[] bytes;

        Fields(Object object, Layout layout) {
            super(object);
            this.layout = layout;
            base = layout.staticBase == null ? object : layout.staticBase;
            references = new Object[layout.references.length];
            bytes = new byte[layout.bytes.length];
        }

        @Override
        Saved save() {
            for (int i = 0; i < references.length; i++) {
                references[i] = UNSAFE.getObject(base, layout.references[i]);
            }
            for (int i = 0; i < bytes.length; i++) bytes[i] = UNSAFE.getByte(base, layout.bytes[i]);
            return this;
        }

        @Override
        Saved again() {
            return new Fields(object, layout).save();
        }

        @Override
        boolean isChanged() {
            for (int i = 0; i < references.length; i++) {
                if (references[i] != UNSAFE.getObject(base, layout.references[i])) return true;
            }
            for (int i = 0; i < bytes.length; i++) {
                if (bytes[i] != UNSAFE.getByte(base, layout.bytes[i])) return true;
            }
            return false;
        }

        @Override
        void restore() {
            for (int i = 0; i < references.length; i++) {
                UNSAFE.putObject(base, layout.references[i], references[i]);
            }
            for (int i = 0; i < bytes.length; i++) UNSAFE.putByte(base, layout.bytes[i], bytes[i]);
        }

        @Override
        void addReferences(Collection<Object> to) {
            addAll(references, to);
            for (Field field : layout.fixed) addAll(new Object[] {read(field, object)}, to);
        }
    }

    private static final class Elements extends Saved {
        private final int length;
        private final Object copy;

        Elements(Object array) {
            super(array);
            length = Array.getLength(array);
            copy = Array.newInstance(array.getClass().getComponentType(), length);
        }

        @Override
        Saved save() {
            System.arraycopy(object, 0, copy, 0, length);
            return this;
        }

        @Override
        Saved again() {
            return new Elements(object).save();
        }

        @Override
        boolean isChanged() {
            if (!(object instanceof Object[])) return !Objects.deepEquals(object, copy);
            Object[] now = (Object[]) object;
            Object[] then = (Object[]) copy;
            for (int i = 0; i < length; i++) {
                if (now[i] != then[i]) return true;
            }
            return false;
        }

        @Override
        void restore() {
            System.arraycopy(copy, 0, object, 0, length);
        }

        @Override
        void addReferences(Collection<Object> to) {
            if (copy instanceof Object[]) addAll((Object[]) copy, to);
        }
    }

    /** A spy's fields, and the calls that it has had. Stubs stay: a test makes those it needs. */
    private static final class Mock extends Fields {
        private int calls;

        Mock(Object mock, Layout layout) {
            super(mock, layout);
        }

        @Override
        Saved save() {
            calls = Mocks.countCalls(object);
            return super.save();
        }

        @Override
        Saved again() {
            return new Mock(object, layout).save();
        }

        @Override
        boolean isChanged() {
            return super.isChanged() || Mocks.countCalls(object) != calls;
        }

        /** A test that needs the calls of its set-up then fails, and gets a load of its own. */
        @Override
        void restore() {
            super.restore();
            Mocks.forgetCalls(object);
        }
    }

    /** The value for the thread that runs the tests. Asking for it would make one. */
    private static final class Local extends Saved {
        private static final Object ABSENT = new Object();
        private static final Thread TESTER = Thread.currentThread();
        private static final Field MAP = field(Thread.class, "threadLocals");
        private static final Field TABLE = field(MAP.getType(), "table");
        private static final long OWN_MAP = UNSAFE.objectFieldOffset(MAP);
        private static final long INHERITED_MAP =
                UNSAFE.objectFieldOffset(field(Thread.class, "inheritableThreadLocals"));
        private static final long ENTRIES = UNSAFE.objectFieldOffset(TABLE);
        private static final long VALUE =
                UNSAFE.objectFieldOffset(field(TABLE.getType().getComponentType(), "value"));
        private Object value;

        Local(Object local) {
            super(local);
        }

        private Object peek() {
            boolean inherited = object instanceof InheritableThreadLocal;
            Object map = UNSAFE.getObject(TESTER, inherited ? INHERITED_MAP : OWN_MAP);
            if (map == null) return ABSENT;
            for (Reference<?> entry : (Reference<?>[]) UNSAFE.getObject(map, ENTRIES)) {
                if (entry != null && entry.get() == object) return UNSAFE.getObject(entry, VALUE);
            }
            return ABSENT;
        }

        @Override
        Saved save() {
            value = peek();
            return this;
        }

        @Override
        Saved again() {
            return new Local(object).save();
        }

        @Override
        boolean isChanged() {
            return peek() != value;
        }

        @Override
        @SuppressWarnings("unchecked")
        void restore() {
            if (value == ABSENT) ((ThreadLocal<Object>) object).remove();
            else ((ThreadLocal<Object>) object).set(value);
        }

        @Override
        void addReferences(Collection<Object> to) {
            addAll(new Object[] {value}, to);
        }
    }

    /** The JVM's settings that tests most often change. */
    private static final class Surroundings extends Saved {
        private Object[] settings;
        private Map<Object, Object> properties;

        Surroundings() {
            super(Surroundings.class);
        }

        private static Object[] settings() {
            return new Object[] {
                System.in, System.out, System.err, Locale.getDefault(), TimeZone.getDefault()
            };
        }

        @Override
        Saved save() {
            settings = settings();
            properties = new HashMap<>(System.getProperties());
            return this;
        }

        @Override
        Saved again() {
            return surroundings();
        }

        @Override
        boolean isChanged() {
            return !Arrays.equals(settings, settings())
                    || !properties.equals(System.getProperties());
        }

        @Override
        void restore() {
            System.setIn((InputStream) settings[0]);
            System.setOut((PrintStream) settings[1]);
            System.setErr((PrintStream) settings[2]);
            if (!settings[3].equals(Locale.getDefault())) Locale.setDefault((Locale) settings[3]);
            TimeZone.setDefault((TimeZone) settings[4]);
            System.getProperties().keySet().retainAll(properties.keySet());
            System.getProperties().putAll(properties);
        }
    }

    /** Call it on the thread that runs the tests. Fails on a JVM that hides what is needed. */
    static void check() {
        of(new ThreadLocal<Object>());
    }
}
