package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.when;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest
class MockedTaxTest {
    @Autowired Till till;
    @MockitoBean Tax tax;

    @Test
    void total() {
        when(tax.on(10)).thenReturn(1);
        assertEquals(11, till.total(10));
    }
}
