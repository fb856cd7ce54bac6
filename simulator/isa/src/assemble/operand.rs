//! Sources, results and condition code tests.

use tilepipe_ir::WriteMask;

use super::binding::{is_reserved, literal, members};
use super::declaration::Storage;
use super::{Assembler, Pair, Result, Rule, child, children, error_at, fail, first_child, integer};
use crate::instruction::{Mnemonic, Place, Source, Test, flag};
use crate::opcode::Type;

const IDENTITY: [u8; 4] = [0, 1, 2, 3];

/// The components that a suffix such as `xzw` or `rgb` names.
pub fn components(letters: &str) -> Option<Vec<u8>> {
    let within = |set: &str| letters.chars().map(|letter| Some(set.find(letter)? as u8)).collect();
    ["xyzw", "rgba"].into_iter().find_map(within)
}

fn swizzle(suffix: Option<&Pair>) -> Result<[u8; 4]> {
    let Some(suffix) = suffix else { return Ok(IDENTITY) };
    match components(suffix.as_str()).as_deref() {
        Some(&[only]) => Ok([only; 4]),
        Some(&[x, y, z, w]) => Ok([x, y, z, w]),
        _ => fail(suffix, "a swizzle names one or four components, of `xyzw` or of `rgba`"),
    }
}

fn is_negated(pair: &Pair) -> bool {
    child(pair, Rule::sign).is_some_and(|sign| sign.as_str() == "-")
}

/// The path that is all of an operand, or inside a condition.
pub fn bare_path<'a>(argument: &Pair<'a>) -> Option<Vec<Pair<'a>>> {
    let mut inner = children(argument);
    let path = inner.next().filter(|path| path.as_rule() == Rule::path)?;
    inner.next().is_none().then(|| children(&path).collect())
}

/// Whether an argument has the shape of a test, as `GT1.x` has.
pub fn is_test(argument: &Pair) -> bool {
    bare_path(argument).is_some_and(|parts| rule_of(parts[0].as_str()).is_some())
}

pub fn test(argument: &Pair) -> Result<Test> {
    let parts = bare_path(argument).filter(|parts| parts.len() <= 2).unwrap_or_default();
    let Some((register, truth)) = parts.first().and_then(|name| rule_of(name.as_str())) else {
        return fail(argument, "expected a condition code test, such as `NE.x` or `GT1`");
    };
    Ok(Test { register, truth, swizzle: swizzle(parts.get(1))? })
}

/// The register and the truth table of a test's name.
fn rule_of(word: &str) -> Option<(u8, u16)> {
    let name = word.strip_suffix(['0', '1']).unwrap_or(word);
    let mut truth = 0;
    for flags in 0..16 {
        let [sign, zero, overflow, carry] =
            [flag::SIGN, flag::ZERO, flag::OVERFLOW, flag::CARRY].map(|bit| flags & bit != 0);
        let passes = match name {
            "EQ" => !sign && zero,
            "GE" => sign == overflow,
            "GT" => sign == overflow && !zero,
            "LE" => sign != (zero || overflow),
            "LT" => (sign && !zero) != overflow,
            "NE" => sign || !zero,
            "FL" => false,
            "TR" => true,
            "NAN" => sign && zero,
            "LEG" => !sign || !zero,
            "CF" => carry,
            "NCF" => !carry,
            "OF" => overflow,
            "NOF" => !overflow,
            "SF" => sign,
            "NSF" => !sign,
            "AB" => carry && !zero,
            "BLE" => !carry || zero,
            _ => return None,
        };
        truth |= u16::from(passes) << flags;
    }
    Some((u8::from(word.ends_with('1')), truth))
}

/// How an instruction uses one operand.
#[derive(Clone, Copy)]
struct Use {
    data_type: Type,
    unchecked: bool,
    /// Whether it holds several numbers in its 32 bits.
    is_packed: bool,
}

impl<'a> Assembler<'a> {
    pub(super) fn source(
        &mut self,
        argument: &Pair<'a>,
        mnemonic: &Mnemonic,
        position: usize,
        scalar: bool,
    ) -> Result<Source> {
        if argument.as_rule() != Rule::operand || child(argument, Rule::condition).is_some() {
            return fail(argument, "expected an operand");
        }
        let (data_type, is_packed) =
            (mnemonic.operand_type(position), mnemonic.opcode.row().unpacks());
        let usage = Use { data_type, unchecked: mnemonic.unchecked, is_packed };
        let bars = child(argument, Rule::absolute);
        let (place, suffix, is_number) = self.value(bars.as_ref().unwrap_or(argument), usage)?;
        if matches!(self.assembly.first_member(place), Place::Output(_)) {
            return fail(argument, "a result cannot be read");
        }
        if scalar && !is_number && suffix.as_ref().is_none_or(|suffix| suffix.as_str().len() != 1) {
            return fail(argument, "this operand is a scalar: name one component, as in `.x`");
        }
        let swizzle = swizzle(suffix.as_ref())?;
        Ok(Source { place, swizzle, absolute: bars.is_some(), negate: is_negated(argument) })
    }

    pub(super) fn result(
        &mut self,
        argument: &Pair<'a>,
        mnemonic: &Mnemonic,
    ) -> Result<((Place, WriteMask), Option<Test>)> {
        if children(argument).next().is_none_or(|first| first.as_rule() != Rule::path)
            || argument.as_rule() != Rule::operand
        {
            return fail(argument, "expected a temporary or a result to write");
        }
        let (data_type, is_packed) = (mnemonic.result_type(), mnemonic.opcode.row().packs());
        let usage = Use { data_type, unchecked: mnemonic.unchecked, is_packed };
        let (place, suffix, _) = self.value(argument, usage)?;
        let first = self.assembly.first_member(place);
        if matches!(first, Place::Input(_) | Place::Constant(_) | Place::Buffer(_)) {
            return fail(argument, "attributes and parameters cannot be written");
        }
        let mask = match &suffix {
            None => WriteMask::XYZW,
            Some(suffix) => components(suffix.as_str())
                .filter(|list| list.is_sorted_by(|left, right| left < right))
                .map(|list| WriteMask(list.iter().map(|component| 1 << component).sum()))
                .ok_or_else(|| error_at(suffix, "a write mask lists components in `xyzw` order"))?,
        };
        let test = child(argument, Rule::condition).map(|pair| test(&pair)).transpose()?;
        Ok(((place, mask), test))
    }

    /// The place inside `holder`, its swizzle or mask, and whether it is a bare number.
    fn value(&mut self, holder: &Pair<'a>, usage: Use) -> Result<(Place, Option<Pair<'a>>, bool)> {
        let value = children(holder).find(|inner| inner.as_rule() != Rule::sign);
        let value = value.expect("the grammar gives an operand a value");
        let mut suffix = child(holder, Rule::name);
        let places = match value.as_rule() {
            Rule::state => self.state(&value)?,
            Rule::path => {
                let mut parts: Vec<_> = children(&value).collect();
                let is_binding = is_reserved(parts[0].as_str());
                let has_suffix = parts.len() > 1;
                suffix = parts.pop_if(|last| {
                    let is_name = has_suffix && last.as_rule() == Rule::name;
                    is_name && (!is_binding || components(last.as_str()).is_some())
                });
                match is_binding {
                    true => self.binding(&value, &parts)?.places,
                    false => vec![self.member(&value, &parts, usage)?],
                }
            }
            _ => vec![literal(&value, usage.data_type)?],
        };
        match places[..] {
            [place] => Ok((place, suffix, matches!(value.as_rule(), Rule::float | Rule::integer))),
            _ => fail(&value, "an operand is one vector, not a range"),
        }
    }

    fn member(&mut self, path: &Pair, parts: &[Pair], usage: Use) -> Result<Place> {
        let name = parts[0].as_str();
        let variable = self.variable(&parts[0])?;
        if let Some(declared) = variable.data_type.filter(|&declared| declared != usage.data_type)
            && !usage.unchecked
        {
            let types = format!("{declared:?} but is used as {:?}", usage.data_type).to_lowercase();
            return fail(path, format!("`{name}` is {types}; `.NTC` allows that"));
        }
        if usage.is_packed && variable.is_short {
            return fail(path, format!("`{name}` is `SHORT`, and packed numbers need 32 bits"));
        }
        match (variable.storage, &parts[1..]) {
            (Storage::Single(place), []) => Ok(place),
            (Storage::Single(_), _) => fail(path, format!("`{name}` is not an array")),
            (Storage::Array(array), [index]) if index.as_rule() == Rule::relative => {
                self.relative(array, index)
            }
            (Storage::Array(array), [index]) if index.as_rule() == Rule::integer => {
                let all = &self.assembly.arrays[array as usize];
                Ok(all[*members(index, all.len() as u32)?.start() as usize])
            }
            (Storage::Array(_), _) => {
                fail(path, format!("`{name}` is an array: choose one member"))
            }
        }
    }

    fn relative(&mut self, array: u32, index: &Pair) -> Result<Place> {
        let name = first_child(index);
        let variable = self.variable(&name)?;
        let selector = children(index).nth(1).and_then(|suffix| components(suffix.as_str()));
        let (Storage::Single(Place::Temp(temp)), Some(&[component]), false) =
            (variable.storage, selector.as_deref(), variable.data_type == Some(Type::Float))
        else {
            return fail(index, "an index is one component of an integer temporary");
        };
        let offset = child(index, Rule::integer).map_or(Ok(0), |offset| integer(&offset))?;
        let len = self.assembly.arrays[array as usize].len();
        if offset as usize >= len || (offset > 0 && is_negated(index)) {
            return fail(index, format!("the offset must lie in 0 to {}", len - 1));
        }
        self.claims.address_relatively(array).map_err(|message| error_at(index, message))?;
        Ok(Place::Relative { array, temp, component, offset })
    }
}
