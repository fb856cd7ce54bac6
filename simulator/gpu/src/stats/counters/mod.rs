//! Every counter, declared once. The JSON, the report and the manual derive from this table.

mod declared;
mod values;

use std::fmt::Write;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::declared::{CounterDeclaration, CounterNumber};
pub use self::values::Counters;

macro_rules! counters {
    ($($name:ident $key:literal $unit:literal $meaning:literal;)*) => {
        /// Something that the simulator counts.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[repr(u16)]
        pub enum Counter {
            $(#[doc = $meaning] $name,)*
            /// One that a [technique](crate::technique) has declared.
            Declared(CounterNumber),
        }

        /// The key, unit and meaning of each built-in counter.
        const BUILT_IN: &[[&str; 3]] = &[$([$key, $unit, $meaning]),*];

        impl Counter {
            /// Every built-in counter, in the order of the manual.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its place in [`Counter::ALL`], or else its number.
            #[inline(always)]
            fn place(self) -> Result<usize, CounterNumber> {
                enum Place {
                    $($name,)*
                }
                // With a number in every arm, this compiles to no jump at all.
                let place = match self {
                    $(Self::$name => Place::$name as usize,)*
                    Self::Declared(_) => Self::ALL.len(),
                };
                if let Self::Declared(number) = self { Err(number) } else { Ok(place) }
            }
        }
    };
}

counters! {
    Cycles "cycles" "cycles" "From the previous frame's end to its own; in a pass, from its first command, if that is later. Passes overlap, so theirs can sum to more than the frame's.";
    OverlapCycles "overlap_cycles" "cycles" "How long before the previous frame's end its first command came. Only frames have these.";
    PartialRenders "partial_renders" "renders" "Raster phases forced by a full parameter buffer.";

    Passes "commands.passes" "passes" "Batches of clears and draws into one framebuffer.";
    Draws "commands.draws" "draws" "Draws.";
    DrawsDropped "commands.dropped_draws" "draws" "Those of the draws that a technique dropped.";
    DrawsAbandoned "commands.abandoned_draws" "draws" "Draws whose shader never ends. Where there is one, the other counts mean nothing.";
    Clears "commands.clears" "clears" "Clears.";
    Transfers "commands.transfers" "transfers" "Copies of images and buffers, blits, generated mipmap levels, and resolves that are not part of a pass.";
    Blits "commands.blits" "transfers" "Those of the transfers that are blits.";

    QueryStalls "stalls.queries" "stalls" "Times that the program asked for a query's result before the GPU had written it.";
    QueryStallCycles "stalls.query_cycles" "cycles" "How long those held the program up, from when it last waited or the previous frame ended.";
    BufferStalls "stalls.buffers" "stalls" "Times that the program read or wrote a buffer that the GPU had yet to write.";
    BufferStallCycles "stalls.buffer_cycles" "cycles" "How long those held the program up, likewise.";

    FeedbackJobs "feedback.jobs" "jobs" "Transform feedback jobs: one for each draw that is captured.";
    FeedbackVertices "feedback.vertices" "vertices" "Vertices that those shaded and wrote: one for each corner of each primitive.";
    FeedbackBytes "feedback.bytes" "bytes" "What they wrote to buffers.";
    FeedbackBarriers "feedback.barriers" "barriers" "Draws and jobs that waited for feedback of their own pass.";

    VerticesReferenced "vertices.referenced" "vertices" "Corners of all primitives.";
    VerticesShaded "vertices.shaded" "vertices" "Misses of the post-transform cache, each shaded in the geometry phase, and the vertices of transform feedback.";
    VerticesReshaded "vertices.reshaded" "vertices" "Vertices shaded again for a tile, after position-only binning.";
    VerticesCompleted "vertices.completed" "vertices" "Vertices of visible primitives whose varyings were shaded after their positions, in index-driven vertex shading.";

    PrimitivesAssembled "primitives.assembled" "primitives" "Points, lines and triangles that reach the tiler.";
    PrimitivesCulled "primitives.culled" "primitives" "Those dropped for their facing, their size or being out of view.";
    PrimitivesDropped "primitives.dropped" "primitives" "Those that were not culled, and that a technique dropped before binning.";
    PrimitivesClipped "primitives.clipped" "primitives" "Those cut by a clip plane.";
    PrimitivesRasterized "primitives.rasterized" "primitives" "Set-ups in the rasteriser: one for each tile that a triangle is listed in. A point or line is two triangles.";
    PrimitivesPassedOver "primitives.passed_over" "primitives" "Primitives that a tile read from a larger bin's list, and that lie outside it.";

    ParameterBytes "tiles.parameter_bytes" "bytes" "State, vertices, primitives and tile lists put in the parameter buffer.";
    ParameterBytesSaved "tiles.parameter_bytes_saved" "bytes" "What compression took off those.";
    ListEntries "tiles.list_entries" "entries" "Places that primitives took in the lists of tiles and larger bins.";
    TilesRendered "tiles.rendered" "tiles" "Tiles rendered, those of partial renders and transfers included.";
    TilesShrunk "tiles.shrunk" "tiles" "Those of a pass whose tiles are smaller than `tile_size`, to make room for its targets.";
    TilesSkipped "tiles.skipped" "tiles" "Tiles that Rendering Elimination skipped.";
    TileBytes "tiles.moved_bytes" "bytes" "What loads, stores and resolves moved into and out of tile memory.";
    TileWritesSkipped "tiles.writes_skipped" "tiles" "Colour tiles that Transaction Elimination did not write.";
    RawBytes "compression.raw_bytes" "bytes" "What the blocks that were compressed would have taken otherwise.";
    CompressedBytes "compression.compressed_bytes" "bytes" "What they take, with their headers.";
    DecodedBytes "compression.decoded_bytes" "bytes" "What compressed blocks were decoded to, for loads and samples.";

    FragmentsRasterized "fragments.rasterized" "fragments" "Pixels covered by primitives, before any test.";
    FragmentsRejected "fragments.rejected" "fragments" "Fragments that failed the depth or stencil test before shading.";
    FragmentsRejectedCoarsely "fragments.rejected_coarsely" "fragments" "Those of the rejected that hierarchical depth found without reading a depth.";
    FragmentsHidden "fragments.hidden" "fragments" "Fragments that passed, and were covered before shading: in the tag buffer, or by forward pixel kill.";
    FragmentsDepthOnly "fragments.depth_only" "fragments" "Fragments that passed, and needed no shading because they write no colour.";
    FragmentsShaded "fragments.shaded" "fragments" "Fragments shaded. With the rejected, hidden and depth-only ones they sum to those rasterised.";
    FragmentHelpers "fragments.helpers" "lanes" "Lanes that only fill a 2×2 quad.";
    FragmentsDiscarded "fragments.discarded" "fragments" "Shaded fragments that their shader discarded.";
    FragmentsBlended "fragments.blended" "fragments" "Shaded fragments that were combined with the target's colour.";
    FurtherColorBytes "fragments.further_bytes" "bytes" "What fragments wrote to and read from their colour targets, beyond 4 bytes each way: for further and wider targets.";

    VertexWarps "warps.vertex" "warps" "Vertex warps launched.";
    FragmentWarps "warps.fragment" "warps" "Fragment warps launched.";
    PreambleWarps "warps.preamble" "warps" "Per-draw preambles launched.";

    AluInstructions "instructions.alu" "instructions" "Warp instructions issued to the ALU.";
    SpecialInstructions "instructions.special" "instructions" "Warp instructions issued to the special-function pipe.";
    TextureInstructions "instructions.texture" "instructions" "Warp instructions issued to a texture unit.";
    FlowInstructions "instructions.flow" "instructions" "Flow-control warp instructions.";
    DivergentInstructions "instructions.divergent" "instructions" "Warp instructions of any kind for which some of the warp's invocations were masked off.";

    AluOperations "operations.alu" "operations" "Scalar ALU operations of active lanes.";
    HalfOperations "operations.half" "operations" "Those of the ALU operations that have 16 bits.";
    PairedOperations "operations.paired" "steps" "Steps of warps that shared an instruction word with an earlier one.";
    SpecialOperations "operations.special" "operations" "Special functions of active lanes.";
    BilinearSamples "operations.samples" "samples" "Nearest or bilinear samples; a trilinear one counts twice, an anisotropic one for each tap, and a wide texel once for each `texture.filter_bytes`.";
    AnisotropicTaps "operations.anisotropic_taps" "taps" "The taps that anisotropic filtering took after each sample's first.";

    CoreCycles "core_cycles.total" "core cycles" "In a frame, `cycles` times `cores`; in a pass or draw, its own share. The other `core_cycles` sum to it.";
    IssueVertex "core_cycles.issue_vertex" "core cycles" "A vertex instruction issued.";
    IssueFragment "core_cycles.issue_fragment" "core cycles" "A fragment instruction issued.";
    IssuePreamble "core_cycles.issue_preamble" "core cycles" "A preamble's instruction issued.";
    AluBusy "core_cycles.alu_busy" "core cycles" "The next instruction waited for the ALU, which was working through an earlier warp's lanes.";
    SpecialBusy "core_cycles.special_busy" "core cycles" "The next instruction waited for the special-function pipe.";
    TextureBusy "core_cycles.texture_busy" "core cycles" "The next instruction waited for the texture unit to take it.";
    Dependency "core_cycles.dependency" "core cycles" "The next instruction waited for an arithmetic result.";
    TextureWait "core_cycles.texture_wait" "core cycles" "The next instruction, or a warp's end, waited for a sample.";
    ArrayWait "core_cycles.array_wait" "core cycles" "The next instruction waited for an array element or a spilt register.";
    UniformWait "core_cycles.uniform_wait" "core cycles" "The next instruction waited for a result that needs a uniform buffer, or a uniform that the core does not hold.";
    InstructionWait "core_cycles.instruction_wait" "core cycles" "The next instruction was not in the instruction cache.";
    BranchWait "core_cycles.branch_wait" "core cycles" "The next instruction waited for flow control.";
    LaunchWait "core_cycles.launch_wait" "core cycles" "The next instruction waited for its warp's launch and varyings.";
    Idle "core_cycles.idle" "core cycles" "The core held no warp. Only frames have these.";

    CommandBusy "busy.command" "cycles" "The command processor worked.";
    VertexFetchBusy "busy.vertex_fetch" "cycles" "Vertex fetch converted attributes.";
    TilerBusy "busy.tiler" "cycles" "The tiler clipped, culled or binned.";
    RasterizerBusy "busy.rasterizer" "cycles" "A rasteriser set up, rasterised or tested, summed over the raster pipelines.";
    InterpolatorBusy "busy.interpolator" "cycles" "An interpolator worked, summed over the cores.";
    AluPipeBusy "busy.alu" "cycles" "An ALU worked, summed over the cores.";
    SpecialPipeBusy "busy.special" "cycles" "A special-function pipe worked, summed over the cores.";
    TextureUnitBusy "busy.texture" "cycles" "A texture unit filtered, summed over the units.";
    BlendBusy "busy.blend" "cycles" "A blend unit wrote fragments, summed over the raster pipelines.";
    WriteBackBusy "busy.write_back" "cycles" "A write-back engine sent lines, summed over the raster pipelines.";
    LoadBusy "busy.load" "cycles" "The engine that loads tiles and the sources of transfers asked for lines, summed over the raster pipelines.";
    HostBusy "busy.host" "cycles" "The processor's port carried uploads or read-backs.";
    VertexCacheBusy "busy.vertex_cache" "cycles" "The vertex cache looked lines up.";
    ParameterCacheBusy "busy.parameter_cache" "cycles" "A parameter cache looked lines up, summed over the raster pipelines.";
    TextureCacheBusy "busy.texture_cache" "cycles" "A texture cache looked lines up, summed over the caches.";
    UniformCacheBusy "busy.uniform_cache" "cycles" "A uniform cache looked lines up, summed over the cores.";
    InstructionCacheBusy "busy.instruction_cache" "cycles" "An instruction cache looked lines up, summed over the cores.";
    DepthCacheBusy "busy.depth_cache" "cycles" "The depth cache looked lines up.";
    ColorCacheBusy "busy.color_cache" "cycles" "The colour cache looked lines up.";
    L2Busy "busy.l2" "cycles" "The L2 cache looked lines up.";
    SystemCacheBusy "busy.system_cache" "cycles" "The system cache looked lines up.";
    DramBusy "busy.dram" "cycles" "The DRAM bus carried data.";

    VertexCacheHits "caches.vertex.hits" "lines" "Lookups that found their line, present or on its way.";
    VertexCacheMisses "caches.vertex.misses" "lines" "Lookups that did not.";
    ParameterCacheHits "caches.parameter.hits" "lines" "Hits of the parameter cache.";
    ParameterCacheMisses "caches.parameter.misses" "lines" "Misses of the parameter cache.";
    TextureCacheHits "caches.texture.hits" "lines" "Hits of the texture caches; a warp looks up each line once an instruction.";
    TextureCacheMisses "caches.texture.misses" "lines" "Misses of the texture caches.";
    UniformCacheHits "caches.uniform.hits" "lines" "Hits of the uniform caches; a warp looks up each line once an instruction.";
    UniformCacheMisses "caches.uniform.misses" "lines" "Misses of the uniform caches.";
    InstructionCacheHits "caches.instruction.hits" "lines" "Hits of the instruction caches.";
    InstructionCacheMisses "caches.instruction.misses" "lines" "Misses of the instruction caches.";
    DepthCacheHits "caches.depth.hits" "lines" "Hits of `Imr`'s depth cache.";
    DepthCacheMisses "caches.depth.misses" "lines" "Misses of `Imr`'s depth cache.";
    ColorCacheHits "caches.color.hits" "lines" "Hits of `Imr`'s colour cache.";
    ColorCacheMisses "caches.color.misses" "lines" "Misses of `Imr`'s colour cache.";
    L2Hits "caches.l2.hits" "lines" "Hits of the L2 cache.";
    L2Misses "caches.l2.misses" "lines" "Misses of the L2 cache.";
    SystemCacheHits "caches.system.hits" "lines" "Hits of the system cache.";
    SystemCacheMisses "caches.system.misses" "lines" "Misses of the system cache.";

    DramReadBytes "dram.read_bytes" "bytes" "All reads from DRAM, in whole lines; `dram.read` splits them.";
    DramWriteBytes "dram.write_bytes" "bytes" "All writes to DRAM, in whole lines; `dram.write` splits them.";
    ReadCommands "dram.read.commands" "bytes" "Commands, state, uniforms and shaders' code.";
    ReadVertices "dram.read.vertices" "bytes" "Indices and attributes.";
    ReadParameters "dram.read.parameters" "bytes" "The parameter buffer.";
    ReadTextures "dram.read.textures" "bytes" "Texels, and the sources of transfers between images.";
    ReadDepth "dram.read.depth" "bytes" "Depth and stencil targets.";
    ReadColor "dram.read.color" "bytes" "Colour targets.";
    ReadArrays "dram.read.arrays" "bytes" "Shaders' arrays and spills.";
    ReadUniforms "dram.read.uniforms" "bytes" "Uniform buffers.";
    ReadCopies "dram.read.buffer_copies" "bytes" "The sources of copies between buffers.";
    ReadTechniques "dram.read.techniques" "bytes" "What the units of techniques read of their own memory.";
    ReadBack "dram.read.host" "bytes" "What the processor reads back, or copies when it renames a texture.";
    WriteParameters "dram.write.parameters" "bytes" "The parameter buffer.";
    WriteTextures "dram.write.textures" "bytes" "The results of transfers between images.";
    WriteDepth "dram.write.depth" "bytes" "Depth and stencil targets.";
    WriteColor "dram.write.color" "bytes" "Colour targets.";
    WriteArrays "dram.write.arrays" "bytes" "Shaders' arrays and spills.";
    WriteFeedback "dram.write.feedback" "bytes" "Transform feedback.";
    WriteCopies "dram.write.buffer_copies" "bytes" "The results of copies between buffers.";
    WriteQueries "dram.write.queries" "bytes" "The counts of occlusion queries.";
    WriteTechniques "dram.write.techniques" "bytes" "What the units of techniques write there.";
    WriteUploads "dram.write.host" "bytes" "What the processor uploads: textures, buffers and client arrays.";
    RowHits "dram.row_hits" "lines" "Accesses to a bank's open row.";
    RowMisses "dram.row_misses" "lines" "Accesses that opened a row.";
    Turnarounds "dram.turnarounds" "turns" "Changes of the bus's direction, between reads and writes.";
    ActivationEnergy "dram.energy.activation_pj" "picojoules" "Opening and closing rows. The `dram.energy` counters sum to `energy.dram_pj`.";
    TransferEnergy "dram.energy.transfer_pj" "picojoules" "Reading and writing bytes, with the bus and its drivers.";
    BackgroundEnergy "dram.energy.background_pj" "picojoules" "Standing by, and refresh. Only frames have this.";

    Energy "energy.total_pj" "picojoules" "Estimated energy. The other `energy` counters sum to it.";
    ShaderEnergy "energy.shaders_pj" "picojoules" "Arithmetic, instruction issue, varyings and registers.";
    TextureEnergy "energy.texture_pj" "picojoules" "Filtering.";
    RasterEnergy "energy.raster_pj" "picojoules" "Primitive set-up, depth tests, blending and tile memory.";
    CacheEnergy "energy.caches_pj" "picojoules" "Lookups and fills in all caches.";
    TechniqueEnergy "energy.techniques_pj" "picojoules" "What techniques charge for their own hardware.";
    DramEnergy "energy.dram_pj" "picojoules" "DRAM; `dram.energy` splits it.";
    StaticEnergy "energy.static_pj" "picojoules" "Leakage and the clock tree, which grow with area and time. Only frames have this.";
}

impl Counter {
    /// [`Counter::ALL`], and then the counters of techniques: those that this process has, and those
    /// of the statistics files that it has read.
    pub fn all() -> Vec<Self> {
        Self::ALL.iter().copied().chain(Self::declared()).collect()
    }

    /// Its dotted path in the statistics file.
    pub fn key(self) -> &'static str {
        self.place().map_or_else(|number| &*number.declaration().key, |at| BUILT_IN[at][0])
    }

    /// What one count is, in the plural.
    pub fn unit(self) -> &'static str {
        self.place().map_or_else(|number| &*number.declaration().unit, |at| BUILT_IN[at][1])
    }

    /// What it counts, as a sentence.
    pub fn meaning(self) -> &'static str {
        self.place().map_or_else(|number| &*number.declaration().meaning, |at| BUILT_IN[at][2])
    }

    /// Those that count a unit's busy cycles.
    pub(crate) fn busy() -> impl Iterator<Item = Self> {
        Self::group("busy").chain(Self::declared_units().map(|(counter, _)| counter))
    }

    /// The built-in counters directly or indirectly under a dotted `group`, such as `dram.read`, without
    /// the group's total.
    pub fn group(group: &str) -> impl Iterator<Item = Self> {
        // Each draw's totals ask for several groups.
        static GROUPS: LazyLock<FxHashMap<&str, Vec<Counter>>> = LazyLock::new(|| {
            let mut groups = FxHashMap::<_, Vec<_>>::default();
            for &counter in Counter::ALL {
                let dots =
                    counter.key().match_indices('.').map(|(at, _)| counter.key().split_at(at));
                for (group, _) in dots.filter(|(_, rest)| !rest.starts_with(".total")) {
                    groups.entry(group).or_default().push(counter);
                }
            }
            groups
        });
        GROUPS.get(group).into_iter().flatten().copied()
    }

    /// A Markdown table of every built-in counter.
    pub fn reference() -> String {
        let mut table = String::from("| Key | Unit | Meaning |\n|---|---|---|\n");
        for counter in Self::ALL {
            let (key, unit) = (counter.key(), counter.unit());
            let _ = writeln!(table, "| `{key}` | {unit} | {} |", counter.meaning());
        }
        table
    }
}
