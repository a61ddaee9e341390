def total(prices, discount):
    return sum(prices) - discount


def fee(weight):
    return weight + 5
