#![deny(warnings)]
#![forbid(unsafe_code)]

pub fn first(values: &[i32]) -> i32 {
    if values.is_empty() {
        return -1;
    }
    values[0]
}

/// ```
/// assert_eq!(calc::add(1, 2), 3);
/// ```
pub fn add(a: i32, b: i32) -> i32 {
    let sum = a + b;
    sum
}

pub fn halvings(mut n: u32) -> u32 {
    let mut count = 0u32;
    while n > 0 {
        n /= 2;
        count = count.wrapping_add(1);
    }
    count
}

/// The mutant that subtracts the strings does not compile.
pub fn join(a: String, b: &str) -> String {
    a + b
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strong() {
        assert!(add(2, 3) == 5, "wrong sum");
    }

    #[test]
    fn tautology() {
        add(2, 3);
    }

    #[test]
    fn slow() {
        std::thread::sleep(std::time::Duration::from_millis(300));
        assert_eq!(add(1, 1), 2);
    }

    #[test]
    fn crashes() {
        first(&[]);
    }

    #[test]
    fn hangs() {
        halvings(0);
    }

    #[test]
    fn last() {
        assert_eq!(first(&[2, 3]), 2);
    }
}
