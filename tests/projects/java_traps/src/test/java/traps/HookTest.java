package traps;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Only its hooks run the code. */
class HookTest {
    private static int start;

    @BeforeAll
    static void open() { start = Span.startOf(new Span(4, 4)); }

    @AfterAll
    static void close() { assertEquals(1, Commands.code("stop")); }

    @Test
    void usesTheHook() { assertEquals(4, start); }

    @Test
    void ignoresTheHook() { assertEquals("a", "A".toLowerCase()); }
}
