#[test]
fn doubles() {
    assert_eq!(twice::twice(4), 8);
}
