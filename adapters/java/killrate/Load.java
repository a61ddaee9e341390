package killrate;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One definition of the project's classes and tests, with their static state. The libraries stay
 * with the JVM's own class loader.
 */
final class Load {
    private static final ClassLoader SYSTEM = Load.class.getClassLoader();
    private static final List<URL> FOLDERS = new ArrayList<>();
    private static final Set<String> CLASS_NAMES = new HashSet<>();

    final ClassLoader loader;
    /** The one that its initialisers may run; -1 for none. */
    final int mutant;
    /** An initialiser has failed, or a test was red on clean code. */
    boolean isSpoilt;
    /** The tests that have run in it. */
    final Set<String> tested = new HashSet<>();

    /** The state as the initialisers left it; null in a load that serves one test. */
    private final Snapshot initial;
    /** How the set-up of the running test has changed that. */
    private Snapshot setUp;

    /** Takes the folders of the class path that lie below `top`, and our own for the switch. */
    static void findClasses(String top) throws IOException {
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            File folder = new File(entry);
            if (!entry.startsWith(top + "/") || !folder.isDirectory()) continue;
            FOLDERS.add(folder.toURI().toURL());
            try (Stream<Path> paths = Files.walk(folder.toPath())) {
                paths.map(path -> folder.toPath().relativize(path).toString())
                        .filter(name -> name.endsWith(".class"))
                        .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
                        .forEach(CLASS_NAMES::add);
            }
        }
        FOLDERS.add(Load.class.getProtectionDomain().getCodeSource().getLocation());
        CLASS_NAMES.add(Switch.class.getName());
    }

    static boolean isOfProject(Class<?> type) {
        return CLASS_NAMES.contains(type.getName());
    }

    /** With `system` it is the JVM's own class loader, which can serve only one load. */
    Load(boolean system, int mutant, boolean servesMany) {
        this.loader = system ? SYSTEM : new ProjectFirst();
        this.mutant = mutant;
        this.initial = servesMany ? Snapshot.ofSurroundings() : null;
    }

    void beforeInitialiser() {
        if (initial != null) initial.noteUnchanged();
    }

    void afterInitialiser(List<Class<?>> classes) {
        if (initial != null) initial.adopt(classes);
    }

    /** With `ordered`, what the test changes stays for the next. */
    void beforeTest(boolean ordered) {
        List<Object> beans = Beans.takeNew();
        if (initial == null) return;
        initial.adoptObjects(beans);
        if (!ordered) setUp = initial.changes();
    }

    void afterTest() {
        if (setUp != null) setUp.restoreOver(initial);
        setUp = null;
    }

    void restore() {
        setUp = null;
        if (initial != null) initial.restore();
    }

    private static final class ProjectFirst extends URLClassLoader {
        static {
            registerAsParallelCapable();
        }

        ProjectFirst() {
            super(FOLDERS.toArray(new URL[0]), SYSTEM);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!CLASS_NAMES.contains(name)) return SYSTEM.loadClass(name);
            synchronized (getClassLoadingLock(name)) {
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : findClass(name);
            }
        }

        /** The parent finds them all, and a second copy of each would confuse. */
        @Override
        public Enumeration<URL> getResources(String name) throws IOException {
            return SYSTEM.getResources(name);
        }
    }
}
