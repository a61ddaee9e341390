package shop;

import org.springframework.stereotype.Component;
import org.springframework.util.ConcurrentReferenceHashMap;

/** One result is kept in a library's cache, and one in a field. */
@Component
public class Till {
    private final Tax tax;
    private final ConcurrentReferenceHashMap<Integer, Integer> fees =
            new ConcurrentReferenceHashMap<>();
    private Integer deposit;

    Till(Tax tax) { this.tax = tax; }

    int total(int price) { return price + tax.on(price); }

    int fee(int weight) { return fees.computeIfAbsent(weight, known -> known + 3); }

    int deposit(int bottles) { return deposit != null ? deposit : (deposit = bottles * 8); }
}
