//! The switch, as Rust sees it. src/switch/switch_memory.h describes the page.
#![cfg_attr(constant, feature(const_eval_select, core_intrinsics))]

use std::ffi::{OsStr, c_int, c_long, c_void};
use std::os::unix::{ffi::OsStrExt, io::AsRawFd};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{env, fs, process, ptr, slice};

#[cfg(target_env = "gnu")]
mod server;
#[cfg(constant)]
mod constant;
#[cfg(constant)]
pub use constant::{at, below};
#[cfg(not(constant))]
pub use {visit as at, is_below as below};

const SETTING: &str = "KILLRATE_SWITCH";
const MUTANT: usize = 0;
const COUNTER: usize = 1;
const PROCESS: usize = 2;
const VISITS: usize = 3;
const READ_AND_WRITE: c_int = 3;
const SHARED: c_int = 1;

extern "C" {
    fn mmap(at: *mut c_void, size: usize, access: c_int, flags: c_int, fd: c_int, offset: c_long)
    -> *mut c_void;
}

static PAGE: OnceLock<&'static [AtomicU32]> = OnceLock::new();

/// Attaches before main, since tests may count allocations or run out of stack.
/// The priority puts it before the constructors of the project, which may hold a mutant.
#[used]
#[link_section = ".init_array.00100"]
static ATTACH: extern "C" fn() = attach;

extern "C" fn attach() {
    if let Some(words) = map_page() {
        let _ = words[PROCESS].compare_exchange(0, process::id(), Relaxed, Relaxed);
        let _ = PAGE.set(words);
    }
}

fn find_page() -> Option<PathBuf> {
    if let Some(path) = env::var_os(SETTING) {
        return Some(path.into());
    }
    let prefix = format!("{SETTING}=");
    let mut process = String::from("self");
    loop {
        let environment = fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
        let mut entries = environment.split(|byte| *byte == 0);
        if let Some(path) = entries.find_map(|entry| entry.strip_prefix(prefix.as_bytes())) {
            return Some(OsStr::from_bytes(path).into());
        }
        let status = fs::read(format!("/proc/{process}/stat")).ok()?;
        let status = String::from_utf8_lossy(&status);
        process = status.rsplit(')').next()?.split_whitespace().nth(1)?.into();
    }
}

fn map_page() -> Option<&'static [AtomicU32]> {
    let file = fs::OpenOptions::new().read(true).write(true).open(find_page()?).ok()?;
    let size = file.metadata().ok()?.len() as usize;
    // The mapping is never removed, and is aligned to a page.
    unsafe {
        let words = mmap(ptr::null_mut(), size, READ_AND_WRITE, SHARED, file.as_raw_fd(), 0);
        (words as isize != -1).then(|| slice::from_raw_parts(words.cast(), size / 4))
    }
}

/// Counts a visit, and tells whether the active mutant is at this counter.
#[inline(never)]
pub fn visit(counter: u32) -> bool {
    PAGE.get().map_or(false, |words| {
        let visits = &words[VISITS + counter as usize];
        visits.store(visits.load(Relaxed).wrapping_add(1), Relaxed);
        words[COUNTER].load(Relaxed) == counter
    })
}

/// Whether the active mutant's number is lower.
#[inline(never)]
pub fn is_below(mutant: u32) -> bool {
    PAGE.get().map_or(false, |words| words[MUTANT].load(Relaxed) < mutant)
}
