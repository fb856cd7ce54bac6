//! The levels of a texture that count: whether they are complete, and gathering and making them.

use std::sync::Arc;

use super::{ImageKey, TexelFormat, Texture, object::TextureImage};
use crate::{device::Driver, error::Result, resource::Surface};

/// Consecutive levels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Levels {
    pub first: u8,
    pub count: u8,
}

impl Levels {
    pub fn first_alone(self) -> Self {
        Self { count: 1, ..self }
    }
}

impl Driver {
    /// Copies every slice of an image to another of its size.
    pub(super) fn copy_slices(&mut self, to: &Surface, from: &Surface, slices: u32) {
        (0..slices).for_each(|slice| self.copy_whole(&to.slice(slice), &from.slice(slice)));
    }
}

impl Texture {
    /// The base level's first image, and the levels from it on that a mipmap has. There are none
    /// if the maximum level comes before the base level.
    pub(super) fn base(&self) -> Option<(&TextureImage, Levels)> {
        let (first, last) = match self.immutable_levels.map(|levels| u32::from(levels) - 1) {
            Some(top) => (self.base_level.min(top), self.max_level.max(self.base_level).min(top)),
            None => (self.base_level, self.max_level),
        };
        let image = self.image(ImageKey { level: first.try_into().ok()?, face: 0 })?;
        let count = (last + 1).saturating_sub(first).min(self.kind.full_chain(image.size).into());
        Some((image, Levels { first: first as u8, count: count as u8 }))
    }

    pub fn base_format(&self) -> Option<TexelFormat> {
        self.base().map(|(image, _)| image.format)
    }

    /// Whether these levels of every face agree with `base`, and are not empty.
    pub(super) fn is_complete(&self, base: &TextureImage, levels: Levels) -> bool {
        let agrees = |key: ImageKey| {
            self.image(key).is_some_and(|image| {
                image.format == base.format
                    && image.size == self.kind.level_size(base.size, key.level - levels.first)
            })
        };
        let is_known = self.gathered_home(levels).is_some();
        levels.count > 0 && (is_known || base.surface.is_some() && self.keys(levels).all(agrees))
    }

    /// OpenGL ES 3.0 draws to a level other than the base only if it is part of a whole mipmap.
    pub fn is_level_attachable(&self, level: u8) -> bool {
        self.immutable_levels.is_some()
            || u32::from(level) == self.base_level
            || self.base().is_some_and(|(base, levels)| {
                (levels.first..levels.first + levels.count).contains(&level)
                    && self.is_complete(base, levels)
            })
    }

    pub(super) fn gathered_home(&self, levels: Levels) -> Option<&Surface> {
        let (known, home) = self.gathered.as_ref()?;
        (known.first == levels.first && known.count >= levels.count).then_some(home)
    }

    /// Brings `levels`, which are complete, into one storage that has `room` levels from theirs
    /// on. Returns its first image, and whether any image had to stay where others share it.
    pub(super) fn gather(
        &mut self,
        driver: &mut Driver,
        base: &TextureImage,
        levels: Levels,
        room: u8,
    ) -> Result<(Surface, bool)> {
        let has_room = |home: &&Surface| {
            home.storage.desc.kind == self.kind && home.level + room <= home.storage.desc.levels
        };
        let homes = self.gathered_home(levels.first_alone()).into_iter().chain(&base.surface);
        let home = match homes.into_iter().find(has_room) {
            Some(home) => home.clone(),
            None => driver.create_texture(self.shape(base.format, base.size, room))?,
        };
        self.siblings.retain(|_, siblings| siblings.has_others());
        let mut has_copies = false;
        for key in self.keys(levels) {
            if let Some(TextureImage { surface: Some(old), size, .. }) = self.images.get_mut(&key)
                && !Arc::ptr_eq(&old.storage, &home.storage)
            {
                let new = home.further(key.level - levels.first, key.face.into());
                let is_shared = self.siblings.contains_key(&key);
                has_copies |= is_shared;
                let copy = (home.storage.id, old.edition());
                if is_shared && self.copies.insert(key, copy) == Some(copy) {
                    continue;
                }
                driver.copy_slices(&new, old, size[2]);
                driver.distrust_bindings();
                if !is_shared {
                    *old = new;
                }
            }
        }
        self.gathered = Some((levels, home.clone()));
        Ok((home, has_copies))
    }
}
