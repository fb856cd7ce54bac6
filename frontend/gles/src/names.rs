//! Tables from the numbers that an application holds to objects.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use crate::{
    abi::{In, Out},
    error::{Result, invalid_operation, unsigned},
};

/// The objects of one kind. A name is reserved by `glGen*`, and gets its object when first bound.
pub(crate) struct Names<T> {
    entries: FxHashMap<u32, Option<Entry<T>>>,
    last: u32,
}

struct Entry<T> {
    object: T,
    label: Vec<u8>,
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), last: 0 }
    }
}

impl<T> Names<T> {
    /// An unused name. Names go up, so that a stale one does not soon mean another object.
    pub fn reserve(&mut self) -> u32 {
        self.last = self.last.wrapping_add(1);
        while self.last == 0 || self.is_reserved(self.last) {
            self.last = self.last.wrapping_add(1);
        }
        self.entries.insert(self.last, None);
        self.last
    }

    /// `glGen*`.
    pub fn generate(&mut self, count: i32, names: Out<u32>) -> Result {
        let count: usize = unsigned(count)?;
        if !names.is_null() {
            names.fill((0..count).map(|_| self.reserve()));
        }
        Ok(())
    }

    /// `glDelete*`: frees the names, and returns the objects that they had.
    pub fn delete(&mut self, count: i32, names: In<u32>) -> Result<Vec<T>> {
        Ok(names.take(unsigned(count)?).filter_map(|name| self.remove(name)).collect())
    }

    pub fn remove(&mut self, name: u32) -> Option<T> {
        Some(self.entries.remove(&name)??.object)
    }

    pub fn is_reserved(&self, name: u32) -> bool {
        self.entries.contains_key(&name)
    }

    pub fn get(&self, name: u32) -> Option<&T> {
        Some(&self.entries.get(&name)?.as_ref()?.object)
    }

    pub fn objects(&self) -> impl Iterator<Item = &T> {
        self.entries.values().flatten().map(|entry| &entry.object)
    }

    pub fn get_mut(&mut self, name: u32) -> Option<&mut T> {
        Some(&mut self.entries.get_mut(&name)?.as_mut()?.object)
    }

    pub fn get_or_create(&mut self, name: u32, create: impl FnOnce() -> T) -> &mut T {
        let entry = self.entries.entry(name).or_default();
        &mut entry.get_or_insert_with(|| Entry { object: create(), label: Vec::new() }).object
    }

    /// An object's `KHR_debug` label.
    pub fn label(&mut self, name: u32) -> Option<&mut Vec<u8>> {
        Some(&mut self.entries.get_mut(&name)?.as_mut()?.label)
    }
}

/// A context's objects of a kind that has an object 0, so that one of them is always bound.
pub(crate) struct Bindable<T> {
    /// The bound object's contents. Its own slot in `objects` is empty meanwhile.
    pub current: Box<T>,
    pub bound: u32,
    /// Object 0 is here too, while another is bound.
    objects: Names<Option<Box<T>>>,
}

impl<T: Default> Default for Bindable<T> {
    fn default() -> Self {
        Self { current: Box::default(), bound: 0, objects: Names::default() }
    }
}

impl<T: Default> Bindable<T> {
    pub fn generate(&mut self, count: i32, names: Out<u32>) -> Result {
        self.objects.generate(count, names)
    }

    /// `glIs*`.
    pub fn exists(&self, name: u32) -> bool {
        name != 0 && self.objects.get(name).is_some()
    }

    pub fn get(&self, name: u32) -> Option<&T> {
        if name == self.bound { Some(&self.current) } else { self.objects.get(name)?.as_deref() }
    }

    pub fn all(&self) -> impl Iterator<Item = &T> {
        self.objects.objects().flatten().chain([&self.current]).map(|object| &**object)
    }

    pub fn bind(&mut self, name: u32) -> Result {
        invalid_operation("the name has not been generated, or has been deleted")
            .unless(name == 0 || self.objects.is_reserved(name))?;
        if name != self.bound {
            let next = self.objects.get_or_create(name, || None).take().unwrap_or_default();
            let previous = std::mem::replace(&mut self.current, next);
            *self.objects.get_or_create(self.bound, || None) = Some(previous);
            self.bound = name;
        }
        Ok(())
    }

    /// Object 0 stays, and takes the place of the bound object.
    pub fn delete(&mut self, count: i32, names: In<u32>) -> Result {
        for name in names.take(unsigned(count)?).filter(|&name| name != 0) {
            if name == self.bound {
                self.bind(0)?;
            }
            self.objects.remove(name);
        }
        Ok(())
    }

    pub fn label(&mut self, name: u32) -> Option<&mut Vec<u8>> {
        self.objects.label(name).filter(|_| name != 0)
    }
}

/// An object that contexts share. It outlives its name while it is bound or attached somewhere.
pub(crate) struct Shared<T>(Arc<(u32, Mutex<T>)>);

impl<T> Shared<T> {
    pub fn new(name: u32, object: T) -> Self {
        Self((name, object.into()).into())
    }

    pub fn name(&self) -> u32 {
        self.0.0
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.1.lock()
    }

    /// What a binding point reports.
    pub fn name_or_zero(binding: &Option<Self>) -> u32 {
        binding.as_ref().map_or(0, Self::name)
    }

    /// Empties a binding point if it holds this object, and says whether it did.
    pub fn unbind_from(&self, binding: &mut Option<Self>) -> bool {
        binding.take_if(|bound| bound == self).is_some()
    }
}

impl<T: Default> Names<Shared<T>> {
    /// What `glBind*` binds.
    pub fn bind(&mut self, name: u32) -> Option<Shared<T>> {
        (name != 0).then(|| self.get_or_create(name, || Shared::new(name, T::default())).clone())
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
