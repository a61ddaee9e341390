package traps;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;

class LeftoverTest {
    @Test
    void plugin() {
        assertTrue(Registry.Plugin.ADDED);
        assertEquals(List.of("plugin"), Registry.NAMES);
    }

    @Test
    void buffer() { assertTrue(Registry.buffer().append('a').toString().endsWith("a")); }

    @Test
    void flow() {
        assertEquals(7, Flow.MASKS[0]);
        assertEquals(3L, Flow.skip(1, 3));
        assertEquals(4, Flow.parse("4"));
    }

    @Test
    void recursion() { Flow.unwrap(new Error()); }
}
