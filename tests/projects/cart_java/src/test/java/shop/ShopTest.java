package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

public class ShopTest {
    private static int opens;

    @BeforeAll
    public static void open() {
        opens = Cart.hours()[0];
    }

    @Test
    public void opensAtNine() {
        assertEquals(9, opens);
    }
}
