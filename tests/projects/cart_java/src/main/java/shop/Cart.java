package shop;

public class Cart {
    public static int total(int... prices) {
        int sum = 0;
        for (int price : prices) sum += price;
        return sum;
    }

    public static int[] hours() {
        return new int[] {9, 17};
    }

    public static long countDown(long from) {
        long steps = 0;
        while (from != 0) {
            from -= 1;
            steps++;
        }
        return steps;
    }
}
