//! Shades a group of primitives' vertices, and clips, culls and sets them up.

use std::ops::Range;
use std::sync::Arc;

use tilepipe_isa::{LANES, Semantic};
use tilepipe_pipe::fixed::Triangle;

use super::assembly::Vertex;
use super::draw::{Bound, DrawState, Front};
use super::executor::{Allowance, Executor};
use super::recorder::first_lanes;
use super::workers::Scratch;
use crate::memory::Memory;
use crate::trace::{Binning, GeometryWork, Scripts, Span, Warp};

/// A draw is cut into groups of this many primitives, which share no vertices.
pub const GROUP_PRIMITIVES: u64 = 1024;

/// A triangle that may cover something.
pub struct Visible {
    pub triangle: Triangle,
    /// The corners of its primitive, among the group's kept vertices.
    pub corners: [u16; 3],
    /// How many vertices had been kept once these were.
    pub kept: u16,
}

/// One vertex warp, and the primitives that it completes.
pub struct Slice {
    pub work: GeometryWork,
    pub binning: Binning,
    /// The end of its part of [`Group::triangles`].
    pub triangles: usize,
}

/// How a tile shades a kept vertex again, after position-only binning.
#[derive(Default)]
pub struct Reshading {
    pub scripts: Scripts,
    /// For each kept vertex, the warp that it ran in and the lines of its attributes.
    pub vertices: Vec<(Warp, Span)>,
}

/// What the parameter buffer holds of a group.
pub struct Group {
    pub draw: Arc<DrawState>,
    pub triangles: Vec<Visible>,
    /// Each kept vertex's, in the order of the program's varyings.
    varyings: Vec<f32>,
    pub reshading: Option<Reshading>,
}

/// The results of a group's vertex shader.
struct Shaded {
    positions: Vec<[f32; 4]>,
    sizes: Vec<f32>,
    varyings: Vec<f32>,
    warps: Vec<Warp>,
    scripts: Scripts,
}

impl Shaded {
    fn new(
        bound: &Bound,
        (draw, front): (&DrawState, &Front),
        vertices: &[Vertex],
        memory: &Memory,
        executor: &mut Executor,
    ) -> Self {
        let is_whole = bound.serial == front.vertex.serial;
        let varyings = if is_whole { &draw.program.varyings[..] } else { &[] };
        let mut shaded = Self {
            positions: vec![[0.0; 4]; vertices.len()],
            sizes: vec![0.0; vertices.len()],
            varyings: vec![0.0; vertices.len() * varyings.len()],
            warps: Vec::new(),
            scripts: Scripts::default(),
        };
        let [position, size] =
            [Semantic::Position, Semantic::PointSize].map(|semantic| bound.shader.output(semantic));
        executor.bind(bound);
        for (first, vertices) in (0..).step_by(LANES).zip(vertices.chunks(LANES)) {
            let (range, mask) = (first..first + vertices.len(), first_lanes(vertices.len()));
            front.sources.fetch(&bound.shader.code, vertices, memory, &mut executor.batch);
            executor.run((bound, draw), memory, mask, None, Allowance::Small);
            if draw.mode.timed {
                let lanes = (mask, vertices.len());
                shaded.warps.extend(executor.warps(bound, draw, lanes, &mut shaded.scripts));
            }
            if let Some([x, y, z, w]) = position.map(|output| executor.batch.output(output)) {
                for (to, lane) in shaded.positions[range.clone()].iter_mut().zip(0..LANES) {
                    *to = [x[lane], y[lane], z[lane], w[lane]];
                }
            }
            if let Some([sizes, ..]) = size.map(|output| executor.batch.output(output)) {
                shaded.sizes[range].copy_from_slice(&sizes[..vertices.len()]);
            }
            for (place, varying) in varyings.iter().enumerate() {
                let Some(output) = varying.output else { continue };
                let to = shaded.varyings[first * varyings.len() + place..].iter_mut();
                let from = &executor.batch.output(output)[varying.component];
                to.step_by(varyings.len()).zip(from).for_each(|(to, from)| *to = *from);
            }
        }
        shaded
    }
}

impl Group {
    /// The varyings of a kept vertex.
    #[inline]
    pub fn varyings(&self, vertex: u16) -> &[f32] {
        let len = self.draw.program.varyings.len();
        &self.varyings[usize::from(vertex) * len..][..len]
    }

    /// Runs the geometry phase on some of a draw's primitives.
    pub fn new(
        draw: &Arc<DrawState>,
        front: &Front,
        primitives: Range<u64>,
        memory: &Memory,
        scratch: &mut Scratch,
    ) -> (Self, Vec<Slice>) {
        let Scratch { executor, vertex_cache: cache, .. } = scratch;
        cache.assemble(&front.sources.assembly, primitives.clone(), draw.mode.vertex_cache, memory);
        let mut shade =
            |bound| Shaded::new(bound, (draw, front), &cache.vertices, memory, executor);
        let mut whole = shade(&front.vertex);
        let mut positions = front.position.as_ref().map(shade);
        let mut assembler = Assembler {
            group: Self {
                draw: Arc::clone(draw),
                triangles: Vec::with_capacity(cache.corners.len()),
                varyings: Vec::with_capacity(whole.varyings.len()),
                reshading: None,
            },
            kept: Vec::new(),
            places: vec![u16::MAX; cache.vertices.len()],
        };
        if draw.runaway.get().is_some() {
            return (assembler.group, Vec::new());
        }

        let binned = positions.as_mut().unwrap_or(&mut whole);
        let (warps, mut scripts) =
            (std::mem::take(&mut binned.warps), std::mem::take(&mut binned.scripts));
        let code = &front.position.as_ref().unwrap_or(&front.vertex).shader.code;
        let size = if draw.mode.timed { draw.mode.warp_size } else { cache.vertices.len() };
        let (mut parts, mut done) = (Vec::new(), 0);
        for (number, vertices) in cache.vertices.chunks(size).enumerate() {
            let is_shaded = |corners: &&[u16; 3]| {
                corners.iter().all(|&at| usize::from(at) < (number + 1) * size)
            };
            let count = cache.corners[done..].iter().take_while(is_shaded).count();
            let binned = positions.as_ref().unwrap_or(&whole);
            let corners = &cache.corners[done..][..count];
            let binning = draw.mode.kernels.widen(
                #[inline(always)]
                || assembler.add(corners, front, binned, &whole),
            );
            let (start, mut attributes) = (scripts.words.len(), 0);
            if draw.mode.timed {
                let first = primitives.start + done as u64;
                front.sources.assembly.index_lines(
                    first..first + count as u64,
                    memory,
                    &mut scripts,
                );
                attributes = front.sources.attribute_lines(code, vertices, memory, &mut scripts);
            }
            let triangles = assembler.group.triangles.len();
            parts.push((binning, triangles, scripts.words_since(start), attributes));
            done += count;
        }

        let scripts = Arc::new(scripts);
        let slice = |(number, (binning, triangles, lines, attributes))| {
            let work = warps.get(number).map_or(GeometryWork::Rest, |&warp| {
                GeometryWork::Vertices { warp, scripts: Arc::clone(&scripts), lines, attributes }
            });
            Slice { work, binning, triangles }
        };
        let slices = parts.into_iter().enumerate().map(slice).collect();
        if positions.is_some() {
            assembler.prepare_reshading(whole, front, &cache.vertices, memory);
        }
        assembler.group.triangles.shrink_to_fit();
        assembler.group.varyings.shrink_to_fit();
        (assembler.group, slices)
    }
}

/// Keeps a group's visible triangles, and the vertices that they use.
struct Assembler {
    group: Group,
    /// The shaded vertex that each kept one is.
    kept: Vec<u16>,
    /// The reverse.
    places: Vec<u16>,
}

impl Assembler {
    #[inline(always)]
    fn add(
        &mut self,
        corners: &[[u16; 3]],
        front: &Front,
        binned: &Shaded,
        whole: &Shaded,
    ) -> Binning {
        let Self { group: Group { draw, triangles, varyings, .. }, kept, places } = self;
        let (topology, len) = (front.sources.assembly.topology, draw.program.varyings.len());
        let primitives = corners.len() as u32;
        let mut binning =
            Binning { primitives, corners: primitives * topology.corners(), ..Binning::default() };
        for &corners in corners {
            let position = |corner: usize| binned.positions[usize::from(corners[corner])];
            let positions = [position(0), position(1), position(2)];
            let before = triangles.len();
            let size = binned.sizes[usize::from(corners[0])];
            draw.setup.primitive(topology, positions, size, |triangle| {
                let corners = corners.map(|corner| {
                    let place = &mut places[usize::from(corner)];
                    if *place == u16::MAX {
                        *place = kept.len() as u16;
                        kept.push(corner);
                        varyings
                            .extend_from_slice(&whole.varyings[usize::from(corner) * len..][..len]);
                    }
                    *place
                });
                triangles.push(Visible { triangle, corners, kept: kept.len() as u16 });
            });
            if triangles.len() == before {
                binning.culled += 1;
            } else if draw.mode.timed {
                binning.clipped += u32::from(
                    positions.iter().any(|&position| draw.setup.needs_clipping(position)),
                );
            }
        }
        binning
    }

    fn prepare_reshading(
        &mut self,
        whole: Shaded,
        front: &Front,
        indices: &[Vertex],
        memory: &Memory,
    ) {
        let Shaded { warps, mut scripts, .. } = whole;
        let vertex = |&shaded: &u16| {
            let (shaded, start) = (usize::from(shaded), scripts.words.len());
            let code = &front.vertex.shader.code;
            front.sources.attribute_lines(code, &indices[shaded..=shaded], memory, &mut scripts);
            (warps[shaded / self.group.draw.mode.warp_size], scripts.words_since(start))
        };
        let vertices = self.kept.iter().map(vertex).collect();
        self.group.reshading = Some(Reshading { scripts, vertices });
    }
}
