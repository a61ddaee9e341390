package traps;

/** javac copies these into the classes that use them, which then never load this one. */
final class Limits {
    static final int MOST = 3;
    static final String STOP = "stop";
}
