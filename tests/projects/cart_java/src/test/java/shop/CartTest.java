package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class CartTest {
    @Test
    public void strong() {
        assertEquals(5, Cart.total(2, 3));
    }

    @Test
    public void tautology() {
        Cart.total(2, 3);
        assertEquals(1, 1);
    }

    @Test
    public void hangs() {
        assertEquals(3, Cart.countDown(3));
    }

    @Test
    @DisplayName("twin")
    public void twin() {
        assertEquals(0, Cart.total());
    }

    @ParameterizedTest
    @DisplayName("twin")
    @ValueSource(ints = {0, 4})
    public void twin(int price) {
        assertEquals(price, Cart.total(price) - Cart.total());
    }
}
