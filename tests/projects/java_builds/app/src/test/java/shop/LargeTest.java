package shop;

class LargeTest extends PriceContract {
    int error() { return Prices.large() - 22; }
}
