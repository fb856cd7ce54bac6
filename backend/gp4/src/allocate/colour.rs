//! Priority-based graph colouring, a component at a time.
//!
//! Each group in turn takes the first register in which each of its webs finds a component that no
//! neighbour has. So a scalar can share a register with an unrelated `vec3`.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::groups::{Groups, Web};
use crate::code::Var;

/// The times at which a component is taken, as start → end.
#[derive(Default)]
struct Occupancy(BTreeMap<u32, u32>);

impl Occupancy {
    fn admits(&self, web: &Web) -> bool {
        web.ranges.iter().all(|range| {
            self.0.range(..range.end).next_back().is_none_or(|(_, &end)| end <= range.start)
        })
    }
}

pub struct Colouring {
    /// For each web, `4 · register + component`.
    pub homes: Vec<Option<u32>>,
    pub registers: u32,
    /// The groups that found no register.
    pub left_over: Vec<usize>,
}

/// Colours the groups of `order` with at most `limit` registers.
pub fn run(groups: &Groups, order: &[usize], limit: u32) -> Colouring {
    let mut file = Vec::<[Occupancy; 4]>::new();
    let (mut homes, mut left_over) = (vec![None; groups.webs.len()], Vec::new());
    for &group in order {
        let members = &groups.members[group];
        let nodes: SmallVec<[&[Var]; 4]> = members.iter().map(std::slice::from_ref).collect();
        let shared = file.iter().enumerate().find_map(|(number, register)| {
            let free = |web: &Web| (0..4).map(|at| u8::from(register[at].admits(web)) << at).sum();
            Some((number, groups.place(&nodes, free)?))
        });
        let (number, components) = match shared {
            Some(found) => found,
            None if file.len() < limit as usize => {
                file.push(Default::default());
                (
                    file.len() - 1,
                    members.iter().map(|web| groups.webs[web.index()].component).collect(),
                )
            }
            None => {
                left_over.push(group);
                continue;
            }
        };
        for (web, component) in members.iter().zip(components) {
            homes[web.index()] = Some(4 * number as u32 + u32::from(component));
            let ranges = groups.webs[web.index()].ranges.iter();
            file[number][usize::from(component)]
                .0
                .extend(ranges.map(|range| (range.start, range.end)));
        }
    }
    Colouring { homes, registers: file.len() as u32, left_over }
}
