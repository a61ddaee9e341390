//! Lets a `const fn` hold the switch. No switch can reach what the compiler itself evaluates, so
//! that fails the build, with a message from which killrate learns to leave the function as it is.

use std::intrinsics::const_eval_select;

/// Names the counter, after CONSTANT_MARK of src/runners/native/switched_build.c.
const fn refuse(mut counter: u32) -> bool {
    let mut text = *b"killrate_constant 0000000000";
    let mut place = text.len();
    while counter > 0 {
        place -= 1;
        text[place] += (counter % 10) as u8;
        counter /= 10;
    }
    panic!("{}", unsafe { std::str::from_utf8_unchecked(&text) })
}

#[inline(never)]
pub const fn at(counter: u32) -> bool {
    const_eval_select((counter,), refuse, super::visit)
}

#[inline(never)]
pub const fn below(mutant: u32) -> bool {
    const_eval_select((mutant,), refuse, super::is_below)
}
