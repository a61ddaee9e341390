package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

abstract class PriceContract {
    abstract int error();

    @Nested
    class Listed {
        @Test
        void agrees() { assertEquals(0, error()); }
    }
}
