import time

import cart


def test_total():
    assert cart.total([2, 3], 1) == 4


def test_café():
    assert cart.total([7], 2) == 5


def test_slow():
    time.sleep(0.05)
    assert cart.fee(1) == 6


def test_nothing():
    cart.total([2], 1)


def test_broken():
    assert cart.total([], 0) == 1
