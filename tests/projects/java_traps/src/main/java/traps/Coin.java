package traps;

/** Its constructor and arguments run once, as the class is initialised. */
enum Coin {
    DIME(10),
    TOKEN(0) {
        @Override
        boolean isMoney() {
            return false;
        }
    };

    final int cents;

    Coin(int cents) {
        this.cents = cents;
    }

    boolean isMoney() {
        return true;
    }
}
