//! JSON that is parsed only as far as it is asked for.
//!
//! Most of a transcript's bytes are never wanted, any key may hold any type, and a string may have
//! a lone surrogate. So nothing here fails: a value of the wrong type reads as an empty one.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, Visitor};

/// Room for the keys and values of a typical record.
const TYPICAL_MEMBER_COUNT: usize = 32;

/// One JSON value, as its unparsed text. The text is empty if the value is missing.
#[derive(Clone, Copy, Default)]
pub(super) struct Json<'a> {
    pub(super) raw: &'a str,
}

/// A JSON object whose keys are parsed and whose values are not.
#[derive(Default)]
pub(super) struct Object<'a> {
    pub(super) fields: Vec<(Cow<'a, str>, Json<'a>)>,
}

impl<'a> Json<'a> {
    pub(super) fn new(raw: &'a str) -> Self {
        Self { raw }
    }

    /// Returns the value as an object, which is empty if it is anything else.
    pub(super) fn object(self) -> Object<'a> {
        Object::parse(self.raw).unwrap_or_default()
    }

    /// Returns an array's items. Any other value that is present counts as an array of one.
    pub(super) fn items(self) -> Vec<Self> {
        if self.raw.starts_with('[') {
            split_members(self.raw).unwrap_or_default()
        } else if self.is_absent() {
            Vec::new()
        } else {
            vec![self]
        }
    }

    /// Returns the value as a string, which is empty if it is anything else.
    pub(super) fn text(self) -> Cow<'a, str> {
        match self.raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(plain) if !plain.contains('\\') => Cow::Borrowed(plain),
            Some(_) => {
                let mut parser = serde_json::Deserializer::from_str(self.raw);
                Cow::Owned(parser.deserialize_bytes(LossyString).unwrap_or_default())
            }
            None => Cow::Borrowed(""),
        }
    }

    /// Returns the texts in a message's content, which is a string, a part such as
    /// `{"text": "…"}`, or an array of those. Empty texts are left out.
    pub(super) fn text_parts(self) -> Vec<Cow<'a, str>> {
        let text_of =
            |part: Self| if part.is_string() { part.text() } else { part.object().text("text") };
        self.items().into_iter().map(text_of).filter(|text| !text.is_empty()).collect()
    }

    /// Returns the [`Self::text_parts`] joined by line breaks.
    pub(super) fn joined_text(self) -> Cow<'a, str> {
        let mut parts = self.text_parts();
        if parts.len() == 1 { parts.remove(0) } else { Cow::Owned(parts.join("\n")) }
    }

    pub(super) fn is_string(self) -> bool {
        self.raw.starts_with('"')
    }

    /// Tells whether the value is missing or null.
    pub(super) fn is_absent(self) -> bool {
        matches!(self.raw, "" | "null")
    }
}

impl<'a> Object<'a> {
    /// Returns `None` unless `text` is one whole object.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        if !text.starts_with('{') {
            return None;
        }
        let members = split_members(text)?;
        let (pairs, unpaired) = members.as_chunks();
        if !unpaired.is_empty() || !pairs.iter().all(|[key, _]| key.is_string()) {
            return None;
        }
        Some(Self { fields: pairs.iter().map(|[key, value]| (key.text(), *value)).collect() })
    }

    pub(super) fn get(&self, key: &str) -> Json<'a> {
        let field = self.fields.iter().find(|(name, _)| name == key);
        field.map_or_else(Json::default, |(_, value)| *value)
    }

    /// Tells whether `key` has a value other than null.
    pub(super) fn has(&self, key: &str) -> bool {
        !self.get(key).is_absent()
    }

    pub(super) fn text(&self, key: &str) -> Cow<'a, str> {
        self.get(key).text()
    }

    /// Returns the string at `key`, unless it is empty or not a string.
    pub(super) fn non_empty_text(&self, key: &str) -> Option<String> {
        let text = self.text(key);
        if text.is_empty() { None } else { Some(text.into_owned()) }
    }

    /// Returns the first string at any of `keys` that is not empty.
    pub(super) fn first_text(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| self.non_empty_text(key))
    }

    pub(super) fn object(&self, key: &str) -> Self {
        self.get(key).object()
    }

    pub(super) fn is_true(&self, key: &str) -> bool {
        self.get(key).raw == "true"
    }

    /// Tells whether `key` has a number other than zero, as the exit code of a failure is.
    pub(super) fn is_nonzero(&self, key: &str) -> bool {
        self.get(key).raw.parse::<i64>().is_ok_and(|number| number != 0)
    }
}

/// Splits an array into its items, or an object into its keys and values in turn. Returns `None`
/// if the text is cut short or goes on after the end.
///
/// This only finds where each member ends, and jumps from quote to quote. serde_json stops at
/// every escape, which took a fifth of all reading time.
fn split_members(text: &str) -> Option<Vec<Json<'_>>> {
    let bytes = text.as_bytes();
    let mut members = Vec::with_capacity(TYPICAL_MEMBER_COUNT);
    let mut member_start = 1;
    let mut offset = 1;
    let mut depth = 0_usize;
    loop {
        match *bytes.get(offset)? {
            b'"' => offset = closing_quote(bytes, offset + 1)?,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth > 0 => depth -= 1,
            delimiter @ (b',' | b':' | b'}' | b']') if depth == 0 => {
                let member = text[member_start..offset].trim_ascii();
                if !member.is_empty() {
                    members.push(Json::new(member));
                }
                if matches!(delimiter, b'}' | b']') {
                    return text[offset + 1..].trim_ascii().is_empty().then_some(members);
                }
                member_start = offset + 1;
            }
            _ => {}
        }
        offset += 1;
    }
}

/// Returns the offset of the first quote from `start` on that no backslash escapes.
#[inline]
fn closing_quote(bytes: &[u8], start: usize) -> Option<usize> {
    memchr::memchr_iter(b'"', &bytes[start..]).map(|found| start + found).find(|&quote| {
        let backslashes = bytes[..quote].iter().rev().take_while(|&&byte| byte == b'\\').count();
        backslashes % 2 == 0
    })
}

/// Reads a string as bytes, which is how serde_json lets a lone surrogate pass.
struct LossyString;

impl Visitor<'_> for LossyString {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(utf8_lossy(bytes).into_owned())
    }
}

/// Does what [`String::from_utf8_lossy`] does, several times faster if the text is valid.
pub(super) fn utf8_lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    const PIECES: &[&str] = &["\\", "\"", "{", "]", ",", ":", "é", " ", "\n"];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(6),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_agrees_with_serde_and_survives_any_cut_or_noise(
            pieces in proptest::collection::vec(select(PIECES), 0..8),
            cut: Index,
        ) {
            let text = pieces.concat();
            let key = format!("k{text}");
            let line = format!("{:#}", json!({"a": [{"text": text}, [1, {}]], &key: true}));
            let record = Object::parse(&line).unwrap();
            prop_assert_eq!(record.get("a").joined_text(), text.as_str());
            prop_assert!(record.is_true(&key));

            let cut_line = &line[..line.floor_char_boundary(cut.index(line.len()))];
            prop_assert!(Object::parse(cut_line).is_none());
            // Noise may read as anything, but must not panic.
            Json::new(&format!("[{text}")).joined_text();
        }
    }

    #[test]
    fn a_lone_surrogate_costs_only_itself() {
        assert_eq!(Json::new(r#""a\udcb2 b""#).text().replace('\u{fffd}', ""), "a b");
    }
}
