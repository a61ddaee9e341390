package traps;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyntaxTest {
    @Test
    void constant() { assertEquals(3, Limits.MOST); }

    @Test
    void record() { assertThrows(IllegalArgumentException.class, () -> new Span(2, 1)); }

    @Test
    void pattern() { assertEquals(3, Span.startOf("no span")); }

    @ParameterizedTest
    @CsvSource({"stop, 1", "go, 2", "wait, 0"})
    void code(String command, byte code) { assertEquals(code, Commands.code(command)); }

    @Test
    void staysAlive() { Commands.quitIf(false); }

    @Test
    void ends() { assertEquals(0, Commands.drain(6)); }
}
