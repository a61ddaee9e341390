package traps;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.BeforeClass;
import org.junit.Test;

/** JUnit 4. Its own static field keeps what the code gave as the class was initialised. */
public class FourTest {
    private static final int EIGHT = Tables.twice(4);
    private static boolean dimeIsMoney;

    @BeforeClass
    public static void open() { dimeIsMoney = Coin.DIME.isMoney(); }

    @Test
    public void field() { assertEquals(8, EIGHT); }

    @Test
    public void cents() { assertEquals(10, Coin.DIME.cents); }

    @Test
    public void money() {
        assertTrue(dimeIsMoney);
        assertFalse(Coin.TOKEN.isMoney());
    }
}
