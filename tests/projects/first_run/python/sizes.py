def is_big(size):
    return size > 10
