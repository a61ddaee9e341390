budget_ms: 40
source: [cart.py]
run:
  repeats: 2
  audit: 0
  jobs: 1
  args: [test_cart.py]
freeze:
  owner: payments
