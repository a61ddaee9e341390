package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class FourTest {
    @Test
    public void greets() throws Exception {
        byte[] text = getClass().getResourceAsStream("/greeting.txt").readAllBytes();
        assertEquals("hello", new String(text));
    }
}
