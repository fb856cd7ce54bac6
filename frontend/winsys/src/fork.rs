//! Keeping the process's state whole across `fork`.
//!
//! In the child the driver's threads are gone, and its files and sockets are the parent's. So the
//! child keeps its displays, and forgets everything else without running a single destructor.
//!
//! The locks are the standard library's, which unlike `parking_lot`'s keep no queue of other threads
//! that a child would have to wake.

use std::{
    cell::Cell,
    mem::ManuallyDrop,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{
            AtomicBool,
            Ordering::{Acquire, Release},
        },
    },
};

use tilepipe_gles::abi::flush_current_vertices;

use crate::{driver::Driver, hooks, thread};

/// State that a forked child gets a copy of.
pub trait Inherited {
    /// Runs in the child, on the thread that forked.
    fn forget_parent(&mut self);
}

impl<T: Inherited> Inherited for MutexGuard<'_, T> {
    fn forget_parent(&mut self) {
        T::forget_parent(self);
    }
}

/// State behind a lock that no other thread holds at a fork. A thread takes one of these at a time.
pub struct ProcessWide<T> {
    state: Mutex<T>,
    is_listed: AtomicBool,
}

type Guard = Box<dyn Inherited>;

trait Hold: Sync {
    fn hold(&'static self) -> Guard;
}

impl<T: Inherited + Send> Hold for ProcessWide<T> {
    fn hold(&'static self) -> Guard {
        Box::new(lock(&self.state))
    }
}

type List = Vec<&'static dyn Hold>;

static LIST: Mutex<List> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Inherited + Send> ProcessWide<T> {
    /// The state that the process starts with.
    pub const fn new(state: T) -> Self {
        Self { state: Mutex::new(state), is_listed: AtomicBool::new(false) }
    }

    /// Waits for the state.
    pub fn lock(&'static self) -> MutexGuard<'static, T> {
        if !self.is_listed.load(Acquire) {
            let mut list = lock(&LIST);
            if !self.is_listed.swap(true, Release) {
                list.push(self);
            }
        }
        lock(&self.state)
    }
}

/// Every lock, from before a fork until after it.
struct Held {
    states: Vec<Guard>,
    _list: MutexGuard<'static, List>,
}

thread_local! {
    static HELD: Cell<ManuallyDrop<Option<Held>>> = const { Cell::new(ManuallyDrop::new(None)) };
}

pub(crate) fn watch() {
    hooks::around_fork(before, after_in_parent, after_in_child);
}

extern "C" fn before() {
    // A driver that starts a program while it opens has its lock already.
    if !thread::is_in_command() {
        // The child would draw these with its parent's driver when it lets go of the context.
        thread::enter(flush_current_vertices);
        let list = lock(&LIST);
        let mut states: Vec<_> = list.iter().map(|state| state.hold()).collect();
        states.push(Box::new(Driver::lock()));
        HELD.set(ManuallyDrop::new(Some(Held { states, _list: list })));
    }
}

fn take_held() -> Option<Held> {
    ManuallyDrop::into_inner(HELD.take())
}

extern "C" fn after_in_parent() {
    take_held();
}

extern "C" fn after_in_child() {
    if let Some(mut held) = take_held() {
        held.states.iter_mut().for_each(|state| state.forget_parent());
    }
}
