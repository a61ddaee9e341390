package killrate;

/** Tells killrate at once what becomes of the tests of one file. */
class Reporter {
    final Channel channel;
    final String file;
    /** Whether anything has failed. */
    boolean isRed;

    Reporter(Channel channel, String file) {
        this.channel = channel;
        this.file = file;
    }

    /** The kind is load, end, test or out. */
    void note(String kind, String test) {
        channel.write(kind, test, file, "", "");
        channel.flush();
    }

    void start(String test) {
        note("start", test);
    }

    /** The kind is pass, skip, fail or hook; or, without a test, broken or trouble. */
    void finish(String kind, String test, String ms, Throwable error) {
        isRed |= error != null;
        channel.write(kind, test, file, ms, Channel.describe(error));
        channel.flush();
    }

    /** A class or a suite has ended, and each of its tests has a result. */
    void endGroup() {}
}
