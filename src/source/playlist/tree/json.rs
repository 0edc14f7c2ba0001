//! JSON as nodes and fields. An array lends its key to its items.

use super::{Finder, Reading, has_scheme, label};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use std::fmt;

const MAX_KEY_BYTES: usize = 300;

/// PLS starts with a bracket too, and so may a name.
pub fn is_json(text: &str) -> bool {
    let lines = text.lines().filter(|line| !is_comment(line));
    let mut signs = lines.flat_map(str::chars).filter(|c| !c.is_whitespace());
    matches!(
        (signs.next(), signs.next()),
        (Some('{'), _) | (Some('['), Some('{' | '[' | '"' | ']') | None)
    )
}

/// What people put into JSON, and around it when they paste it.
fn is_comment(line: &str) -> bool {
    ["//", "#", "```"]
        .iter()
        .any(|mark| line.trim_start().starts_with(mark))
}

/// Several documents may follow each other, as in JSON Lines.
pub fn read(text: &str, reading: &mut Reading) {
    let mut finder = Finder::default();
    let lines = text.split_inclusive('\n');
    let text: String = lines
        .map(|line| if is_comment(line) { "\n" } else { line })
        .collect();
    let mut json = serde_json::Deserializer::from_str(&text);
    while json.end().is_err() {
        let whole = Value {
            finder: &mut finder,
            key: "",
            place: Place::Field,
        };
        if let Err(error) = whole.deserialize(&mut json) {
            reading.fault = Some(format!("the JSON is broken: {error}"));
            break;
        }
    }
    finder.finish(reading);
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Field,
    Item,
    /// An item of an array in an array, such as `["Name", "address"]`.
    Cell,
}

struct Value<'a> {
    finder: &'a mut Finder,
    key: &'a str,
    place: Place,
}

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        match self.finder.fault() {
            Some(fault) => Err(de::Error::custom(fault)),
            None if self.finder.is_full() => Err(de::Error::custom("too many entries")),
            None => json.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        match self.place {
            Place::Field => self.finder.field(self.key, text, true),
            _ if has_scheme(text) => self.finder.field("url", text, false),
            Place::Cell => self.finder.field("name", text, false),
            Place::Item => {}
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let node = self.finder.open(self.key);
        match self.place {
            Place::Field => node.label = label(self.key),
            _ => node.is_entry |= self.key.is_empty(),
        }
        while let Some(key) = map.next_key::<String>()? {
            // A key is copied for each item of its array.
            let key = &key[..key.floor_char_boundary(MAX_KEY_BYTES)];
            map.next_value_seed(Value {
                finder: self.finder,
                key,
                place: Place::Field,
            })?;
        }
        self.finder.close();
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.finder.open(self.key);
        let place = if self.place == Place::Field {
            Place::Item
        } else {
            Place::Cell
        };
        while let Some(()) = items.next_element_seed(Value {
            finder: self.finder,
            key: self.key,
            place,
        })? {}
        self.finder.close();
        Ok(())
    }

    /// A station may be called 1027.
    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.visit_number(number)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.visit_number(number)
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}

impl Value<'_> {
    fn visit_number<E>(self, number: impl ToString) -> Result<(), E> {
        if self.place == Place::Field && self.key.eq_ignore_ascii_case("name") {
            self.finder.field(self.key, &number.to_string(), false);
        }
        Ok(())
    }
}
