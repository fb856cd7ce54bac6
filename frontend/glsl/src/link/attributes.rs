//! Attribute locations.

use std::cmp::Reverse;

use tilepipe_ir::{Port, Semantic};

use super::ports::{Lowered, input};
use crate::diagnostic::{Result, bail};
use crate::emit::Value;
use crate::tree::Storage;
use crate::{Attribute, Version};

/// Gives each attribute that the code reaches the location in its layout, or its binding, or else
/// the lowest free one, matrices first. Bound attributes may overlap, except in GLSL ES 3.00.
pub fn place(vertex: &mut Lowered<'_>, bindings: &[(String, u32)]) -> Result<Vec<Attribute>> {
    let limit = vertex.sources.limits().vertex_attribs;
    let mut active = Vec::new();
    for (variable, first) in vertex.reached() {
        if let (Storage::Attribute, Some(ty)) = (variable.storage, variable.ty.numeric()) {
            let binding = bindings.iter().rfind(|(name, _)| *name == variable.name);
            let bound = variable.location.or(binding.map(|&(_, location)| location));
            let attribute = Attribute { name: variable.name.clone(), ty, location: 0 };
            active.push((attribute, bound, first));
        }
    }
    let mut order: Vec<_> = active.iter_mut().collect();
    order.sort_by_key(|(Attribute { name, ty, .. }, bound, _)| {
        // Desktop OpenGL reads `gl_Vertex` from the array of location 0, so no other should get it.
        (bound.is_none(), name != "gl_Vertex", name.starts_with("gl_"), Reverse(ty.columns))
    });
    let mut free = vec![true; limit as usize];
    for (Attribute { name, ty, location }, bound, _) in order {
        let columns = usize::from(ty.columns);
        let start = match *bound {
            Some(bound) => Some(bound as usize),
            None => free.windows(columns).position(|run| run.iter().all(|&free| free)),
        };
        let Some(start) = start.filter(|start| start + columns <= free.len()) else {
            bail!(link, "the attribute `{name}` does not fit within the {limit} locations");
        };
        if vertex.sources.version() == Version::Es300 && free[start..][..columns].contains(&false) {
            bail!(link, "the attribute `{name}` shares a location with another");
        }
        free[start..][..columns].fill(false);
        *location = start as u32;
    }
    vertex.before_main(|emitter| {
        for (Attribute { ty, location, .. }, _, first) in &active {
            let port = |column| Port::new(Semantic::Generic(*location as u16 + u16::from(column)));
            let value: Value =
                (0..ty.columns).map(|c| input(emitter, port(c), 0, ty.rows)).collect();
            emitter.store_all(*first, &value);
        }
    });
    Ok(active.into_iter().map(|(attribute, ..)| attribute).collect())
}

/// The names of the built-in inputs that the code reaches.
pub fn built_in(vertex: &Lowered<'_>) -> Vec<String> {
    let is_input = |storage| matches!(storage, Storage::Special(special) if special.is_input());
    let inputs = vertex.reached().into_iter().filter(|(variable, _)| is_input(variable.storage));
    inputs.map(|(variable, _)| variable.name.clone()).collect()
}
