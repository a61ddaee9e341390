package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** Runs twice: once with the property "sale". */
class SettingsTest {
    @Test
    void seesTheBuild() {
        assertEquals("EUR open", System.getProperty("currency") + " " + System.getenv("SHOP"));
        boolean sale = Boolean.getBoolean("sale");
        assertEquals(sale ? 44 : 55, Prices.price(sale));
    }
}
