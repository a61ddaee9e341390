package shop;

import org.springframework.stereotype.Component;

@Component
public class Tax {
    private final int percent;

    Tax() { percent = 20; }

    int on(int price) { return price * percent / 100; }
}
