package shop;

public class Till {
    public int twice(java.util.function.IntSupplier price) { return 2 * price.getAsInt(); }
}
