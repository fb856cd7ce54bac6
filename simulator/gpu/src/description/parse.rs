//! Reads descriptions from presets, RON files and `KEY=VALUE` settings.

use std::{fmt, path::Path};

use ron::value::RawValue;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use tilepipe_text::decode_text;
use tilepipe_text::hint;

use super::error::{Fault, Source};
use super::{Description, DescriptionError, PRESETS, Provenance, VERSION, figure::join};

type Result<T> = std::result::Result<T, DescriptionError>;

/// No description comes near this; it keeps a wrong file from being parsed at length.
const MAX_FILE_BYTES: u64 = 1 << 20;

impl Description {
    /// The preset or RON file that `gpu` names, changed by each `KEY=VALUE` and validated.
    pub fn load(gpu: &str, settings: &[String]) -> Result<Self> {
        let is_file =
            !Self::is_preset(gpu) && (gpu.contains(['.', '/']) || Path::new(gpu).exists());
        let mut description = if is_file { Self::read(Path::new(gpu)) } else { Self::preset(gpu) }?;
        for setting in settings {
            let Some((key, value)) = setting.split_once('=') else {
                return Err(Fault::new(format!("`{setting}` has no value"), "use KEY=VALUE").into());
            };
            description.set(key.trim(), value.trim())?;
        }
        description.validate()?;
        Ok(description)
    }

    /// Whether [`Description::load`] takes `name` for a preset, even if a file has that name.
    pub fn is_preset(name: &str) -> bool {
        Self::presets().any(|(preset, _)| preset.eq_ignore_ascii_case(name))
    }

    /// One of [`Description::presets`].
    pub fn preset(name: &str) -> Result<Self> {
        let (name, text) = find_preset(name)?;
        Self::parse(text, name)
    }

    /// A validated description from RON text; `path` names it in errors.
    pub fn parse(text: &str, path: &str) -> Result<Self> {
        let source = Source { text: text.trim_start_matches('\u{feff}'), path };
        let entries = entries(source, source.text)?;
        let header = |name| entries.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
        if let Some(version) = header("version").filter(|&text| ron::from_str(text) != Ok(VERSION))
        {
            let hint = format!("this tilepipe reads version {VERSION}");
            return Err(source.blame(version, Fault::new("unknown description version", hint)));
        }
        let mut description = match header("extends") {
            Some(base) => {
                let found = find_preset(&value::<String>(source, base)?);
                let (name, text) = found.map_err(|fault| source.blame(base, fault))?;
                Self::parse(text, name)?
            }
            None => Self::default(),
        };
        description.name = match header("name") {
            Some(name) => value(source, name)?,
            None => Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        };

        let mut reader = Reader { source, description, keys: Self::keys(), seen: Vec::new() };
        reader.group("", &entries)?;
        if let Some(provenance) = header("provenance") {
            reader.provenance(provenance)?;
        }
        reader.finish()
    }

    /// Changes one figure, which becomes assumed. [`Description::validate`] checks the whole.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        Ok(self.assign(key, value)?)
    }

    fn read(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy();
        let unreadable = |why: String| Fault::new(format!("cannot read `{name}`"), why);
        if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
            return Err(unreadable("a GPU description is at most 1 MiB".into()).into());
        }
        let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
        Self::parse(&decode_text(&bytes), &name)
    }

    fn assign(&mut self, key: &str, value: &str) -> std::result::Result<(), Fault> {
        let mut figures = self.figures();
        let figure = figures.iter_mut().find(|figure| figure.key == key);
        let figure = figure.ok_or_else(|| unknown_key(key))?;
        let before = figure.value.show();
        if figure.value.read(value).is_none() || !figure.is_in_range() {
            figure.value.read(&before);
            return Err(figure.refuse(value));
        }
        self.provenance.remove(key);
        Ok(())
    }
}

fn find_preset(name: &str) -> std::result::Result<(&'static str, &'static str), Fault> {
    let names = PRESETS.map(|preset| preset.0);
    let found = PRESETS.iter().find(|preset| preset.0.eq_ignore_ascii_case(name));
    let all = format!("the presets are {}", names.join(", "));
    found.map(|preset| (preset.0, preset.2)).ok_or_else(|| Fault::unknown("GPU", name, names, &all))
}

fn unknown_key(key: &str) -> Fault {
    let keys = Description::keys();
    if let Some(member) = keys.iter().find(|known| is_within(known, key)) {
        let plain = keys.iter().map(String::as_str).filter(|known| !known.contains('.'));
        let hint = hint::suggest(key, plain, &format!("set a member, as `{member}`"));
        return Fault::new(format!("`{key}` is a group"), hint);
    }
    let groups = keys.iter().filter_map(|key| Some(key.split_once('.')?.0));
    let known = keys.iter().map(String::as_str).chain(groups).chain(HEADER);
    Fault::unknown("key", key, known, "`tilepipe gpus default` shows every key")
}

fn is_within(key: &str, group: &str) -> bool {
    key.strip_prefix(group).is_some_and(|rest| rest.starts_with('.'))
}

/// The top-level keys that are not figures.
const HEADER: [&str; 4] = ["version", "extends", "name", "provenance"];

/// Applies a file's figures to the description that it extends.
struct Reader<'a> {
    source: Source<'a>,
    description: Description,
    keys: Vec<String>,
    /// Each figure that the file sets, and the text of its value.
    seen: Vec<(String, &'a str)>,
}

impl<'a> Reader<'a> {
    fn group(&mut self, group: &str, members: &[(&'a str, &'a str)]) -> Result<()> {
        for &(name, text) in members {
            let key = join(group, name);
            if self.seen.iter().any(|seen| seen.0 == key) {
                let fault = Fault::new(format!("`{key}` is set twice"), "remove one");
                return Err(self.source.blame(name, fault));
            } else if self.keys.contains(&key) {
                let assigned = self.description.assign(&key, text);
                assigned.map_err(|fault| self.source.blame(text, fault))?;
            } else if self.keys.iter().any(|known| is_within(known, &key)) && text.contains(')') {
                self.group(&key, &entries(self.source, text)?)?;
                continue;
            } else if !HEADER.contains(&key.as_str()) {
                return Err(self.source.blame(name, unknown_key(&key)));
            }
            self.seen.push((key, text));
        }
        Ok(())
    }

    fn provenance(&mut self, map: &'a str) -> Result<()> {
        for (key, text) in entries(self.source, map)? {
            if !self.keys.iter().any(|known| known == key) {
                return Err(self.source.blame(key, unknown_key(key)));
            }
            match value(self.source, text)? {
                Provenance::Assumed => self.description.provenance.remove(key),
                known => self.description.provenance.insert(key.to_owned(), known),
            };
        }
        Ok(())
    }

    fn finish(self) -> Result<Description> {
        let Some((keys, fault)) = self.description.conflict() else { return Ok(self.description) };
        Err(match keys.iter().find_map(|key| self.seen.iter().find(|seen| seen.0 == *key)) {
            Some((_, text)) => self.source.blame(text, fault),
            None => fault.into(),
        })
    }
}

fn value<'a, T: Deserialize<'a>>(source: Source<'a>, text: &'a str) -> Result<T> {
    ron::from_str(text).map_err(|error| source.syntax(text, &error))
}

/// The names and values of a struct or map, as slices of `text`.
fn entries<'a>(source: Source<'a>, text: &'a str) -> Result<Vec<(&'a str, &'a str)>> {
    value::<Entries<'a>>(source, text).map(|entries| entries.0)
}

struct Entries<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Deserialize<'a> for Entries<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("`(key: value, ...)`")
    }

    fn visit_unit<E>(self) -> std::result::Result<Self, E> {
        Ok(self)
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<&str, &RawValue>()? {
            self.0.push((name, value.trim().get_ron()));
        }
        Ok(self)
    }
}
