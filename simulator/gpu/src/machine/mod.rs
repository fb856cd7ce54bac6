//! The machine as a driver sees it: memory, programs and a command stream.

mod pass;
mod phase;

use tilepipe_isa::Stage;
use tilepipe_pipe::{Format, Rect};

use self::pass::OpenPass;
use self::phase::Pending;
use crate::datapath::{self, Kernels, Signatures, Workers};
use crate::memory::Memory;
use crate::stats::{Detail, Frame, Picture};
use crate::timing::Timing;
use crate::trace::Account;
use crate::{
    Block, Command, Description, DescriptionError, LoadedProgram, ProgramError, ProgramText,
    Surface,
};

/// What unfinished work does with a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// Nothing.
    Idle,
    /// It samples the block, and does not change it.
    Sampled,
    /// It draws into the block.
    Target,
}

/// How the simulation is run. No pixel and no count depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunOptions {
    /// What is kept beyond each frame's and pass's counters.
    pub detail: Detail,
    /// How many threads; 0 takes one for each processor.
    pub threads: usize,
    /// Uses the plain fixed-function definitions alone, and no vector kernel, and keeps the trace
    /// of no warp with control flow.
    pub plain: bool,
}

/// A simulated GPU.
///
/// Like a real one it works behind its driver: a pass's pixels are made once the next pass has
/// ended, or at [`Command::Wait`]. [`Gpu::use_of`] says which blocks that keeps busy.
pub struct Gpu {
    description: Description,
    detail: Detail,
    memory: Memory,
    workers: Workers,
    kernels: Kernels,
    is_plain: bool,
    signatures: Signatures,
    /// Whether this frame is timed.
    is_timed: bool,
    /// Made by a timed frame's first command.
    timing: Option<Box<Timing>>,
    open: Option<OpenPass>,
    pending: Option<Pending>,
    /// The colour targets of this frame's passes.
    drawn: Vec<(Account, Surface)>,
    /// This frame's copies, from one image to another.
    copies: Vec<[Surface; 2]>,
    /// Blocks that are freed once they are idle.
    retired: Vec<Block>,
    runaways: Vec<(u32, Stage)>,
}

impl Gpu {
    /// A machine with empty memory, whose first frame is timed.
    pub fn new(description: &Description, options: RunOptions) -> Result<Self, DescriptionError> {
        description.validate()?;
        description.check_room()?;
        Ok(Self {
            description: description.clone(),
            detail: options.detail,
            memory: Memory::new(description.line_bytes),
            workers: Workers::new(options.threads),
            kernels: Kernels::new(!options.plain),
            is_plain: options.plain,
            signatures: Signatures::default(),
            is_timed: true,
            timing: None,
            open: None,
            pending: None,
            drawn: Vec::new(),
            copies: Vec::new(),
            retired: Vec::new(),
            runaways: Vec::new(),
        })
    }

    /// Says whether the frame that is about to start is timed, or only drawn.
    pub fn set_timed(&mut self, timed: bool) {
        self.submit(Command::Wait);
        self.is_timed = timed;
        self.timing.take_if(|_| !timed);
    }

    /// Assembles and links a program.
    pub fn load(&self, text: &ProgramText) -> Result<LoadedProgram, ProgramError> {
        LoadedProgram::load(text, &self.description)
    }

    /// A block of zeros, if there is room.
    pub fn allocate(&mut self, bytes: usize) -> Option<Block> {
        let zeros = self.memory.has_room(bytes).then(|| bytemuck::try_zeroed_vec(bytes).ok())??;
        Some(self.memory.insert(zeros))
    }

    /// A block with these contents, whether or not there is room.
    pub fn upload(&mut self, bytes: Vec<u8>) -> Block {
        self.memory.insert(bytes)
    }

    /// Frees a block, once no work uses it.
    pub fn free(&mut self, block: Block) {
        if self.use_of(block) == Use::Idle {
            self.signatures.forget(block);
            self.memory.free(block);
        } else {
            self.retired.push(block);
        }
    }

    /// The bytes of the blocks that wait to be freed.
    pub fn retired_bytes(&self) -> usize {
        self.retired.iter().map(|&block| self.memory.bytes(block).len()).sum()
    }

    /// What unfinished work does with a block.
    pub fn use_of(&self, block: Block) -> Use {
        let open = self.open.as_ref().map(|open| &open.render);
        let renders = open.into_iter().chain(self.pending.as_ref().and_then(Pending::render));
        let uses = renders.map(|render| match () {
            () if render.draws_into(block) => Use::Target,
            () if render.sampled.contains(&block) => Use::Sampled,
            () => Use::Idle,
        });
        uses.max().unwrap_or(Use::Idle)
    }

    /// A block as the passes that have ended leave it. This takes no simulated time.
    pub fn read(&mut self, block: Block) -> &[u8] {
        if self.use_of(block) == Use::Target {
            self.draw_ahead();
        }
        self.memory.bytes(block)
    }

    /// A block for the host to change, which must be [`Use::Idle`].
    pub fn write(&mut self, block: Block) -> &mut [u8] {
        self.memory.bytes_mut(block)
    }

    /// Replaces a rectangle of an idle image with tightly packed rows.
    pub fn write_rect(&mut self, surface: Surface, rect: Rect, rows: &[u8]) {
        datapath::write_rect(&mut self.memory, surface, rect, rows);
    }

    /// Carries out a command.
    pub fn submit(&mut self, command: Command<'_>) {
        match command {
            Command::BeginPass(targets) => self.begin_pass(targets),
            Command::Clear(clear, rect) => self.clear(clear, rect),
            Command::Draw(draw) => self.draw(draw),
            Command::Discard(surface) => self.discard(surface),
            Command::EndPass => self.end_pass(),
            Command::Copy { from, rect, to, origin } => self.copy(from, rect, to, origin),
            Command::Mipmap(texture) => self.generate_mipmap(texture),
            Command::Wait => self.wait(),
        }
    }

    /// Whether a pass is open.
    pub fn is_in_pass(&self) -> bool {
        self.open.is_some()
    }

    /// Whether the present frame has had any timed work.
    pub fn has_timed_work(&self) -> bool {
        self.timing.is_some()
    }

    /// Finishes all work, and returns the frame's statistics if it was timed. `picture` is what
    /// the frame shows.
    pub fn end_frame(&mut self, picture: Option<Surface>) -> Option<Frame> {
        self.wait();
        self.memory.end_frame();
        self.start_timing();
        let (drawn, copies) = (std::mem::take(&mut self.drawn), std::mem::take(&mut self.copies));
        let mut timing = self.timing.take()?;
        for (account, surface) in drawn {
            let is_shown = |picture| surface == picture || copies.contains(&[surface, picture]);
            timing.ledger().pass_mut(account).shown |= picture.is_some_and(is_shown);
        }
        let picture = picture.filter(|_| self.detail.picture).map(|surface| self.picture(surface));
        Some(Frame { picture, ..timing.close(&self.description) })
    }

    /// The program and stage of each shader that never ended, since the last call.
    pub fn take_runaways(&mut self) -> Vec<(u32, Stage)> {
        std::mem::take(&mut self.runaways)
    }

    fn start_timing(&mut self) {
        if self.is_timed && self.timing.is_none() {
            self.timing = Some(Box::new(Timing::new(&self.description, self.detail)));
        }
    }

    fn picture(&self, surface: Surface) -> Picture {
        let Rect { width, height, .. } = surface.rect();
        let bytes = &self.memory.bytes(surface.texture.block)[surface.range()];
        let texels = bytes.chunks_exact(surface.pixel_bytes());
        let rgba = texels.flat_map(|texel| Format::unpack8(surface.format(), texel)).collect();
        Picture { width, height, rgba }
    }
}
