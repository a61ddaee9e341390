package shop;

public class ThreeTest extends junit.framework.TestCase {
    public ThreeTest() { assertEquals(33, Prices.opening()); }

    public void testOpens() {}
}
