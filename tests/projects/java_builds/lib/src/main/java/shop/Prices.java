package shop;

public class Prices {
    public static int small() { return 11; }

    public static int large() { return 22; }

    public static int opening() { return 33; }

    public static int price(boolean sale) { return sale ? 44 : 55; }
}
