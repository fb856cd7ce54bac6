//! The pages that hold a kernel's code. These tests read the whole process's mappings, so they have
//! a process to themselves and take turns in it.
#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "asks the system to refuse executable memory")]

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, mem, thread};

use libc::{PROT_EXEC, PROT_WRITE};
use tilepipe_clif::{CompileError, Generator, Kernel, Options};

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A small kernel with a preamble, from each generator that this machine can run.
fn compile() -> impl Iterator<Item = Result<Kernel, CompileError>> {
    let shader = "FRAG
        DCL IN[0], GENERIC[0], PERSPECTIVE
        DCL OUT[0].x, COLOR
        DCL CONST[0]
        DCL TEMP[0]
        SQRT TEMP[0].x, CONST[0].xxxx
        MUL OUT[0].x, IN[0].xxxx, TEMP[0].xxxx
        END";
    Generator::ALL.into_iter().filter(|generator| generator.is_supported()).map(|generator| {
        let mut options = Options::default();
        options.generator = generator;
        Kernel::compile(&shader.parse().unwrap(), &options)
    })
}

/// How many executable pages no file backs.
fn code_pages() -> usize {
    let bytes = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [range, permissions, _, _, _] if permissions.contains('x') => {
            let (start, end) = range.split_once('-').unwrap();
            usize::from_str_radix(end, 16).unwrap() - usize::from_str_radix(start, 16).unwrap()
        }
        _ => 0,
    };
    fs::read_to_string("/proc/self/maps").unwrap().lines().map(bytes).sum::<usize>()
        / region::page::size()
}

/// Compiles on a new thread, whose requests for memory with all of `protection` fail as they do
/// under a security policy.
fn compile_refusing(protection: i32) -> Vec<Result<Kernel, CompileError>> {
    use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W, seccomp_data};
    let step =
        |code: u32, k: u32, [jt, jf]: [u8; 2]| libc::sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, [0; 2]);
    let skip_if_equal = |value: u32, skips| step(BPF_JMP | BPF_JEQ, value, skips);
    let mut filter = [
        load(mem::offset_of!(seccomp_data, nr)),
        skip_if_equal(libc::SYS_mmap as u32, [1, 0]),
        skip_if_equal(libc::SYS_mprotect as u32, [0, 4]),
        // Both calls take the protection third.
        load(mem::offset_of!(seccomp_data, args) + 2 * size_of::<u64>()),
        step(BPF_ALU | BPF_AND, protection as u32, [0; 2]),
        skip_if_equal(protection as u32, [0, 1]),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EACCES as u32, [0; 2]),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, [0; 2]),
    ];
    let restricted = move || {
        let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
        // SAFETY: the program outlives the call, and both settings concern this thread alone.
        unsafe {
            assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
            assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program), 0);
        }
        compile().collect()
    };
    thread::spawn(restricted).join().unwrap()
}

#[test]
fn a_small_kernel_takes_one_page_until_it_is_dropped() {
    let _turn = take_turn();
    let before = code_pages();
    let mut kernels: Vec<_> = (0..20).flat_map(|_| compile()).map(Result::unwrap).collect();
    assert!(kernels.iter().all(|kernel| kernel.layout().derived > 0), "there is no preamble");
    assert_eq!(code_pages(), before + kernels.len());
    kernels.truncate(3);
    assert_eq!(code_pages(), before + 3);
    drop(kernels);
    assert_eq!(code_pages(), before);
}

#[test]
fn no_page_is_ever_both_writable_and_executable() {
    let _turn = take_turn();
    for kernel in compile_refusing(PROT_WRITE | PROT_EXEC) {
        kernel.unwrap();
    }
}

#[test]
fn a_system_that_refuses_executable_memory_gives_an_error() {
    let _turn = take_turn();
    for kernel in compile_refusing(PROT_EXEC) {
        let message = kernel.unwrap_err().to_string();
        assert_eq!(message, "cannot map executable memory: Permission denied (os error 13)");
    }
}
