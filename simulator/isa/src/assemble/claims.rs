//! The rules that tie one use of a binding to the others in a program.

use std::collections::{HashMap, HashSet};

use tilepipe_ir::{Interpolation, Semantic};

use crate::instruction::{Input, Place};

/// A member of an array of OpenGL's, such as `("program.local", 3)`.
pub type Member = (&'static str, u32);

type Result = std::result::Result<(), String>;

#[derive(Default)]
pub struct Claims {
    /// The members of each array that no instruction has yet addressed relatively.
    arrays: HashMap<u32, Vec<Member>>,
    addressed: HashSet<Member>,
    /// For each vertex attribute, whether it was named as a generic one.
    attributes: HashMap<Semantic, bool>,
    /// How each varying is interpolated, and whether at the centroid.
    varyings: HashMap<u16, (Interpolation, bool)>,
    /// Whether each parameter buffer is seen as vectors.
    buffers: HashMap<u32, bool>,
}

impl Claims {
    pub fn declare_array(&mut self, array: u32, members: Vec<Member>) {
        self.arrays.insert(array, members);
    }

    pub fn address_relatively(&mut self, array: u32) -> Result {
        let mut members = self.arrays.remove(&array).into_iter().flatten();
        members.find(|&member| !self.addressed.insert(member)).map_or(Ok(()), |(name, index)| {
            Err(format!("`{name}[{index}]` is bound twice in arrays with relative addressing"))
        })
    }

    pub fn bind_attributes(&mut self, places: &[Place], is_generic: bool) -> Result {
        for place in places {
            if let Place::Input(Input::Port(port @ Semantic::Generic(slot))) = *place
                && self.attributes.insert(port, is_generic) == Some(!is_generic)
            {
                return Err(format!(
                    "`vertex.attrib[{slot}]` is also bound by its conventional name"
                ));
            }
        }
        Ok(())
    }

    pub fn interpolate(&mut self, slot: u16, how: (Interpolation, bool)) -> Result {
        if self.varyings.insert(slot, how).is_some_and(|earlier| earlier != how) {
            return Err("this attribute was declared with another interpolation".to_owned());
        }
        Ok(())
    }

    pub fn bind_buffer(&mut self, buffer: u32, has_vectors: bool) -> Result {
        if self.buffers.insert(buffer, has_vectors) == Some(!has_vectors) {
            return Err("`BUFFER` and `BUFFER4` cannot share a binding point".to_owned());
        }
        Ok(())
    }
}
