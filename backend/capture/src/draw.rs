//! The arguments of a draw, as a value.

use std::convert::Infallible;

use tilepipe_pipe::{BufferId, Draw, IndexType, Indices, StreamTarget, Topology};

use crate::Bytes;

/// A [`Draw`] whose data `D` holds.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "Draw documents each field")]
pub struct DrawCall<D = Bytes> {
    pub topology: Topology,
    pub count: u32,
    pub indices: IndexSource<D>,
    pub user_vertices: D,
    pub first_user_vertex: u32,
    pub instances: u32,
    pub restart: bool,
}

/// [`Indices`] whose data `D` holds.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "Indices documents each variant")]
pub enum IndexSource<D = Bytes> {
    From(u32),
    Buffer(IndexType, BufferId, u32),
    User(IndexType, D),
}

impl DrawCall {
    /// One instance of so many vertices from vertex 0 on, with all attributes in buffers.
    pub fn new(topology: Topology, count: u32) -> Self {
        let Ok(draw) = DrawCall::from(&Draw::new(topology, count))
            .try_map(|&data| Ok::<_, Infallible>(Bytes::from(data)));
        draw
    }
}

impl<D> DrawCall<D> {
    pub(crate) fn try_map<'a, T, E>(
        &'a self,
        mut convert: impl FnMut(&'a D) -> Result<T, E>,
    ) -> Result<DrawCall<T>, E> {
        let &Self { topology, count, first_user_vertex, instances, restart, .. } = self;
        let indices = match self.indices {
            IndexSource::From(first) => IndexSource::From(first),
            IndexSource::Buffer(kind, id, offset) => IndexSource::Buffer(kind, id, offset),
            IndexSource::User(kind, ref data) => IndexSource::User(kind, convert(data)?),
        };
        let user_vertices = convert(&self.user_vertices)?;
        Ok(DrawCall {
            topology,
            count,
            indices,
            user_vertices,
            first_user_vertex,
            instances,
            restart,
        })
    }

    /// How many bytes [streaming](crate::Call::StreamOut) this draw writes to a target, unless that overflows.
    pub fn streamed_bytes(&self, target: &StreamTarget) -> Option<usize> {
        let primitives = self.topology.primitive_count(self.count);
        let factors = [primitives, self.topology.corners(), self.instances, target.words];
        let bytes = factors.into_iter().fold(4, |bytes: u128, n| bytes.saturating_mul(n.into()));
        bytes.try_into().ok()
    }
}

impl<D: AsRef<[u8]>> DrawCall<D> {
    /// The draw as a context takes it.
    pub fn as_draw(&self) -> Draw<'_> {
        Draw {
            topology: self.topology,
            count: self.count,
            indices: match self.indices {
                IndexSource::From(first) => Indices::From(first),
                IndexSource::Buffer(kind, id, offset) => Indices::Buffer(kind, id, offset),
                IndexSource::User(kind, ref data) => Indices::User(kind, data.as_ref()),
            },
            user_vertices: self.user_vertices.as_ref(),
            first_user_vertex: self.first_user_vertex,
            instances: self.instances,
            restart: self.restart,
        }
    }
}

impl<'a> From<&Draw<'a>> for DrawCall<&'a [u8]> {
    fn from(draw: &Draw<'a>) -> Self {
        Self {
            topology: draw.topology,
            count: draw.count,
            indices: match draw.indices {
                Indices::From(first) => IndexSource::From(first),
                Indices::Buffer(kind, id, offset) => IndexSource::Buffer(kind, id, offset),
                Indices::User(kind, data) => IndexSource::User(kind, data),
            },
            user_vertices: draw.user_vertices,
            first_user_vertex: draw.first_user_vertex,
            instances: draw.instances,
            restart: draw.restart,
        }
    }
}
