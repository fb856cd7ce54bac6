//! Layout qualifiers, and the defaults that blocks inherit.

use super::Checker;
use super::qualifier::{Qualifiers, Subject};
use crate::builtin::PackedFormat;
use crate::diagnostic::{Location, Result, bail};
use crate::preprocess::{Number, Token, read_number};
use crate::syntax::{Children, Node};
use crate::tree::Storage;
use crate::types::{Order, Packing};

/// What one `layout(…)` says. Within it, a later word overrides an earlier one.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    at: Location,
    location: Option<u32>,
    pub packing: Option<Packing>,
    pub order: Option<Order>,
    pub format: Option<&'static PackedFormat>,
}

/// What a block has if it says nothing else.
#[derive(Default)]
pub struct DefaultLayouts {
    uniform: Layout,
    /// By direction.
    pixel_local: [Layout; 3],
}

impl Layout {
    /// This layout, with what `inner` says in place of its own.
    pub fn overridden(self, inner: Option<Self>, storage: Storage) -> Result<Self> {
        let Some(inner) = inner else { return Ok(self) };
        let for_uniforms = inner.packing.is_some() || inner.order.is_some();
        if inner.location.is_some() {
            bail!(inner.at, "a block and its members cannot have a `location`");
        } else if storage == Storage::Uniform && inner.format.is_some() {
            bail!(inner.at, "only pixel local storage has a format");
        } else if storage != Storage::Uniform && for_uniforms {
            bail!(inner.at, "pixel local storage takes only a format as its layout");
        }
        Ok(Self {
            packing: inner.packing.or(self.packing),
            order: inner.order.or(self.order),
            format: inner.format.or(self.format),
            ..inner
        })
    }
}

impl<'a> Checker<'a> {
    pub(super) fn layout(&self, node: Node<'a>) -> Result<Layout> {
        let mut layout = Layout { at: self.location(&node), ..Layout::default() };
        for id in node.into_inner() {
            let mut parts = id.into_inner();
            let Token { text, location, .. } = *self.token(&parts.required());
            match (text, parts.next().map(|value| self.token(&value))) {
                ("location", _) if layout.location.is_some() => {
                    bail!(location, "`location` is given twice")
                }
                ("location", value) => {
                    match value.map(|value| read_number(value, self.version())) {
                        Some(Ok(Number::Int(at) | Number::Uint(at))) => layout.location = Some(at),
                        _ => bail!(location, "expected `location = INTEGER`"),
                    }
                }
                ("shared", None) => layout.packing = Some(Packing::Shared),
                ("packed", None) => layout.packing = Some(Packing::Packed),
                ("std140", None) => layout.packing = Some(Packing::Std140),
                ("column_major", None) => layout.order = Some(Order::ColumnMajor),
                ("row_major", None) => layout.order = Some(Order::RowMajor),
                (_, Some(_)) => bail!(location, "only `location` takes a value, and not `{text}`"),
                (_, None) => match PackedFormat::of_pixel_local_storage(text) {
                    None => bail!(location, "`{text}` is not a layout qualifier"),
                    format => layout.format = format,
                },
            }
        }
        Ok(layout)
    }

    /// The location of a variable outside any block, which is all that its layout may give.
    pub(super) fn variable_location(&self, qualifiers: &Qualifiers) -> Result<Option<u32>> {
        let Some(Layout { at, location, packing, order, format }) = qualifiers.layout else {
            return Ok(None);
        };
        if packing.is_some() || order.is_some() || format.is_some() {
            bail!(at, "only a block or its member can have this layout");
        } else if !matches!(qualifiers.storage, Storage::Attribute | Storage::Output(_)) {
            bail!(at, "only a vertex input or a fragment output can have a `location`");
        }
        Ok(location)
    }

    /// The default for blocks of this kind.
    pub(super) fn default_layout(&mut self, of: &Qualifiers, at: Location) -> Result<&mut Layout> {
        if !self.at_global_scope() || of.precision.is_some() {
            bail!(at, "a block or a default layout must be global, and have no precision");
        }
        match of.storage {
            Storage::Uniform => Ok(&mut self.default_layouts.uniform),
            Storage::PixelLocal(direction) => {
                Ok(&mut self.default_layouts.pixel_local[direction as usize])
            }
            _ => bail!(at, "a block or a default layout must be `uniform` or pixel local"),
        }
    }

    /// Handles `layout(…) uniform;`.
    pub(super) fn set_default_layout(&mut self, node: Node<'a>) -> Result<()> {
        let at = self.location(&node);
        let qualifiers = self.qualifiers(&mut node.into_inner(), Subject::Global)?;
        let default = self.default_layout(&qualifiers, at)?;
        *default = default.overridden(qualifiers.layout, qualifiers.storage)?;
        Ok(())
    }
}
