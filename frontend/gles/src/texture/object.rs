//! A texture's images, and the driver's textures that hold them.
//!
//! GL defines images one by one, in any size and format; a driver's texture has one shape for
//! life. So the base level guesses the shape, an image that does not fit gets storage of its own,
//! and a complete texture is gathered into one piece when it is first sampled.

use std::collections::BTreeMap;

use tilepipe_pipe::{Channel, TextureDesc, TextureId, TextureKind};

use super::{SamplerObject, Siblings, TexTarget, TexelFormat, levels::Levels};
use crate::{device::Driver, error::Result, gl, resource::Surface};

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
    pub target: TexTarget,
    /// That of `target`.
    pub kind: TextureKind,
    pub sampler: SamplerObject,
    pub base_level: u32,
    pub max_level: u32,
    pub swizzle: [Channel; 4],
    /// The base format that depth is sampled as, where its format has no say.
    pub depth_mode: u32,
    /// `GL_GENERATE_MIPMAP`.
    pub generates_mipmap: bool,
    pub priority: f32,
    /// How many levels `glTexStorage*` has given it.
    pub immutable_levels: Option<u8>,
    /// Whether OpenGL 2.1 has ever had it as a colour attachment; see `widen.rs`.
    pub(super) is_color_target: bool,
    pub(super) images: BTreeMap<ImageKey, TextureImage>,
    /// The images that have been shared through EGL. Each has flat storage of its own.
    pub(super) siblings: BTreeMap<ImageKey, Siblings>,
    /// For each of those that has a copy, the storage that this is in and the edition that it shows.
    pub(super) copies: BTreeMap<ImageKey, (TextureId, (TextureId, u64))>,
    /// Levels that are known to be complete and in one piece, and that piece's first image.
    pub(super) gathered: Option<(Levels, Surface)>,
}

impl Texture {
    pub fn new(target: TexTarget) -> Self {
        Self {
            target,
            kind: target.kind(),
            sampler: SamplerObject::initial(target),
            base_level: 0,
            max_level: 1000,
            swizzle: Channel::RGBA,
            depth_mode: gl::LUMINANCE,
            generates_mipmap: false,
            priority: 1.0,
            immutable_levels: None,
            is_color_target: false,
            images: BTreeMap::new(),
            siblings: BTreeMap::new(),
            copies: BTreeMap::new(),
            gathered: None,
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
    pub(super) fn faces(&self) -> u8 {
        self.kind.fixed_layers().unwrap_or(1) as u8
    }

    pub(super) fn keys(&self, levels: Levels) -> impl Iterator<Item = ImageKey> + use<> {
        let faces = self.faces();
        (levels.first..levels.first + levels.count)
            .flat_map(move |level| (0..faces).map(move |face| ImageKey { level, face }))
    }

    pub(super) fn shape(&self, format: TexelFormat, size: [u32; 3], levels: u8) -> TextureDesc {
        let layers = self.kind.fixed_layers().unwrap_or(size[2]);
        let flat = TextureDesc::flat(format.stored, size[0], size[1]);
        TextureDesc { kind: self.kind, layers, levels, ..flat }
    }

    /// Replaces an image by one whose contents are undefined.
    pub fn define(
        &mut self,
        driver: &mut Driver,
        key: ImageKey,
        format: TexelFormat,
        size: [u32; 3],
    ) -> Result<TextureImage> {
        self.leave_siblings(driver)?;
        let format = self.storing(format);
        if let Some(same) = self.image(key).filter(|old| {
            (old.format, old.format.is_sized, old.size) == (format, format.is_sized, size)
        }) {
            return Ok(same.clone());
        }
        self.images.remove(&key);
        self.gathered = None;
        driver.distrust_bindings();
        let surface =
            (!size.contains(&0)).then(|| self.place(driver, key, format, size)).transpose()?;
        let image = TextureImage { format, size, surface };
        self.images.insert(key, image.clone());
        Ok(image)
    }

    /// Forgets every image.
    pub(super) fn empty(&mut self, driver: &mut Driver) {
        self.images.clear();
        self.siblings.clear();
        self.gathered = None;
        driver.distrust_bindings();
    }

    /// Makes these levels the images of one storage, from `home` on.
    pub(super) fn settle(
        &mut self,
        levels: Levels,
        format: TexelFormat,
        size: [u32; 3],
        home: &Surface,
    ) {
        for key in self.keys(levels) {
            let step = key.level - levels.first;
            let surface = Some(home.further(step, key.face.into()));
            let size = self.kind.level_size(size, step);
            self.images.insert(key, TextureImage { format, size, surface });
        }
    }

    /// Finds room for an image: beside the others if it fits there.
    fn place(
        &self,
        driver: &mut Driver,
        key: ImageKey,
        format: TexelFormat,
        size: [u32; 3],
    ) -> Result<Surface> {
        let wanted = self.shape(format, size, 1);
        // All the images in one storage lie equally far from the levels that GL gives them.
        let beside = |(host, image): (&ImageKey, &TextureImage)| {
            let Surface { storage, level, .. } = image.surface.as_ref()?;
            let (desc, level) = (&storage.desc, (key.level + level).checked_sub(host.level)?);
            let fits = (desc.kind, desc.format) == (self.kind, format.stored)
                && level < desc.levels
                && desc.level_size(level) == wanted.level_size(0);
            fits.then(|| Surface { storage: storage.clone(), level, layer: key.face.into() })
        };
        if let Some(surface) = self.images.iter().find_map(beside) {
            return Ok(surface);
        }
        if key.level == 0 || u32::from(key.level) == self.base_level {
            let has_mipmap = self.sampler.mip.is_some() || self.generates_mipmap;
            let levels = if has_mipmap { self.kind.full_chain(size) } else { 1 };
            return Ok(driver
                .create_texture(TextureDesc { levels, ..wanted })?
                .slice(key.face.into()));
        }
        match self.kind {
            TextureKind::D2 | TextureKind::D3 | TextureKind::D2Array => {
                driver.create_texture(wanted)
            }
            TextureKind::Cube => {
                driver.create_texture(TextureDesc::flat(format.stored, size[0], size[1]))
            }
        }
    }
}
