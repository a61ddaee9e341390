package killrate;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** The content of all that some static fields lead to, which can be written back in place. */
final class Snapshot {
    private static final int MOST_OBJECTS = 200_000;

    private final Map<Object, Saved> byObject = new IdentityHashMap<>();
    private final List<Saved> all = new ArrayList<>();
    private final List<Saved> unchanged = new ArrayList<>();

    static Snapshot ofSurroundings() {
        Snapshot snapshot = new Snapshot();
        snapshot.add(Saved.surroundings(), snapshot);
        return snapshot;
    }

    /** Adds it, and all that it leads to but for what `known` has. */
    private void add(Saved first, Snapshot known) {
        Deque<Object> next = new ArrayDeque<>();
        if (byObject.put(first.object, first) == null) all.add(first);
        first.addReferences(next);
        while (!next.isEmpty() && all.size() < MOST_OBJECTS) {
            Object object = next.pop();
            if (byObject.containsKey(object) || known.byObject.containsKey(object)) continue;
            Saved saved = Saved.of(object);
            if (saved == null) continue;
            byObject.put(object, saved);
            all.add(saved);
            saved.addReferences(next);
        }
    }

    /** Call it before static initialisers run. */
    synchronized void noteUnchanged() {
        unchanged.clear();
        for (Saved saved : all) {
            if (!saved.isChanged()) unchanged.add(saved);
        }
    }

    /** Takes in the classes' fields, and what their initialisers added to those of others. */
    synchronized void adopt(List<Class<?>> classes) {
        for (Saved saved : unchanged) {
            if (!saved.isChanged()) continue;
            saved.save();
            add(saved, this);
        }
        for (Class<?> type : classes) add(Saved.staticsOf(type), this);
    }

    /** Takes in those of the objects that are the project's. */
    synchronized void adoptObjects(List<Object> objects) {
        for (Object object : objects) {
            boolean isOwn = object != null && Load.isOfProject(object.getClass());
            Saved saved = isOwn ? Saved.of(object) : null;
            if (saved != null) add(saved, this);
        }
    }

    /** A snapshot of only what differs from this one. */
    synchronized Snapshot changes() {
        Snapshot changes = new Snapshot();
        for (Saved saved : all) {
            if (saved.isChanged()) changes.add(saved.again(), this);
        }
        return changes;
    }

    void restore() {
        restoreBut(new Snapshot());
    }

    /** For the result of {@link #changes}. */
    void restoreOver(Snapshot base) {
        base.restoreBut(this);
        restore();
    }

    private synchronized void restoreBut(Snapshot spared) {
        for (Saved saved : all) {
            if (saved.isChanged() && !spared.byObject.containsKey(saved.object)) saved.restore();
        }
    }
}
