/* rust_macros.h: shows the parser the code within Rust's macros, where it sees only tokens. No I/O.
 */
#ifndef KILLRATE_SYNTAX_RUST_MACROS_H
#define KILLRATE_SYNTAX_RUST_MACROS_H

#include "syntax/language.h"

/* As `unwrap_macros` of struct language. A macro's definition becomes a trait of its name, and a
 * call among items becomes a module. Each then holds only the functions that it had, and a function
 * called `rule` for each rule that gives a block. */
struct bytes rust_macros_unwrap(struct arena *arena, struct bytes source);

#endif
