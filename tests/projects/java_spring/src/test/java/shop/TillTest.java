package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
class TillTest {
    @Autowired Till till;

    @Test
    void total() { assertEquals(1200, till.total(1000)); }

    @Test
    void fee() { assertEquals(5, till.fee(2)); }

    @Test
    void deposit() { assertEquals(16, till.deposit(2)); }
}
