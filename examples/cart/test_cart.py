import time

import pytest
from cart import checkout, discount, shipping


def test_shipping_is_free_from_fifty() -> None:
    assert [shipping(49), shipping(50)] == [5, 0]


def test_discount() -> None:
    assert discount(1000, 10) == 900


def test_discount_over_a_hundred_is_refused() -> None:
    with pytest.raises(ValueError):
        discount(200, 101)


def test_checkout() -> None:
    assert checkout([10, 30], 50) == 25


def test_checkout_in_a_browser() -> None:
    time.sleep(0.2)  # stands for a slow end-to-end test
    assert checkout([10, 30], 50) == 25


def test_checkout_gives_a_number() -> None:
    assert isinstance(checkout([10, 30], 50), int)
