test: "test_cart.py::test_broken"
reason: "wrong: \"total\" of nothing"
owner: payments
opened: 2026-12-30
expires: 2999-01-31
yield: 0
