from sizes import is_big


def test_edge():
    assert [is_big(10), is_big(11)] == [False, True]


def test_nothing():
    is_big(3)
