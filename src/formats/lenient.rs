//! Decodes a YAML node into a type, taking what people type where its meaning is plain.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::yaml::{Node, Value};
use crate::error::{Error, Place};

/// One string will do for any list. Under these keys, one with a comma is likely meant as several.
const LISTS_OF_NAMES: [&str; 10] =
    ["files", "may_change", "covers", "tags", "paths", "copy", "write", "read", "env", "withhold"];

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    message: String,
    hint: Option<String>,
    line: Option<usize>,
}

impl Fault {
    fn hinted(message: String, hint: String) -> Self {
        Self { message, hint: Some(hint), line: None }
    }

    pub fn into_error(self, file: &str, fallback_line: usize) -> Error {
        Error::input(self.message)
            .at(Place::new(file, self.line.unwrap_or(fallback_line)))
            .hint(self.hint.unwrap_or_else(|| "change the value on that line".to_owned()))
    }
}

/// What to write in place of `typed`.
pub fn suggestion(typed: &str, known: &[&str]) -> String {
    let likeness = |word: &&&str| (strsim::jaro_winkler(typed, word) * 100.0) as u32;
    match known.iter().max_by_key(likeness).filter(|word| likeness(word) >= 85) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("use one of: {}", known.join(", ")),
    }
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { message: message.to_string(), hint: None, line: None }
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::hinted(format!("unknown key `{key}`"), suggestion(key, known))
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::hinted(format!("unknown value `{word}`"), suggestion(word, known))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::hinted(format!("the key `{key}` is missing"), format!("add `{key}` with a value"))
    }
}

impl Node {
    /// Gives a fault this node's line, unless a node inside it has given its own.
    fn placed<T>(&self, result: Result<T, Fault>) -> Result<T, Fault> {
        result.map_err(|fault| Fault { line: fault.line.or(Some(self.line)), ..fault })
    }

    fn mismatch<T>(&self, wanted: &str) -> Result<T, Fault> {
        let found = match &self.value {
            Value::Blank => "nothing".to_owned(),
            Value::Text(text) => format!("`{}`", text.chars().take(60).collect::<String>()),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "keys and values".to_owned(),
        };
        let message = format!("expected {wanted}, found {found}");
        self.placed(Err(Fault::hinted(message, format!("write {wanted} there"))))
    }

    fn scalar(&self, wanted: &str) -> Result<&str, Fault> {
        match &self.value {
            Value::Text(text) => Ok(text.trim()),
            Value::List(items) if items.len() == 1 => items[0].scalar(wanted),
            _ => self.mismatch(wanted),
        }
    }

    fn visit_entries<'de, V: Visitor<'de>>(
        &self,
        wanted: &str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let is_empty = self.items().is_empty();
        if !is_empty && !matches!(self.value, Value::Map(_)) {
            return self.mismatch(wanted);
        }
        self.placed(visitor.visit_map(Entries(self.entries())))
    }
}

/// What is left of a map. Each fault gets its line here, where a type's own check has also run.
struct Entries<'a>(&'a [(String, Node)]);

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some((name, node)) = self.0.first() else { return Ok(None) };
        let key = Node { line: node.line, value: Value::Text(name.clone()) };
        key.placed(seed.deserialize(&key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (key, node) =
            self.0.split_off_first().ok_or_else(|| de::Error::custom("a key has no value"))?;
        if let Value::Text(text) = &node.value
            && LISTS_OF_NAMES.contains(&key.as_str())
            && text.contains(',')
            && !text.contains('{')
        {
            let message = format!("`{key}` holds a comma: is it one name, or several?");
            let hint = "write a list in square brackets, with each name in quotes".to_owned();
            return node.placed(Err(Fault::hinted(message, hint)));
        }
        node.placed(seed.deserialize(node))
    }
}

/// What is left of a list.
struct Items<'a>(&'a [Node]);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        self.0.split_off_first().map(|node| node.placed(seed.deserialize(node))).transpose()
    }
}

macro_rules! numbers {
    ($($method:ident => $visit:ident, $wanted:literal;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            let text = self.scalar($wanted)?.replace('_', "");
            let is_plain = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
            match text.parse() {
                Ok(number) if is_plain => self.placed(visitor.$visit(number)),
                _ => self.mismatch($wanted),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for &Node {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match &self.value {
            Value::Blank => self.placed(visitor.visit_unit()),
            Value::Text(text) => self.placed(visitor.visit_str(text)),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) => self.deserialize_map(visitor),
        }
    }

    numbers! {
        deserialize_u32 => visit_u32, "a whole number";
        deserialize_u64 => visit_u64, "a whole number";
        deserialize_f64 => visit_f64, "a number";
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.scalar("true or false")?.to_lowercase().as_str() {
            "true" | "yes" => visitor.visit_bool(true),
            "false" | "no" => visitor.visit_bool(false),
            _ => self.mismatch("true or false"),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.placed(visitor.visit_str(self.scalar("one piece of text")?))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::Blank => visitor.visit_none(),
            _ => self.placed(visitor.visit_some(self)),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.placed(visitor.visit_seq(Items(self.items())))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.visit_entries("`key: value` pairs", visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let example: Vec<_> = keys.iter().take(2).map(|key| format!("{key}: …")).collect();
        self.visit_entries(&format!("keys such as {{{}}}", example.join(", ")), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let typed = self.scalar(&format!("one of {}", words.join(", ")))?;
        let word = words.iter().copied().find(|word| word.eq_ignore_ascii_case(typed));
        self.placed(visitor.visit_enum(word.unwrap_or(typed).into_deserializer()))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 f32 char str bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct identifier ignored_any
    }
}
