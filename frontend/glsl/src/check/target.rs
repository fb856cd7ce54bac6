//! What can be assigned to.

use tilepipe_ir::Stage;

use super::Checker;
use super::scope::Symbol;
use crate::diagnostic::{Location, Result, bail};
use crate::tree::{Direction, ExpressionId, ExpressionKind, Special, Storage, VariableId};

impl Checker<'_> {
    /// Checks that `target` can be assigned to, and notes that it is. With [`Direction::InOut`],
    /// it is read as well.
    pub(super) fn note_write(&mut self, mut target: ExpressionId, access: Direction) -> Result<()> {
        let mut field = 0;
        loop {
            let expression = &self.module[target];
            target = match expression.kind {
                ExpressionKind::Variable(id) => {
                    self.note_variable_write(id, field, expression.location)?;
                    if access == Direction::Out
                        && let Some(at) = self.unassigned.iter().rposition(|&named| named == target)
                    {
                        self.unassigned.remove(at);
                    }
                    return Ok(());
                }
                ExpressionKind::Field(base, position) => {
                    field = position;
                    base
                }
                ExpressionKind::Subscript(base, _) => base,
                ExpressionKind::Swizzle(base, lanes) => {
                    let lanes = &lanes.0[..expression.ty.numeric().map_or(0, |n| n.rows.into())];
                    if (1..lanes.len()).any(|i| lanes[..i].contains(&lanes[i])) {
                        bail!(expression.location, "cannot assign to one component twice");
                    }
                    base
                }
                ExpressionKind::Constant(_) => {
                    bail!(expression.location, "cannot assign to a constant")
                }
                _ => bail!(
                    expression.location,
                    "only a variable or a part of one can be assigned to"
                ),
            };
        }
    }

    fn note_variable_write(&mut self, id: VariableId, field: usize, at: Location) -> Result<()> {
        let variable = &self.module[id];
        let (writable, rival) = match variable.storage {
            Storage::Plain | Storage::Output(_) => (true, None),
            Storage::Const | Storage::Uniform | Storage::Attribute | Storage::Block => {
                (false, None)
            }
            Storage::PixelLocal(direction) => (direction != Direction::In, None),
            Storage::Varying => (self.module.stage == Stage::Vertex, None),
            Storage::Special(Special::FragColor) => (true, Some("gl_FragData")),
            Storage::Special(Special::FragData) => (true, Some("gl_FragColor")),
            Storage::Special(special) => (!special.is_input(), None),
        };
        if !writable {
            bail!(at, "`{}` is read-only", variable.name);
        }
        if let Some(&Symbol::Variable(rival)) = rival.and_then(|name| self.declared(name))
            && self.module[rival].writes > 0
        {
            bail!(at, "a shader cannot write both `gl_FragColor` and `gl_FragData`");
        }
        let variable = &mut self.module[id];
        variable.writes += 1;
        match variable.storage {
            Storage::PixelLocal(_) => variable.written_fields |= 1 << field,
            Storage::Output(_) => {}
            _ => return Ok(()),
        }
        if variable.writes == 1 && self.writes_outputs_and_pixel_local_storage() {
            bail!(at, "a shader cannot write both its outputs and pixel local storage");
        }
        Ok(())
    }

    fn writes_outputs_and_pixel_local_storage(&self) -> bool {
        let written = || self.module.variables.iter().filter(|variable| variable.writes > 0);
        written().any(|variable| matches!(variable.storage, Storage::Output(_)))
            && written().any(|variable| matches!(variable.storage, Storage::PixelLocal(_)))
    }

    pub(super) fn check_write_only_storage(&self) -> Result<()> {
        if let Some(&read) = self.unassigned.first() {
            bail!(self.module[read].location, "`__pixel_local_outEXT` storage cannot be read");
        }
        Ok(())
    }
}
