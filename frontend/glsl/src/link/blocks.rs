//! Uniform blocks: matches them between the stages, and gives each active one a slot.

use rustc_hash::{FxHashMap, FxHashSet};
use tilepipe_ir::Stage;

use crate::diagnostic::{Result, bail};
use crate::tree::{Storage, Variable};
use crate::types::{Order, Packing, Type};
use crate::{BlockMember, Limits, UniformBlock, Unit};

/// What the stages declare under one block name.
struct Declared<'u> {
    /// The block, or the array of them.
    ty: &'u Type,
    /// By stage: whether the code names it.
    used: [bool; 2],
    /// By stage: whether it counts. Only a `packed` block must be used to do so.
    active: [bool; 2],
}

#[derive(Default)]
pub struct Blocks {
    pub blocks: Vec<UniformBlock>,
    pub members: Vec<BlockMember>,
    /// Each active block's name, and the slot of its first element.
    slots: Vec<(String, u8)>,
}

impl Blocks {
    pub fn new(units: &[&Unit]) -> Result<Self> {
        let limits = units[0].module().limits;
        let declared = merge(units)?;
        check_names(units, &declared)?;
        check_counts(&declared, limits)?;
        let mut all = Self::default();
        for block in declared.iter().filter(|block| block.active.contains(&true)) {
            all.add(block, limits)?;
        }
        Ok(all)
    }

    /// The slot of a block that the code names, or of the first in an array.
    pub fn first_slot(&self, variable: &Variable) -> u8 {
        let name = variable.ty.element().to_string();
        self.slots.iter().find(|(known, _)| *known == name).expect("a used block is active").1
    }

    /// The size of the block in `slot`.
    pub fn registers(&self, slot: u8) -> u32 {
        self.blocks[usize::from(slot) - 1].size / 16
    }

    fn add(&mut self, &Declared { ty, used, .. }: &Declared<'_>, limits: Limits) -> Result<()> {
        let (name, size) = (ty.element().to_string(), ty.element().bytes(Order::default()));
        if size > limits.uniform_block_bytes {
            bail!(link, "the block `{name}` takes more than {} bytes", limits.uniform_block_bytes);
        }
        let (block, first_member) = (self.blocks.len(), self.members.len());
        let is_named = ty.block().is_some_and(|layout| layout.has_instance_name);
        for field in ty.element().fields() {
            let path = if is_named { format!("{name}.{}", field.name) } else { field.name.clone() };
            self.flatten(path, &field.ty, field.in_block(Order::default()), block);
        }
        for element in 0..elements(ty) {
            self.blocks.push(UniformBlock {
                name: if ty.is_array() { format!("{name}[{element}]") } else { name.clone() },
                slot: self.blocks.len() as u32 + 1,
                size,
                members: first_member..self.members.len(),
                in_vertex: used[Stage::Vertex as usize],
                in_fragment: used[Stage::Fragment as usize],
            });
        }
        self.slots.push((name, block as u8 + 1));
        Ok(())
    }

    /// Takes structs, and arrays of them, apart.
    fn flatten(&mut self, name: String, ty: &Type, (offset, order): (u32, Order), block: usize) {
        let array_len = ty.is_array().then(|| elements(ty));
        let stride = ty.element().stride(order);
        if let Some(numeric) = ty.element().numeric() {
            return self.members.push(BlockMember {
                name,
                ty: numeric,
                array_len,
                block,
                offset,
                array_stride: if ty.is_array() { stride } else { 0 },
                matrix_stride: if numeric.is_matrix() { 16 } else { 0 },
                row_major: numeric.is_matrix() && order == Order::RowMajor,
            });
        }
        for index in 0..array_len.unwrap_or(0) {
            let at = (offset + index * stride, order);
            self.flatten(format!("{name}[{index}]"), ty.element(), at, block);
        }
        for field in ty.fields() {
            let (within, order) = field.in_block(order);
            self.flatten(
                format!("{name}.{}", field.name),
                &field.ty,
                (offset + within, order),
                block,
            );
        }
    }
}

fn elements(ty: &Type) -> u32 {
    if let Type::Array(_, Some(len)) = *ty { len } else { 1 }
}

fn merge<'u>(units: &[&'u Unit]) -> Result<Vec<Declared<'u>>> {
    let (mut all, mut positions) = (Vec::<Declared<'_>>::new(), FxHashMap::default());
    for unit in units {
        let variables = unit.module().variables.iter();
        for Variable { ty, used, .. } in variables.filter(|v| v.storage == Storage::Block) {
            let position = *positions.entry(ty.element().to_string()).or_insert(all.len());
            if position == all.len() {
                all.push(Declared { ty, used: [false; 2], active: [false; 2] });
            }
            let (known, stage) = (&mut all[position], unit.stage() as usize);
            check_match(known.ty, ty)?;
            known.used[stage] = *used;
            known.active[stage] = *used || ty.block().is_some_and(|b| b.packing != Packing::Packed);
        }
    }
    Ok(all)
}

fn check_match(a: &Type, b: &Type) -> Result<()> {
    let layouts = |ty: &Type| ty.element().fields().iter().map(|f| f.layout).collect::<Vec<_>>();
    let [first, second] = [a, b].map(|ty| ty.block().map(|layout| layout.packing));
    let difference = if !a.element().matches(b.element()) {
        "members"
    } else if !a.matches(b) {
        "array sizes"
    } else if a.field_precisions() != b.field_precisions() {
        "precisions"
    } else if first != second || layouts(a) != layouts(b) {
        "layouts"
    } else if a.block() != b.block() {
        bail!(link, "the block `{}` has an instance name in only one stage", a.element());
    } else {
        return Ok(());
    };
    bail!(link, "the block `{}` has different {difference} in the two stages", a.element())
}

/// The members of blocks without an instance name share one name space with all other uniforms.
fn check_names(units: &[&Unit], declared: &[Declared<'_>]) -> Result<()> {
    if declared.is_empty() {
        return Ok(());
    }
    let variables = units.iter().flat_map(|unit| &unit.module().variables);
    let uniforms = variables.filter(|variable| variable.storage == Storage::Uniform);
    let mut names: FxHashSet<_> = uniforms.map(|uniform| &uniform.name).collect();
    let is_open = |ty: &&Type| ty.block().is_some_and(|layout| !layout.has_instance_name);
    for ty in declared.iter().map(|block| block.ty).filter(is_open) {
        if let Some(field) = ty.fields().iter().find(|field| !names.insert(&field.name)) {
            bail!(link, "the uniform `{}` is in the block `{ty}` in only one stage", field.name);
        }
    }
    Ok(())
}

fn check_counts(declared: &[Declared<'_>], limits: Limits) -> Result<()> {
    let mut total = 0;
    for stage in [Stage::Vertex, Stage::Fragment] {
        let active = declared.iter().filter(|block| block.active[stage as usize]);
        let count: u64 = active.map(|block| u64::from(elements(block.ty))).sum();
        if count > limits.uniform_blocks.into() {
            let (stage, limit) = (stage.name(), limits.uniform_blocks);
            bail!(link, "the {stage} shader has more than {limit} uniform blocks");
        }
        total += count;
    }
    if total > limits.combined_uniform_blocks.into() {
        bail!(link, "the program has more than {} uniform blocks", limits.combined_uniform_blocks);
    }
    Ok(())
}
