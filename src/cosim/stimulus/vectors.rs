//! Reads a vector file. `docs/reference/vectors.md` gives the format.

use std::fmt::Display;

use rustc_hash::FxHashMap;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::floats::{FloatError, float, is_spelled_as_float};
use super::number::{NumberError, whole_number};
use crate::base::bits::{Bits, word_mask};
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, Source, Span, excerpt};
use crate::base::float::Format;
use crate::base::limits::SIMULATED_WORDS;
use crate::base::types::{Field, MemoryType, Type};
use crate::interface::{ChannelPort, Interface};
use crate::reference::{Interlude, Tokens};

pub struct Vectors {
    pub stimulus: Tokens,
    pub outputs: Option<Vec<Vec<Bits>>>,
    /// For each memory, what it must hold in the end, where the file says.
    pub finals: Vec<Option<Vec<Bits>>>,
    /// What the memories must hold at each interlude of the stimulus.
    pub interludes: Vec<Interlude>,
}

/// A JSON value that has not been parsed yet, and so still knows its place.
type Json<'t> = &'t RawValue;
type Result<T> = std::result::Result<T, Diagnostic>;
/// Every element of one memory.
type Contents = Vec<Bits>;
/// A key's legal name, and the name in the source.
type Key<'a> = (&'a str, &'a str);

pub fn read(source: &Source, interface: &Interface) -> Result<Vectors> {
    source.check_readable("the vector file")?;
    let text = source.text();
    // Counting commas takes a moment, where parsing so many values would take seconds.
    if text.bytes().filter(|&byte| byte == b',').count() as u64 > SIMULATED_WORDS {
        let message = format!("a vector file may hold at most {SIMULATED_WORDS} values");
        return Err(Diagnostic::error(None, message));
    }
    let body = text.trim_start_matches('\u{feff}');
    let mut reader = Reader { text, words_left: SIMULATED_WORDS, float_words: false };
    let root = serde_json::from_str(body).map_err(|error| reader.syntax_error(body, &error))?;
    let keys = ["version", "inputs", "outputs", "memories"].map(|key| (key, key));
    let found = reader.object(root, "the vector file", "key", &keys)?;
    if let Some(version) = found[0].filter(|version| natural(version) != Some(1)) {
        return Err(reader.error(version, "version", "this release reads version 1"));
    }
    let channels = reader.channels(found[1], "input", interface.inputs().collect())?;
    let outputs = reader.channels(found[2], "output", interface.outputs().collect())?;
    let (memories, finals) = reader.memories(found[3], interface)?;
    Ok(Vectors {
        stimulus: Tokens { channels, memories, ..Tokens::default() },
        interludes: Vec::new(),
        outputs: found[2].map(|_| outputs),
        finals,
    })
}

struct Reader<'t> {
    text: &'t str,
    words_left: u64,
    /// Of the port or the memory that is being read.
    float_words: bool,
}

impl<'t> Reader<'t> {
    /// A port that the file leaves out has no tokens.
    fn channels(
        &mut self,
        json: Option<Json<'t>>,
        noun: &str,
        ports: Vec<&ChannelPort>,
    ) -> Result<Vec<Vec<Bits>>> {
        let Some(json) = json else { return Ok(vec![Vec::new(); ports.len()]) };
        let keys: Vec<Key> = ports.iter().map(|port| (&*port.name, &*port.source_name)).collect();
        let found = self.object(json, format!("{noun}s"), noun, &keys)?;
        let tokens = |(port, json): (&ChannelPort, Option<Json<'t>>)| {
            self.float_words = port.float_words;
            json.map_or(Ok(Vec::new()), |json| {
                self.tokens(json, &port.ty, &format!("{noun}s.{}", excerpt(&port.source_name)))
            })
        };
        ports.into_iter().zip(found).map(tokens).collect()
    }

    fn tokens(&mut self, json: Json<'t>, ty: &Type, path: &str) -> Result<Vec<Bits>> {
        if ty.width() == 0 && (*ty == Type::None || !json.get().starts_with('[')) {
            let wanted = "a channel without data takes a count of tokens";
            let tokens = natural(json).ok_or_else(|| self.unexpected(json, path, wanted))?;
            self.spend(json, path, tokens)?;
            return Ok(vec![Bits::NONE; tokens as usize]);
        }
        if let Some(tokens) = plain_numbers(json.get(), ty) {
            self.spend(json, path, tokens.len() as u64)?;
            return Ok(tokens);
        }
        let items =
            self.list(json, path, format_args!("a channel of {} takes a list", excerpt(ty)))?;
        self.values(json, &items, ty, path)
    }

    fn values(
        &mut self,
        whole: Json<'t>,
        items: &[Json<'t>],
        ty: &Type,
        path: &str,
    ) -> Result<Vec<Bits>> {
        self.spend(whole, path, items.len() as u64 * u64::from(ty.width().div_ceil(64).max(1)))?;
        items
            .iter()
            .enumerate()
            .map(|(i, item)| self.value(item, ty, &format_args!("{path}[{i}]")))
            .collect()
    }

    fn spend(&mut self, json: Json<'t>, path: &str, words: u64) -> Result<()> {
        let too_many =
            || format!("a vector file may hold at most {SIMULATED_WORDS} words of 64 bits");
        self.words_left =
            self.words_left.checked_sub(words).ok_or_else(|| self.error(json, path, too_many()))?;
        Ok(())
    }

    fn memories(
        &mut self,
        json: Option<Json<'t>>,
        interface: &Interface,
    ) -> Result<(Vec<Contents>, Vec<Option<Contents>>)> {
        let keys: Vec<Key> =
            interface.memories.iter().map(|memory| (&*memory.name, &*memory.source_name)).collect();
        let found = json.map_or(Ok(vec![None; keys.len()]), |json| {
            self.object(json, "memories", "memory", &keys)
        })?;
        let both = interface.memories.iter().zip(found).map(|(memory, json)| {
            let (path, keys) = (
                format!("memories.{}", excerpt(&memory.source_name)),
                ["init", "final"].map(|key| (key, key)),
            );
            let found =
                json.map_or(Ok(vec![None; 2]), |json| self.object(json, &path, "key", &keys))?;
            self.float_words = memory.float_words;
            let mut contents = |i: usize| {
                found[i]
                    .map(|json| self.contents(json, &memory.ty, &format!("{path}.{}", keys[i].0)))
                    .transpose()
            };
            Ok((contents(0)?.unwrap_or_else(|| padded(Vec::new(), &memory.ty)), contents(1)?))
        });
        both.collect()
    }

    /// One flat list, or a list of rows.
    fn contents(&mut self, json: Json<'t>, ty: &MemoryType, path: &str) -> Result<Contents> {
        let fits =
            |given: usize| given as u64 == ty.size() || ty.open && (given as u64) < ty.size();
        if let Some(elements) =
            plain_numbers(json.get(), &ty.element).filter(|list| fits(list.len()))
        {
            self.spend(json, path, elements.len() as u64)?;
            return Ok(padded(elements, ty));
        }
        let mut items = self.list(json, path, "a memory takes a list of its elements")?;
        for &extent in ty.shape.iter().skip(1).filter(|_| ty.element.is_number()) {
            if items.first().is_some_and(|row| row.get().starts_with('[')) {
                let row = |row| {
                    let wanted = format_args!("a row of {ty} takes a list of {extent}");
                    let items = self.list(row, path, wanted)?;
                    (items.len() as u64 == extent)
                        .then_some(items)
                        .ok_or_else(|| self.unexpected(row, path, wanted))
                };
                items = items.into_iter().map(row).collect::<Result<Vec<_>>>()?.concat();
            }
        }
        let (given, size) = (items.len(), ty.size() as usize);
        if !fits(given) {
            let message =
                format!("{} has {}, but the list has {given}", excerpt(ty), count(size, "element"));
            return Err(self.error(json, path, message));
        }
        Ok(padded(self.values(json, &items, &ty.element, path)?, ty))
    }

    fn value(&self, json: Json<'t>, ty: &Type, path: &dyn Display) -> Result<Bits> {
        if ty.is_integer() && self.float_words && is_spelled_as_float(json.get()) {
            return self.value(json, &Type::Float(Format::F32), path);
        }
        if ty.is_integer() {
            return self.integer(json, ty, path);
        }
        if let Some(format) = ty.format() {
            return float(json.get().trim_matches('"'), format).map_err(|error| match error {
                FloatError::TooLarge => {
                    self.error(json, path, format!("{} does not fit in {ty}", excerpt(json.get())))
                }
                FloatError::NoNumber => {
                    let one = format.one();
                    let forms =
                        format!(r#"a number, "nan", "inf", "-inf", or its bits as in "{one:#x}""#);
                    self.unexpected(json, path, format_args!("{ty} takes {forms}"))
                }
            });
        }
        if *ty == Type::None {
            let is_blank = matches!(json.get(), "null" | "[]") || natural(json) == Some(0);
            return is_blank
                .then_some(Bits::NONE)
                .ok_or_else(|| self.unexpected(json, path, "a field of type none takes null"));
        }
        self.fields(json, ty, path)?.into_iter().try_fold(Bits::NONE, |high, (field, json)| {
            Ok(high.concat(&self.value(
                json,
                &field.ty,
                &format_args!("{path}.{}", excerpt(&field.name)),
            )?))
        })
    }

    /// A list or an object. Fields without bits may be left out.
    fn fields<'f>(
        &self,
        json: Json<'t>,
        ty: &'f Type,
        path: &dyn Display,
    ) -> Result<Vec<(&'f Field, Json<'t>)>> {
        let (all, has_bits) = (ty.fields().iter(), |field: &&Field| field.ty.width() > 0);
        if json.get().starts_with('{') {
            let keys: Vec<Key> = all.clone().map(|field| (&*field.name, &*field.name)).collect();
            let missing = |field: &Field| {
                self.error(json, path, format!("field `{}` is missing", excerpt(&field.name)))
            };
            let found = all
                .zip(self.object(json, path, "field", &keys)?)
                .filter(|(field, _)| has_bits(field));
            return found
                .map(|(field, json)| Ok((field, json.ok_or_else(|| missing(field))?)))
                .collect();
        }
        let wrong = || {
            let wanted =
                format!("{} takes a list of {}", excerpt(ty), count(ty.fields().len(), "field"));
            self.unexpected(json, path, wanted)
        };
        let items: Vec<Json> = serde_json::from_str(json.get()).map_err(|_| wrong())?;
        let fields: Vec<&Field> =
            all.filter(|field| items.len() == ty.fields().len() || has_bits(field)).collect();
        (fields.len() == items.len())
            .then(|| fields.into_iter().zip(items).collect())
            .ok_or_else(wrong)
    }

    fn integer(&self, json: Json<'t>, ty: &Type, path: &dyn Display) -> Result<Bits> {
        let text = match json.get() {
            "true" if ty.width() == 1 => "1",
            "false" if ty.width() == 1 => "0",
            text => text.trim_matches('"'),
        };
        let number = match whole_number(text, ty.width()) {
            Ok(number) => Some(number),
            Err(NumberError::TooLarge) => None,
            Err(NumberError::NotWhole) => {
                let wanted = format!("{ty} takes an integer, or a string such as \"0xff\"");
                return Err(self.unexpected(json, path, wanted));
            }
        };
        number.and_then(|number| Bits::fitting(ty.width(), &number)).ok_or_else(|| {
            self.error(
                json,
                path,
                format!("{} does not fit in {ty}, signed or unsigned", excerpt(text)),
            )
        })
    }

    fn list(&self, json: Json<'t>, path: &str, wanted: impl Display) -> Result<Vec<Json<'t>>> {
        serde_json::from_str(json.get()).map_err(|_| self.unexpected(json, path, wanted))
    }

    /// The value of each of `keys`, where the object has it.
    fn object(
        &self,
        json: Json<'t>,
        path: impl Display,
        noun: &str,
        keys: &[Key],
    ) -> Result<Vec<Option<Json<'t>>>> {
        let members = serde_json::Deserializer::from_str(json.get()).deserialize_map(Members);
        let members = members.map_err(|_| self.unexpected(json, &path, "this takes an object"))?;
        let names = keys.iter().enumerate().rev();
        let legal = names.clone().map(|(position, key)| (key.0, position));
        let positions: FxHashMap<&str, usize> =
            legal.chain(names.map(|(position, key)| (key.1, position))).collect();
        let mut found = vec![None; keys.len()];
        for (key, value) in members {
            let name: String = serde_json::from_str(key.get()).unwrap_or_default();
            let Some(&position) = positions.get(&*name) else {
                let error =
                    self.error(key, &path, format!("there is no {noun} `{}`", excerpt(&name)));
                return Err(error.with_help(suggestion(&name, noun, keys)));
            };
            if found[position].replace(value).is_some() {
                return Err(self.error(key, &path, format!("`{}` is given twice", excerpt(&name))));
            }
        }
        Ok(found)
    }

    fn unexpected(&self, json: Json<'t>, path: impl Display, wanted: impl Display) -> Diagnostic {
        self.error(json, path, format!("{wanted}, not {}", excerpt(json.get())))
    }

    fn error(&self, json: Json<'t>, path: impl Display, message: impl Display) -> Diagnostic {
        let start = json.get().as_ptr().addr() - self.text.as_ptr().addr();
        let length = json.get().lines().next().map_or(0, str::len);
        Diagnostic::error(
            Span { start: start as u32, end: (start + length) as u32 },
            format!("{path}: {message}"),
        )
    }

    fn syntax_error(&self, body: &str, error: &serde_json::Error) -> Diagnostic {
        let before: usize =
            body.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = (self.text.len() - body.len() + before + error.column().saturating_sub(1))
            .min(self.text.len());
        let start = (0..=at).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0) as u32;
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let mut error = Diagnostic::error(
            Span { start, end: start },
            format!("the vector file is not JSON: {cause}"),
        );
        // As Python's `json` writes them.
        if ["NaN", "Infinity"].iter().any(|name| self.text[start as usize..].starts_with(name)) {
            error = error.with_help(r#"JSON has no such number; write "nan", "inf" or "-inf""#);
        }
        error
    }
}

/// A whole number that is not negative and fits a word.
fn natural(json: Json) -> Option<u64> {
    whole_number(json.get(), u64::BITS).ok()?.try_into().ok()
}

/// A short cut for the long lists: valid JSON that lists only decimal integers which fit one word.
/// Anything else is left to the reader, which knows the other forms and the messages.
fn plain_numbers(json: &str, ty: &Type) -> Option<Vec<Bits>> {
    let width = Some(ty.width()).filter(|width| ty.is_integer() && (1..=64).contains(width))?;
    let (mut rest, mut numbers) = (json.as_bytes().strip_prefix(b"[")?, Vec::new());
    loop {
        let item = rest.trim_ascii_start();
        let digits = item.strip_prefix(b"-").unwrap_or(item);
        let (mut length, mut magnitude) = (0, 0u64);
        while let Some(digit @ b'0'..=b'9') = digits.get(length) {
            magnitude = magnitude.checked_mul(10)?.checked_add((digit - b'0').into())?;
            length += 1;
        }
        let (word, most) = match digits.len() < item.len() {
            true => (magnitude.wrapping_neg(), 1 << (width - 1)),
            false => (magnitude, word_mask(width)),
        };
        numbers.push((length > 0 && magnitude <= most).then(|| Bits::new(width, word))?);
        rest = match digits[length..].trim_ascii_start() {
            [b',', rest @ ..] => rest,
            b"]" => return Some(numbers),
            _ => return None,
        };
    }
}

fn padded(mut contents: Vec<Bits>, ty: &MemoryType) -> Vec<Bits> {
    contents.resize(ty.size() as usize, Bits::zero(ty.element.width()));
    contents
}

fn suggestion(name: &str, noun: &str, keys: &[Key]) -> String {
    let (name, known) = (excerpt(name), keys.iter().map(|key| excerpt(key.1)));
    let Some(nearest) = known.clone().min_by_key(|key| strsim::osa_distance(key, &name)) else {
        return format!("the design has no {noun}");
    };
    if keys.len() == 1 {
        return format!("the only {noun} is `{nearest}`");
    }
    let listed: Vec<String> = known.take(12).map(|key| format!("`{key}`")).collect();
    let more = if keys.len() > listed.len() { ", ..." } else { "" };
    format!("the nearest {noun} is `{nearest}`; there are {}{more}", listed.join(", "))
}

/// Collects an object's members in order, with repeats.
struct Members;

impl<'t> Visitor<'t> for Members {
    type Value = Vec<(Json<'t>, Json<'t>)>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'t>>(self, mut map: M) -> std::result::Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
