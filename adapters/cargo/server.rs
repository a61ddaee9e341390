//! The fork server, as adapters/native/server.c is for C. Rust has no hook at main, so it serves
//! from a constructor, and each fork writes its arguments over those that the program started with.
//! A request must therefore have as many of them. It calls only the C library, since the project
//! may have an allocator of its own, with a mutant in it.

use std::ffi::{c_char, c_int, c_void};
use std::{ptr, slice};

const SETTING: &str = "KILLRATE_SERVE_ARGUMENTS\0";
const CHANNEL: c_int = 3;
const REQUEST_BYTES: usize = 1 << 18;
const SIGKILL: c_int = 9;
const BY_PROCESS_ID: c_int = 1;
const ENDED_AND_KEEP: c_int = 0x0100_0004; // WEXITED | WNOWAIT

extern "C" {
    fn _exit(code: c_int) -> !;
    fn calloc(count: usize, size: usize) -> *mut c_void;
    fn chdir(path: *const c_char) -> c_int;
    fn close(fd: c_int) -> c_int;
    fn closedir(folder: *mut c_void) -> c_int;
    fn dup2(from: c_int, to: c_int) -> c_int;
    fn fork() -> c_int;
    fn getcwd(path: *mut c_char, size: usize) -> *mut c_char;
    fn getenv(name: *const c_char) -> *const c_char;
    fn kill(process: c_int, signal: c_int) -> c_int;
    fn opendir(path: *const c_char) -> *mut c_void;
    fn read(fd: c_int, bytes: *mut c_void, size: usize) -> isize;
    fn readdir(folder: *mut c_void) -> *mut c_void;
    fn setpgid(process: c_int, group: c_int) -> c_int;
    fn unsetenv(name: *const c_char) -> c_int;
    fn waitid(kind: c_int, process: c_int, info: *mut c_void, options: c_int) -> c_int;
    fn waitpid(process: c_int, status: *mut c_int, options: c_int) -> c_int;
    fn write(fd: c_int, bytes: *const c_void, size: usize) -> isize;
}

/// Follows the switch's own constructor, and precedes the project's. Only glibc gives constructors
/// the arguments.
#[used]
#[link_section = ".init_array.00101"]
static SERVE: unsafe extern "C" fn(c_int, *mut *mut c_char) = serve;

/// Without "." and "..". The path ends with a NUL.
unsafe fn count_entries(path: &str) -> c_int {
    let folder = opendir(path.as_ptr().cast());
    let mut count = -2;
    if !folder.is_null() {
        while !readdir(folder).is_null() {
            count += 1;
        }
        closedir(folder);
    }
    count
}

/// A fork lacks the threads that libraries started, and shares the files that they opened.
unsafe fn can_fork() -> bool {
    count_entries("/proc/self/task\0") == 1 && count_entries("/proc/self/fd\0") == CHANNEL + 2
}

unsafe fn send(bytes: &[u8]) -> bool {
    write(CHANNEL, bytes.as_ptr().cast(), bytes.len()) == bytes.len() as isize
}

unsafe fn await_child(child: c_int) -> c_int {
    // It stays a zombie, so that its id still names its group.
    let mut info = [0u64; 16];
    waitid(BY_PROCESS_ID, child, info.as_mut_ptr().cast(), ENDED_AND_KEEP);
    kill(-child, SIGKILL);
    let mut status = 0;
    waitpid(child, &mut status, 0);
    status
}

/// Returns only in a fork, or if killrate did not ask for a server.
unsafe extern "C" fn serve(count: c_int, arguments: *mut *mut c_char) {
    if getenv(SETTING.as_ptr().cast()).is_null() {
        return;
    }
    unsetenv(SETTING.as_ptr().cast());
    let request = slice::from_raw_parts_mut(calloc(1, REQUEST_BYTES).cast::<u8>(), REQUEST_BYTES);
    let folder = getcwd(ptr::null_mut(), 0);
    let mut ready = can_fork() && !folder.is_null() && send(b"+");
    while ready {
        let size = read(CHANNEL, request.as_mut_ptr().cast(), REQUEST_BYTES);
        let child = if size > 0 { fork() } else { -1 };
        if child == 0 {
            let words = request[..size as usize].split_inclusive_mut(|byte| *byte == 0);
            for (place, word) in words.take(count as usize).enumerate() {
                *arguments.add(place) = word.as_mut_ptr().cast();
            }
            close(CHANNEL);
            setpgid(0, 0);
            dup2(1, 2);
            // The folder may have been made anew since the server started.
            if chdir(folder) != 0 {
                _exit(1);
            }
            return;
        }
        ready = child > 0 && send(&child.to_ne_bytes()) && send(&await_child(child).to_ne_bytes());
    }
    _exit(0);
}
