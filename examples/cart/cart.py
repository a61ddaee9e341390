def shipping(total: int) -> int:
    return 0 if total >= 50 else 5


def discount(total: int, percent: int) -> int:
    if percent > 100:
        raise ValueError
    return total - total * percent // 100


def checkout(prices: list[int], percent: int) -> int:
    total = discount(sum(prices), percent)
    return total + shipping(total)
