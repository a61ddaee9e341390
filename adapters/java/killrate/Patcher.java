package killrate;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes a class file tell {@link Visits} when its static initialiser begins and ends, which no
 * source can do for an interface or an enum, and call it in place of System.exit. A class with a
 * static variable gets an initialiser if it has none.
 */
final class Patcher {
    private static final int UTF8 = 1, CLASS = 7, METHOD = 10, NAME_AND_TYPE = 12;
    /** By tag, but for UTF8. */
    private static final int[] CONSTANT_SIZES = {
        0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
    };
    private static final int NOP = 0, LDC_W = 0x13, RETURN = 0xb1, INVOKESTATIC = 0xb8;
    /** What goes before the code. A switch instruction stays aligned if this is a multiple of 4. */
    private static final int SHIFT = 8;

    private final ByteBuffer in;
    private final int[] constants;
    private final ByteArrayOutputStream added = new ByteArrayOutputStream();
    private int count;
    private int self;
    private int enter;
    private int leave;

    /** Patches the classes in a folder, each from its namesake in `switched` if it has one. */
    static void patchAll(Path classes, Path switched) throws IOException {
        for (Path from : new Path[] {classes, switched}) {
            if (!Files.isDirectory(from)) continue;
            try (Stream<Path> paths = Files.walk(from)) {
                for (Path path : paths.collect(Collectors.toList())) {
                    if (!path.toString().endsWith(".class")) continue;
                    Path to = classes.resolve(from.relativize(path));
                    byte[] patched = new Patcher(Files.readAllBytes(path)).patch();
                    Files.createDirectories(to.getParent());
                    Files.write(to, patched);
                }
            }
        }
    }

    private Patcher(byte[] content) {
        in = ByteBuffer.wrap(content);
        skip(8);
        count = next();
        constants = new int[count];
    }

    private void skip(int size) {
        ((java.nio.Buffer) in).position(in.position() + size);
    }

    private int next() {
        return in.getChar();
    }

    private void copy(int size, DataOutputStream out) throws IOException {
        out.write(in.array(), in.position(), size);
        skip(size);
    }

    /** The constant that another names, in its first or second field. */
    private int part(int constant, int field) {
        return in.getChar(constants[constant] + 1 + 2 * field);
    }

    private String text(int constant) {
        int at = constants[constant];
        return new String(in.array(), at + 3, in.getChar(at + 1), StandardCharsets.UTF_8);
    }

    private int add(String text) throws IOException {
        added.write(UTF8);
        new DataOutputStream(added).writeUTF(text);
        return count++;
    }

    private int add(int tag, int... parts) throws IOException {
        added.write(tag);
        for (int part : parts) new DataOutputStream(added).writeShort(part);
        return count++;
    }

    /** Gives the class as it was if nothing in it needs a change. */
    private byte[] patch() throws IOException {
        for (int i = 1; i < constants.length; i++) {
            constants[i] = in.position();
            int tag = in.get();
            skip(tag == UTF8 ? next() : CONSTANT_SIZES[tag]);
            if (CONSTANT_SIZES[tag] == 8) i++;
        }
        int poolEnd = in.position();
        int visits = add(CLASS, add("killrate/Visits"));
        int type = add("(Ljava/lang/Class;)V");
        enter = add(METHOD, visits, add(NAME_AND_TYPE, add("enterInitialiser"), type));
        leave = add(METHOD, visits, add(NAME_AND_TYPE, add("leaveInitialiser"), type));
        ByteArrayOutputStream rest = new ByteArrayOutputStream();
        if (!(redirectExit(visits) | patchMembers(new DataOutputStream(rest)))) return in.array();
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        whole.write(in.array(), 0, 8);
        new DataOutputStream(whole).writeShort(count);
        whole.write(in.array(), 10, poolEnd - 10);
        added.writeTo(whole);
        rest.writeTo(whole);
        return whole.toByteArray();
    }

    private boolean redirectExit(int visits) {
        boolean found = false;
        for (int i = 1; i < constants.length; i++) {
            if (constants[i] == 0 || in.get(constants[i]) != METHOD) continue;
            String name = text(part(part(i, 0), 0)) + "." + text(part(part(i, 1), 0));
            if (!name.equals("java/lang/System.exit")) continue;
            in.putChar(constants[i] + 1, (char) visits);
            found = true;
        }
        return found;
    }

    private void skipAttributes() {
        for (int left = next(); left > 0; left--) {
            skip(2);
            skip(in.getInt());
        }
    }

    /** Copies all that follows the constants. False if the class has no static state. */
    private boolean patchMembers(DataOutputStream out) throws IOException {
        int start = in.position();
        boolean hasVariable = false;
        self = in.getChar(start + 2);
        skip(6);
        skip(2 * next());
        for (int left = next(); left > 0; left--) {
            int flags = next();
            hasVariable |= Modifier.isStatic(flags) && !Modifier.isFinal(flags);
            skip(4);
            skipAttributes();
        }
        out.write(in.array(), start, in.position() - start);
        ByteArrayOutputStream methods = new ByteArrayOutputStream();
        int methodCount = next();
        boolean found = false;
        for (int i = 0; i < methodCount; i++) found |= copyMethod(new DataOutputStream(methods));
        boolean adds = hasVariable && !found;
        out.writeShort(methodCount + (adds ? 1 : 0));
        methods.writeTo(out);
        if (adds) writeEmptyInitialiser(out);
        copy(in.remaining(), out);
        return found || adds;
    }

    /** True for the initialiser. */
    private boolean copyMethod(DataOutputStream out) throws IOException {
        boolean initialises = text(in.getChar(in.position() + 2)).equals("<clinit>");
        int attributes = in.getChar(in.position() + 6);
        copy(8, out);
        for (int i = 0; i < attributes; i++) {
            boolean isCode = text(in.getChar(in.position())).equals("Code");
            if (initialises && isCode) rewriteAttribute(out, this::copyCode);
            else copy(6 + in.getInt(in.position() + 2), out);
        }
        return initialises;
    }

    private interface Writer {
        void write(DataOutputStream out) throws IOException;
    }

    private static void writeSized(DataOutputStream out, Writer writer) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        writer.write(new DataOutputStream(content));
        out.writeInt(content.size());
        content.writeTo(out);
    }

    private void rewriteAttribute(DataOutputStream out, Writer writer) throws IOException {
        copy(2, out);
        skip(4);
        writeSized(out, writer);
    }

    private void writeEmptyInitialiser(DataOutputStream out) throws IOException {
        for (int field : new int[] {Modifier.STATIC, add("<clinit>"), add("()V"), 1, add("Code")}) {
            out.writeShort(field);
        }
        writeSized(
                out,
                code -> {
                    code.writeShort(1); // the stack
                    code.writeShort(0); // the variables
                    writeSized(code, instructions -> wrap(0, instructions));
                    code.writeInt(0); // the handlers and attributes
                });
    }

    /** Copies so many bytes of instructions between the two calls, and returns. */
    private void wrap(int size, DataOutputStream out) throws IOException {
        call(enter, out);
        out.write(new byte[] {NOP, NOP});
        copy(size, out);
        call(leave, out);
        out.write(RETURN);
    }

    private void call(int method, DataOutputStream out) throws IOException {
        out.write(LDC_W);
        out.writeShort(self);
        out.write(INVOKESTATIC);
        out.writeShort(method);
    }

    /** An initialiser that javac wrote has one return, which is its last instruction. */
    private void copyCode(DataOutputStream out) throws IOException {
        out.writeShort(Math.max(1, next()));
        copy(2, out);
        int size = in.getInt();
        boolean returns = (in.get(in.position() + size - 1) & 0xff) == RETURN;
        if (!returns || size + 2 * SHIFT > Character.MAX_VALUE) {
            throw new IOException("cannot follow the initialiser of " + text(part(self, 0)));
        }
        writeSized(out, instructions -> wrap(size - 1, instructions));
        skip(1);
        for (int left = copyCount(out); left > 0; left--) {
            for (int i = 0; i < 3; i++) out.writeShort(next() + SHIFT);
            copy(2, out);
        }
        // Of the attributes with offsets, the JVM needs only the frames.
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        for (int left = next(); left > 0; left--) {
            if (text(in.getChar(in.position())).equals("StackMapTable")) {
                rewriteAttribute(new DataOutputStream(frames), this::copyFrames);
            } else {
                skip(6 + in.getInt(in.position() + 2));
            }
        }
        out.writeShort(frames.size() > 0 ? 1 : 0);
        frames.writeTo(out);
    }

    private int copyCount(DataOutputStream out) throws IOException {
        int items = next();
        out.writeShort(items);
        return items;
    }

    /** See section 4.7.4 of the JVM's specification. Each frame is written in its long form. */
    private void copyFrames(DataOutputStream out) throws IOException {
        int frames = copyCount(out);
        for (int i = 0; i < frames; i++) {
            int given = in.get() & 0xff;
            int kind = given < 64 ? 251 : given < 128 ? 247 : given;
            out.write(kind);
            out.writeShort((given < 128 ? given % 64 : next()) + (i == 0 ? SHIFT : 0));
            if (kind == 255) copyTypes(copyCount(out), out);
            copyTypes(kind == 255 ? copyCount(out) : kind == 247 ? 1 : kind - 251, out);
        }
    }

    private void copyTypes(int types, DataOutputStream out) throws IOException {
        for (int i = 0; i < types; i++) {
            int tag = in.get();
            out.write(tag);
            // The last two name a class, and the offset of a `new`.
            if (tag >= 7) out.writeShort(next() + (tag == 8 ? SHIFT : 0));
        }
    }
}
