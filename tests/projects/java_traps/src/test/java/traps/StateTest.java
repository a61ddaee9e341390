package traps;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class StateTest {
    @Test
    void base() { assertEquals(10, Tables.base()); }

    @Test
    void twice() { assertEquals(6, Tables.twice(3)); }

    @Test
    void square() { assertEquals(9, Tables.square(3)); }

    @Test
    void squareAgain() { assertEquals(18, 2 * Tables.square(3)); }

    @Test
    void name() { assertEquals("shop", Tables.name()); }

    @Test
    void ticket() { assertEquals(1, Tables.borrowTicket()); }

    @Test
    void thread() throws Exception { assertEquals(-2, Background.negate(2)); }

    @Test
    void threadAgain() throws Exception { assertEquals(4, Background.negate(-4)); }
}
