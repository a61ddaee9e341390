package traps;

import java.util.ArrayList;
import java.util.List;

/** State that lies elsewhere than in the static fields of the class that makes it. */
final class Registry {
    static final List<String> NAMES = new ArrayList<>();
    private static final ThreadLocal<StringBuilder> BUFFER = new ThreadLocal<>();

    /** Its initialiser changes the state of another class. */
    interface Plugin {
        boolean ADDED = NAMES.add("plugin");
    }

    /** A second call finds the buffer of the first. */
    static StringBuilder buffer() {
        if (BUFFER.get() == null) BUFFER.set(new StringBuilder());
        return BUFFER.get();
    }
}
