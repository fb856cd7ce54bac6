//! Keeps a batch open for each framebuffer, and submits it only when something depends on it.
//!
//! No open batch depends on another: before one comes to, the other is submitted.

use rustc_hash::FxHashSet;
use tilepipe_gpu::{Command, Parts, Surface, Targets};
use tilepipe_pipe::{BufferId, Error, Framebuffer, Image, MAX_COLOR_TARGETS, QueryId, TextureId};

use crate::context::Context;

/// Another submits the one that has waited longest.
const MOST_BATCHES: usize = 32;
/// So does one that finds this many tiles in open batches, since the host keeps a list for each.
const MOST_TILES: u64 = 1 << 20;
/// The number under which commands outside any batch are given.
const NO_BATCH: u32 = 0;

/// The clears, draws and feedback of one framebuffer that have yet to be submitted.
#[derive(Default)]
pub struct Batch {
    /// What the machine calls its pass.
    pub number: u32,
    /// With every colour target that has been bound while it was open.
    pub framebuffer: Framebuffer,
    targets: Targets,
    /// How many lists the host keeps for it.
    tiles: u64,
    pub has_draws: bool,
    /// The buffers that it reads, and those of them that its raster phase does.
    pub fetched: FxHashSet<BufferId>,
    pub fetched_late: FxHashSet<BufferId>,
    /// The buffers that its feedback writes.
    pub captured: FxHashSet<BufferId>,
    /// The queries that count its samples.
    pub queries: FxHashSet<QueryId>,
    /// The textures that its draws sample.
    pub sampled: FxHashSet<TextureId>,
    /// The targets that it may have changed.
    pub changed: FxHashSet<Image>,
    /// What it resolves on the chip. After that it takes no clear or draw.
    pub resolves: Vec<Resolve>,
}

#[derive(Clone, Copy)]
pub struct Resolve {
    pub from: Image,
    pub to: Image,
    /// The first, which may have been destroyed since.
    pub samples: Surface,
}

impl Batch {
    pub fn has_target(&self, image: Image) -> bool {
        self.framebuffer.images().any(|target| target == image)
    }

    fn written(&self) -> impl Iterator<Item = Image> {
        self.framebuffer.images().chain(self.resolves.iter().map(|resolve| resolve.to))
    }

    pub fn writes(&self, image: Image) -> bool {
        self.written().any(|written| written == image)
    }

    pub fn writes_texture(&self, id: TextureId) -> bool {
        self.written().any(|written| written.texture == id)
    }

    /// Whether memory lacks some of what it has done to a texture.
    pub fn has_changed(&self, id: TextureId) -> bool {
        let resolved = self.resolves.iter().map(|resolve| &resolve.to);
        self.changed.iter().chain(resolved).any(|image| image.texture == id)
    }

    /// Whether it must run before something else changes an image.
    pub fn needs(&self, image: Image) -> bool {
        self.writes(image) || self.sampled.contains(&image.texture)
    }

    /// Whether it must run before something else changes a buffer.
    pub fn needs_buffer(&self, id: BufferId) -> bool {
        self.fetched.contains(&id) || self.captured.contains(&id)
    }

    /// Its colour targets that a framebuffer lacks, as bits.
    pub fn skipped_targets(&self, framebuffer: &Framebuffer) -> u8 {
        let pairs = self.framebuffer.colors.iter().zip(framebuffer.colors).rev();
        pairs.fold(0, |bits, (own, bound)| bits << 1 | u8::from(own.is_some() && bound.is_none()))
    }

    /// The colour targets of a framebuffer that it lacks.
    fn new_targets(
        &self,
        framebuffer: &Framebuffer,
    ) -> impl Iterator<Item = (usize, Image)> + use<> {
        let (own, bound) = (self.framebuffer.colors, framebuffer.colors);
        let new = (0..MAX_COLOR_TARGETS).filter(move |&target| own[target].is_none());
        new.filter_map(move |target| Some((target, bound[target]?)))
    }
}

impl Context {
    /// Has commands go to a batch.
    pub fn select(&mut self, index: usize) {
        self.gpu.submit(Command::Select(self.batches[index].number));
    }

    /// Gives a command that belongs to no batch.
    pub fn submit_alone(&mut self, command: Command<'_>) {
        self.submit_timestamps(None);
        self.select_none();
        self.gpu.submit(command);
    }

    pub fn select_none(&mut self) {
        self.gpu.submit(Command::Select(NO_BATCH));
    }

    /// Submits the chosen batches, in the order of their last use.
    pub fn flush_if(&mut self, is_chosen: impl Fn(&Batch) -> bool) {
        while let Some(index) = self.batches.iter().position(&is_chosen) {
            self.select(index);
            self.gpu.submit(Command::EndPass);
            self.batches.remove(index);
        }
    }

    /// Where `pipe` ends a pass, a driver that does not reorder them submits it.
    pub fn flush_unless_reordering(&mut self) {
        if !self.switches().reorder_passes {
            self.flush_if(|_| true);
        }
    }

    /// Whether clears and draws into a framebuffer can join a batch.
    pub fn goes_on(&self, batch: &Batch, framebuffer: &Framebuffer) -> bool {
        batch.resolves.is_empty()
            && (batch.framebuffer == *framebuffer || self.can_merge(batch, framebuffer))
    }

    /// Colour targets after the first may go, and come while tile memory has room for them.
    fn can_merge(&self, batch: &Batch, framebuffer: &Framebuffer) -> bool {
        let (own, bound) = (batch.framebuffer.colors, framebuffer.colors);
        let agrees = |at: usize| own[at].is_none() || bound[at].is_none() || own[at] == bound[at];
        let is_alike = self.switches().merge_passes
            && batch.framebuffer == Framebuffer { colors: own, ..*framebuffer }
            && own[0].is_some_and(|first| bound[0] == Some(first))
            && (1..MAX_COLOR_TARGETS).all(agrees);
        if !is_alike {
            return false;
        }
        let mut targets = batch.targets;
        for (target, image) in batch.new_targets(framebuffer) {
            let is_new = !batch.needs(image) && !bound[..target].contains(&Some(image));
            let texture = self.textures.get(&image.texture);
            let Some(texture) =
                texture.filter(|_| is_new && self.contents.get(image).stand_in.is_none())
            else {
                return false;
            };
            targets.colors[target] = Some(texture.surface(image.level, image.layer));
        }
        !batch.has_draws || self.gpu.tile_size(&targets) == self.gpu.tile_size(&batch.targets)
    }

    /// Makes a framebuffer's batch the last and the selected one.
    pub fn enter_batch(&mut self, framebuffer: Framebuffer) -> &mut Batch {
        self.submit_timestamps(Some(framebuffer));
        match self.batches.iter().rposition(|batch| self.goes_on(batch, &framebuffer)) {
            Some(index) => {
                self.batches[index..].rotate_left(1);
                self.attach_new_targets(&framebuffer);
            }
            None => self.open_batch(framebuffer),
        }
        let last = self.batches.len() - 1;
        self.select(last);
        &mut self.batches[last]
    }

    /// Gives the last batch the colour targets of a framebuffer that it lacks.
    fn attach_new_targets(&mut self, framebuffer: &Framebuffer) {
        for (target, image) in self.batches[self.batches.len() - 1].new_targets(framebuffer) {
            self.flush_if(|batch| batch.needs(image));
            let (last, surface) = (self.batches.len() - 1, self.surface(image));
            self.select(last);
            self.gpu.submit(Command::Attach(target, surface));
            self.declare_blank(image);
            self.batches[last].framebuffer.colors[target] = Some(image);
            self.batches[last].targets.colors[target] = Some(surface);
            self.measure_tiles();
        }
    }

    /// Counts the last batch's tiles, and reports targets that no tile can hold.
    fn measure_tiles(&mut self) {
        let Some(Batch { targets, tiles, .. }) = self.batches.last_mut() else { return };
        let [width, height] = self.gpu.tile_size(targets);
        *tiles =
            u64::from(targets.width.div_ceil(width)) * u64::from(targets.height.div_ceil(height));
        if let Err(error) = self.gpu.check_targets(targets) {
            self.refusal = Some(Error::Device(error.to_string()));
        }
    }

    fn declare_blank(&mut self, image: Image) {
        if self.switches().skip_loads {
            self.gpu.submit(Command::Blank(self.surface(image), !self.contents.get(image).defined));
        }
    }

    fn open_batch(&mut self, framebuffer: Framebuffer) {
        let sources: Vec<_> = framebuffer
            .images()
            .filter_map(|image| Some((image, self.contents.get_mut(image).stand_in.take()?)))
            .filter(|(_, source)| self.textures.contains_key(&source.texture))
            .collect();
        self.flush_if(|batch| {
            framebuffer.images().any(|image| batch.needs(image))
                || sources.iter().any(|&(_, source)| batch.writes(source))
        });
        while self.batches.len() == MOST_BATCHES
            || self.batches.iter().map(|batch| batch.tiles).sum::<u64>() >= MOST_TILES
        {
            let oldest = self.batches[0].number;
            self.flush_if(|batch| batch.number == oldest);
        }
        let is_free = |number: &u32| self.batches.iter().all(|batch| batch.number != *number);
        let number = (NO_BATCH + 1..).find(is_free).expect("few are taken");
        let surface = |image: Option<_>| image.map(|image| self.surface(image));
        let targets = Targets {
            colors: framebuffer.colors.map(surface),
            depth: surface(framebuffer.depth),
            stencil: surface(framebuffer.stencil),
            width: framebuffer.width,
            height: framebuffer.height,
        };
        self.batches.push(Batch { number, framebuffer, targets, ..Batch::default() });
        self.measure_tiles();
        self.gpu.submit(Command::Select(number));
        self.gpu.submit(Command::BeginPass(&targets));
        framebuffer.images().for_each(|image| self.declare_blank(image));
        for (target, source) in sources {
            let [target, source] = [target, source].map(|image| self.surface(image));
            self.gpu.submit(Command::LoadFrom { target, source });
        }
    }

    /// Notes that the last batch may write some of the bound colour targets, depth and stencil.
    pub fn note_writes(&mut self, color: impl Fn(usize) -> bool, [depth, stencil]: [bool; 2]) {
        let Some(batch) = self.batches.last_mut() else { return };
        let targets = self.state.framebuffer;
        let colors = targets.colors.into_iter().enumerate();
        let colors = colors.map(|(target, image)| (image.filter(|_| color(target)), Parts::VALUES));
        let others = [
            (targets.depth.filter(|_| depth), Parts::VALUES),
            (targets.stencil.filter(|_| stencil), Parts::STENCIL),
        ];
        for (image, part) in colors.chain(others) {
            let Some(image) = image else { continue };
            self.contents.get_mut(image).defined |= part;
            batch.changed.insert(image);
        }
    }
}
