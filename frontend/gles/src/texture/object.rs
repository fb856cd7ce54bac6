//! A texture's images, and the driver's textures that hold them.
//!
//! GL defines images one by one, in any size and format; a driver's texture has one shape for
//! life. So level 0 guesses the shape, an image that does not fit gets storage of its own, and a
//! complete texture is gathered into one piece when it is first sampled.

use std::{collections::BTreeMap, sync::Arc};

use tilepipe_pipe::{Channel, CompareFunc, Filter, Sampler, SamplerView, TextureDesc, TextureKind};

use super::format::TexelFormat;
use crate::{
    device::Driver,
    error::{Result, invalid_operation},
    resource::Surface,
};

/// Names an image within its texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ImageKey {
    pub level: u8,
    /// 0 outside a cube map.
    pub face: u8,
}

/// What `glTexImage*` defines.
#[derive(Clone)]
pub(crate) struct TextureImage {
    pub format: TexelFormat,
    pub size: [u32; 3],
    /// The first slice; `None` if the image is empty.
    pub surface: Option<Surface>,
}

pub(crate) struct Texture {
    pub kind: TextureKind,
    /// Its `compare` is always `None`; the shader decides that.
    pub sampler: Sampler,
    pub compare_func: CompareFunc,
    /// How depth is sampled, if not as luminance.
    pub depth_swizzle: Option<[Channel; 4]>,
    images: BTreeMap<ImageKey, TextureImage>,
    /// How many levels from 0 are known to be complete and in one piece.
    gathered_levels: u8,
}

impl Texture {
    pub fn new(kind: TextureKind) -> Self {
        let sampler =
            Sampler { mag: Filter::Linear, mip: Some(Filter::Linear), ..Sampler::default() };
        Self {
            kind,
            sampler,
            compare_func: CompareFunc::LessEqual,
            depth_swizzle: None,
            images: BTreeMap::new(),
            gathered_levels: 0,
        }
    }

    pub fn image(&self, key: ImageKey) -> Option<&TextureImage> {
        self.images.get(&key)
    }

    pub fn surface(&self, key: ImageKey) -> Option<&Surface> {
        self.image(key)?.surface.as_ref()
    }

    /// The first slice of each image.
    pub fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        self.images.values().flat_map(|image| &image.surface)
    }

    /// How many images the application defines at each level.
    fn faces(&self) -> u8 {
        self.kind.fixed_layers().unwrap_or(1) as u8
    }

    fn keys(&self, levels: u8) -> impl Iterator<Item = ImageKey> + use<> {
        let faces = self.faces();
        (0..levels).flat_map(move |level| (0..faces).map(move |face| ImageKey { level, face }))
    }

    fn shape(&self, format: TexelFormat, size: [u32; 3], levels: u8) -> TextureDesc {
        let layers = self.kind.fixed_layers().unwrap_or(size[2]);
        let flat = TextureDesc::flat(format.stored, size[0], size[1]);
        TextureDesc { kind: self.kind, layers, levels, ..flat }
    }

    fn levels_to_sample(&self, size: [u32; 3]) -> u8 {
        if self.sampler.mip.is_some() { self.kind.full_chain(size) } else { 1 }
    }

    /// Replaces an image by one whose contents are undefined.
    pub fn define(
        &mut self,
        driver: &mut Driver,
        key: ImageKey,
        format: TexelFormat,
        size: [u32; 3],
    ) -> Result<TextureImage> {
        if let Some(same) = self.image(key).filter(|old| (old.format, old.size) == (format, size)) {
            return Ok(same.clone());
        }
        self.images.remove(&key);
        self.gathered_levels = 0;
        driver.distrust_bindings();
        let surface =
            (!size.contains(&0)).then(|| self.place(driver, key, format, size)).transpose()?;
        let image = TextureImage { format, size, surface };
        self.images.insert(key, image.clone());
        Ok(image)
    }

    /// Finds room for an image: beside the others if it fits there.
    fn place(
        &self,
        driver: &mut Driver,
        key: ImageKey,
        format: TexelFormat,
        size: [u32; 3],
    ) -> Result<Surface> {
        let ImageKey { level, face } = key;
        let wanted = self.shape(format, size, 1);
        let fits = |desc: &TextureDesc| {
            (desc.kind, desc.format) == (self.kind, format.stored)
                && level < desc.levels
                && desc.level_size(level) == wanted.level_size(0)
        };
        // An image with storage of its own sits at that storage's level 0, and takes no guests.
        let hosts = self.images.iter().filter_map(|(key, image)| {
            image.surface.as_ref().filter(|surface| surface.level == key.level)
        });
        let mut storages = hosts.map(|surface| &surface.storage);
        if let Some(storage) = storages.find(|storage| fits(&storage.desc)) {
            return Ok(Surface { storage: storage.clone(), level, layer: face.into() });
        }
        match (level, self.kind) {
            (0, _) => {
                let desc = TextureDesc { levels: self.levels_to_sample(size), ..wanted };
                Ok(driver.create_texture(desc)?.slice(face.into()))
            }
            (_, TextureKind::D3 | TextureKind::D2Array) => driver.create_texture(wanted),
            (_, TextureKind::D2 | TextureKind::Cube) => {
                driver.create_texture(TextureDesc::flat(format.stored, size[0], size[1]))
            }
        }
    }

    /// Whether the first `levels` levels of every face agree with `base`.
    fn is_complete(&self, base: &TextureImage, levels: u8) -> bool {
        self.keys(levels).all(|key| {
            self.image(key).is_some_and(|image| {
                image.format == base.format
                    && image.size == self.kind.level_size(base.size, key.level)
            })
        })
    }

    /// Moves the first `levels` levels, which are complete, into one storage with `room` levels
    /// or more, and returns its first image.
    fn gather(
        &mut self,
        driver: &mut Driver,
        base: &TextureImage,
        levels: u8,
        room: u8,
    ) -> Result<Surface> {
        let home = match &base.surface {
            Some(surface) if surface.storage.desc.levels >= room => surface.clone(),
            _ => driver.create_texture(self.shape(base.format, base.size, room))?,
        };
        for key in self.keys(levels) {
            let Some(TextureImage { surface: Some(old), size, .. }) = self.images.get_mut(&key)
            else {
                continue;
            };
            if !Arc::ptr_eq(&old.storage, &home.storage) {
                let new = Surface { level: key.level, ..home.slice(key.face.into()) };
                for slice in 0..size[2] {
                    let (to, from) = (new.slice(slice).image(), old.slice(slice).image());
                    driver.pipe.copy_texture(to, [0, 0], from, old.rect());
                }
                *old = new;
                driver.distrust_bindings();
            }
        }
        self.gathered_levels = levels;
        Ok(home)
    }

    /// What a shader samples, or `None` if the texture is incomplete.
    pub fn view(&mut self, driver: &mut Driver, shadow: bool) -> Result<Option<SamplerView>> {
        let Some(base) = self.image(ImageKey::default()) else { return Ok(None) };
        let Some(mut texture) = base.surface.as_ref().map(|surface| surface.storage.id) else {
            return Ok(None);
        };
        let (format, levels) = (base.format, self.levels_to_sample(base.size));
        if self.gathered_levels < levels {
            if !self.is_complete(base, levels) {
                return Ok(None);
            }
            texture = self.gather(driver, &base.clone(), levels, levels)?.storage.id;
        }
        let compare = (shadow && format.is_depth()).then_some(self.compare_func);
        let sampler = Sampler { compare, ..self.sampler };
        let swizzle = self.depth_swizzle.filter(|_| format.is_depth()).unwrap_or(format.swizzle());
        Ok(Some(SamplerView { swizzle, ..SamplerView::new(texture, sampler) }))
    }

    pub fn generate_mipmap(&mut self, driver: &mut Driver) -> Result {
        let base = self.image(ImageKey::default());
        invalid_operation("level 0 is compressed or holds depth")
            .unless(base.is_none_or(|base| base.format.can_make_mipmaps()))?;
        let Some(base) = base.filter(|base| self.is_complete(base, 1)).cloned() else {
            return invalid_operation("the cube map's faces differ").unless(self.faces() == 1);
        };
        let format = base.format;
        let levels = self.kind.full_chain(base.size);
        let home = self.gather(driver, &base, 1, levels)?;
        for key in self.keys(levels) {
            let surface = Some(Surface { level: key.level, ..home.slice(key.face.into()) });
            let size = self.kind.level_size(base.size, key.level);
            self.images.insert(key, TextureImage { format, size, surface });
        }
        self.gathered_levels = levels;
        driver.distrust_bindings();
        driver.pipe.generate_mipmap(home.storage.id);
        Ok(())
    }
}
