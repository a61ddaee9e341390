package shop;

class SmallTest extends PriceContract {
    int error() { return Prices.small() - 11; }
}
