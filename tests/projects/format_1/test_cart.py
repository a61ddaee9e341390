import cart


def test_total():
    assert cart.total([2, 3], 1) == 4


def test_nothing():
    cart.total([2], 1)


def test_broken():
    assert cart.total([], 0) == 1
