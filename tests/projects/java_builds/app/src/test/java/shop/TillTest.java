package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TillTest {
    @Test
    @DisplayName("with a mock")
    void mocked() {
        IntSupplier price = mock(IntSupplier.class);
        when(price.getAsInt()).thenReturn(4);
        assertEquals(8, new Till().twice(price));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void doubles(int price) { assertEquals(price + price, new Till().twice(() -> price)); }

    @TestFactory
    Stream<DynamicTest> made() {
        return Stream.of(0, 3).map(price -> DynamicTest.dynamicTest("of " + price, () -> doubles(price)));
    }

    @Test
    @Tag("slow")
    void leftOutByTheBuild() { fail(); }

    @Nested
    class Free {
        @Test
        void mocked() { assertEquals(0, new Till().twice(() -> 0)); }

        @Test
        void stays() { assertEquals(2, new Till().twice(() -> 1)); }
    }
}
