//! Plays one script on several devices, and compares every image and buffer that it made.

use std::sync::Arc;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use tilepipe_host::Options;
use tilepipe_pipe::ir::ValidShader;
use tilepipe_pipe::*;
use tilepipe_reference::Reference;
use tilepipe_simd::InstructionSet;

/// A position, then two vectors that the vertex shaders pass on.
pub type Vertex = [[f32; 4]; 3];

/// A context, and a source of chance that is the same for every device.
pub struct Script {
    pub context: Box<dyn Context>,
    pub random: StdRng,
    pub framebuffer: Framebuffer,
    textures: Vec<TextureDesc>,
    buffers: Vec<usize>,
    programs: u32,
    /// Numbers that all devices have to agree on.
    pub results: Vec<u64>,
}

/// Asserts that `script` gives the reference's images, for so many seeds.
pub fn check(seeds: u64, script: impl Fn(&mut Script)) {
    compare(seeds, &jits(), script);
}

/// The same, on the simulator too.
pub fn check_with_simulator(seeds: u64, script: impl Fn(&mut Script)) {
    let mut devices = jits();
    devices.push(("sim".into(), Box::new(tilepipe_sim::Screen::new(Default::default()))));
    compare(seeds, &devices, script);
}

type Device = (String, Box<dyn Screen>);

fn jits() -> Vec<Device> {
    let jit = |(threads, instructions, fast_paths)| -> Device {
        let mut options = Options::default();
        options.threads = threads;
        options.instructions = instructions;
        options.fast_paths = fast_paths;
        let name = format!("{instructions:?}, fast paths {fast_paths}");
        (name, Box::new(tilepipe_host::Screen::new(options)))
    };
    let threads = |set| if set == InstructionSet::PORTABLE { 1 } else { 3 };
    let fast = InstructionSet::available().iter().map(|&set| (threads(set), set, true));
    fast.chain([(2, InstructionSet::best(), false)]).map(jit).collect()
}

fn compare(seeds: u64, devices: &[Device], script: impl Fn(&mut Script)) {
    let asked = std::env::var("TILEPIPE_HOST_SEEDS").map(|count| count.parse().unwrap());
    for seed in 0..asked.unwrap_or(seeds) {
        let play = |screen: &dyn Screen| {
            let mut run = Script::new(screen, seed);
            script(&mut run);
            (run.buffers(), std::mem::take(&mut run.results), run.images())
        };
        let (buffers, results, expected) = play(&Reference);
        for (name, screen) in devices {
            let (own_buffers, own_results, actual) = play(&**screen);
            assert_eq!(own_results, results, "seed {seed}, {name}");
            for (id, (actual, expected)) in own_buffers.iter().zip(&buffers).enumerate() {
                let differs = expected.iter().zip(actual).position(|(a, b)| a != b);
                assert_eq!(differs, None, "seed {seed}, {name}: a byte of buffer {id}");
            }
            for ((image, desc, expected), (.., actual)) in expected.iter().zip(actual) {
                let Some(at) = expected.iter().zip(&actual).position(|(a, b)| a != b) else {
                    continue;
                };
                let size = desc.format.bytes() * usize::from(desc.samples);
                let (pixel, width) = (at / size, desc.level_size(image.level)[0] as usize);
                panic!(
                    "seed {seed}, {name}: {image:?} of {desc:?} has {:?} at ({}, {}), not {:?}",
                    &actual[pixel * size..][..size],
                    pixel % width,
                    pixel / width,
                    &expected[pixel * size..][..size],
                );
            }
        }
    }
}

impl Script {
    pub fn new(screen: &dyn Screen, seed: u64) -> Self {
        Self {
            context: screen.create_context().unwrap(),
            random: StdRng::seed_from_u64(seed),
            framebuffer: Framebuffer::default(),
            textures: Vec::new(),
            buffers: Vec::new(),
            programs: 0,
            results: Vec::new(),
        }
    }

    /// On the jit device alone. With one thread, nothing is drawn until the script waits.
    pub fn on_jit(threads: usize) -> Self {
        let mut options = Options::default();
        options.threads = threads;
        Self::new(&tilepipe_host::Screen::new(options), 0)
    }

    fn buffers(&mut self) -> Vec<Vec<u8>> {
        let read = |(&size, id): (&usize, u32)| {
            let mut bytes = vec![0; size];
            self.context.read_buffer(BufferId(id), 0, &mut bytes).unwrap();
            bytes
        };
        self.buffers.iter().zip(0..).map(read).collect()
    }

    /// A buffer with these bytes.
    pub fn buffer(&mut self, bytes: &[u8]) -> BufferId {
        let id = BufferId(self.buffers.len() as u32);
        self.buffers.push(bytes.len());
        self.context.create_buffer(id, bytes.len()).unwrap();
        self.context.write_buffer(id, 0, bytes);
        id
    }

    /// Whether work has been recorded that has not been done.
    pub fn is_behind(&mut self) -> bool {
        let fence = self.context.fence();
        self.context.look_at(fence) != FenceState::Done
    }

    fn images(mut self) -> Vec<(Image, TextureDesc, Vec<u8>)> {
        let descs = (0..).map(TextureId).zip(self.textures);
        let images = descs.flat_map(|(id, desc)| desc.images(id).map(move |image| (image, desc)));
        let images =
            images.map(|(image, desc)| (image, desc, self.context.inspect(image))).collect();
        assert_eq!(self.context.take_errors(), []);
        images
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.random_ratio(1, count)
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        self.random.fill(&mut bytes[..]);
        bytes
    }

    pub fn bind(&mut self, binding: Binding) {
        self.context.bind(&binding);
    }

    pub fn desc(&self, image: Image) -> TextureDesc {
        self.textures[image.texture.0 as usize]
    }

    /// A texture of zeros or of noise.
    pub fn texture(&mut self, desc: TextureDesc) -> Image {
        let id = TextureId(self.textures.len() as u32);
        self.textures.push(desc);
        self.context.create_texture(id, &desc).unwrap();
        if !self.one_in(4) {
            desc.images(id).for_each(|image| self.write_noise(image, desc.level_rect(image.level)));
        }
        Image::base(id)
    }

    pub fn write_noise(&mut self, image: Image, rect: Rect) {
        let desc = self.desc(image);
        let bytes = desc.format.rect_bytes(rect.width, rect.height);
        let noise = self.bytes(bytes * usize::from(desc.samples));
        self.context.write_texture(image, rect, &noise);
    }

    /// Draws into new images from now on, through a viewport of their size.
    pub fn targets(&mut self, [width, height]: [u32; 2], samples: u8, formats: &[Format]) {
        let mut framebuffer = Framebuffer { width, height, ..Framebuffer::default() };
        for (index, &format) in formats.iter().enumerate() {
            let desc = TextureDesc { samples, ..TextureDesc::flat(format, width, height) };
            let image = Some(self.texture(desc));
            if format.is_color() {
                framebuffer.colors[index] = image;
            }
            if format.depth_bits() != 0 {
                framebuffer.depth = image;
            }
            if format.has_stencil() {
                framebuffer.stencil = image;
            }
        }
        self.draw_into(framebuffer);
    }

    pub fn draw_into(&mut self, framebuffer: Framebuffer) {
        let Framebuffer { width, height, .. } = framebuffer;
        self.framebuffer = framebuffer;
        self.bind(Binding::Framebuffer(framebuffer));
        self.bind(Binding::Viewport(Viewport { width, height, far: 1.0, ..Viewport::default() }));
    }

    /// Makes a program, and binds it.
    pub fn program(&mut self, vertex: &str, fragment: &str) -> ProgramId {
        let [vertex, fragment] =
            [vertex, fragment].map(|text| text.parse::<ValidShader>().unwrap());
        let origin = Origin {
            vertex_source: String::new(),
            fragment_source: String::new(),
            vertex: vertex.clone(),
            fragment: fragment.clone(),
            symbols: Vec::new(),
        };
        let id = ProgramId(self.programs);
        self.programs += 1;
        self.context
            .create_program(id, &Program { vertex, fragment, origin: Arc::new(origin) })
            .unwrap();
        self.bind(Binding::Program(id));
        id
    }

    /// Makes the three attributes read [`Vertex`] arrays.
    pub fn attributes(&mut self, buffer: Option<BufferId>) {
        let format = VertexFormat::floats(4);
        for slot in 0..3 {
            let (offset, stride) = (16 * u32::from(slot), size_of::<Vertex>() as u32);
            self.bind(Binding::Attribute(
                slot,
                Attribute::Array { buffer, offset, stride, format, divisor: 0 },
            ));
        }
    }

    pub fn draw(&mut self, topology: Topology, vertices: &[Vertex]) {
        self.attributes(None);
        self.draw_bound(
            topology,
            vertices.len() as u32,
            Indices::From(0),
            bytemuck::cast_slice(vertices),
        );
    }

    pub fn draw_bound(
        &mut self,
        topology: Topology,
        count: u32,
        indices: Indices<'_>,
        user_vertices: &[u8],
    ) {
        self.context.draw(&Draw { indices, user_vertices, ..Draw::new(topology, count) });
    }

    /// Vertices in threes that lie within `spread` of a point, with perspective.
    pub fn vertices(&mut self, count: usize, spread: f32) -> Vec<Vertex> {
        let mut center = [0.0; 3];
        let vertex = |index: usize| {
            if index.is_multiple_of(3) {
                center = center.map(|_| self.random.random_range(-1.0..1.0));
            }
            let w = self.random.random_range(0.5..2.0);
            let [x, y, z] =
                center.map(|along: f32| along + self.random.random_range(-spread..spread));
            [[x * w, y * w, z * w, w], self.random.random(), self.random.random()]
        };
        (0..count).map(vertex).collect()
    }

    /// Draws a few large triangles, or many small ones.
    pub fn triangles(&mut self) {
        let (count, spread) = self.pick(&[(1, 4.0), (2, 1.0), (12, 0.3), (60, 0.08), (200, 0.02)]);
        let vertices = self.vertices(3 * count, spread);
        self.draw(Topology::Triangles, &vertices);
    }
}
