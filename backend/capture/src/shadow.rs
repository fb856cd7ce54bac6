//! Turning a live context into calls.

use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{
    BoundState, BufferId, Context, Error, Program, ProgramId, QueryId, QueryKind, TextureDesc,
    TextureId,
};

use crate::objects::Objects;
use crate::{Call, call};

/// All of a context's state but what its resources hold and its queries have counted, kept by
/// following its calls.
#[derive(Clone, Debug, Default)]
pub struct Shadow {
    objects: Objects,
    constants: Vec<u8>,
}

impl Shadow {
    /// Takes note of a valid call that the context has taken.
    pub fn follow<D: AsRef<[u8]>>(&mut self, call: &Call<D>) {
        self.objects.follow(call);
        if let Call::SetConstants(data) = call {
            data.as_ref().clone_into(&mut self.constants);
        }
    }

    /// Hands `take` the calls that bring a new context to the state of `context`, which is the one
    /// that this shadow follows and is between passes. Each resource is read just before its call.
    ///
    /// The last call is always a [`Call::SetConstants`], and no other is, so that a device can tell
    /// where the snapshot ends. That holds in captures of every version.
    pub fn snapshot(
        &self,
        context: &mut dyn Context,
        mut take: impl FnMut(Call) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Objects { buffer_sizes, textures, programs, queries, .. } = &self.objects;
        for (&id, &size) in buffer_sizes {
            take(Call::CreateBuffer { id, size })?;
            let mut data = vec![0; size];
            context.inspect_buffer(id, 0, &mut data)?;
            if has_content(&data) {
                take(Call::WriteBuffer { id, offset: 0, data: data.into() })?;
            }
        }
        textures.iter().try_for_each(|(&id, &desc)| take(Call::CreateTexture { id, desc }))?;
        for (&id, desc) in textures {
            for image in desc.images(id) {
                let (rect, data) = (desc.level_rect(image.level), context.inspect(image));
                if has_content(&data) {
                    take(Call::WriteTexture { image, rect, data: data.into() })?;
                }
            }
        }
        for (&id, program) in programs {
            take(Call::CreateProgram { id, program: program.clone() })?;
        }
        for (&id, query) in queries {
            // A timestamp that starts at 0 would be taken anew.
            let least = u64::from(query.kind == QueryKind::Timestamp);
            let start = context.inspect_query(id)?.max(least);
            take(Call::BeginQuery { id, kind: query.kind, start })?;
            if query.has_ended {
                take(Call::EndQuery(id))?;
            }
        }
        self.objects.bindings().try_for_each(|binding| take(Call::Bind(binding)))?;
        take(Call::SetConstants(self.constants[..].into()))
    }

    /// All the calls of [`Shadow::snapshot`] at once.
    pub fn calls(&self, context: &mut dyn Context) -> Result<Vec<Call>, Error> {
        let mut calls = Vec::new();
        self.snapshot(context, |call| {
            calls.push(call);
            Ok(())
        })?;
        Ok(calls)
    }

    /// What is bound.
    pub fn bound(&self) -> &BoundState {
        &self.objects.bound
    }

    /// The `CONST` file.
    pub fn constants(&self) -> Vec<Vec4> {
        call::registers(&self.constants)
    }

    /// A live buffer's size.
    pub fn buffer_size(&self, id: BufferId) -> Option<usize> {
        self.objects.buffer_sizes.get(&id).copied()
    }

    /// A live texture's shape.
    pub fn texture(&self, id: TextureId) -> Option<&TextureDesc> {
        self.objects.textures.get(&id)
    }

    /// The queries that a draw would add to.
    pub fn counting_queries(&self) -> impl Iterator<Item = (QueryId, QueryKind)> {
        let all = self.objects.queries.iter();
        all.filter(|(_, query)| !query.has_ended && query.kind != QueryKind::Timestamp)
            .map(|(&id, query)| (id, query.kind))
    }

    /// A live program.
    pub fn program(&self, id: ProgramId) -> Option<&Program> {
        self.objects.programs.get(&id)
    }
}

/// New resources hold zeros already.
fn has_content(data: &[u8]) -> bool {
    data.iter().any(|&byte| byte != 0)
}
