#![no_std]

pub fn twice(n: i32) -> i32 {
    calc::add(n, n)
}
