//! Titles that are XML, JSON or `key="value"` pairs, read by the names of their fields.

use super::markers::identifier_words;
use crate::text;

/// ICY allows 4,080 bytes. A longer text is cut, which bounds the work on it.
const MOST_CHARS: usize = 8192;
const ARTIST_WORDS: [&str; 7] = [
    "artist",
    "artists",
    "performer",
    "interpret",
    "singer",
    "artiste",
    "artista",
];
/// The best word first: `track` is often a number, and `text` often more than the title.
const TITLE_WORDS: [&str; 8] = [
    "title", "titel", "titre", "titulo", "song", "track", "text", "name",
];
/// A field with one of these in its name is about something other than the song that is on.
const OTHER_WORDS: [&str; 20] = [
    "album", "next", "prev", "previous", "last", "station", "radio", "show", "program", "id",
    "url", "image", "cover", "spot", "type", "number", "length", "duration", "year", "genre",
];

/// What a station sent, as one clean line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unpacked {
    /// "Artist - Title" if those were fields. It is empty when the station cleared its title.
    pub text: String,
    /// A field says that an advert is on.
    pub advert: bool,
}

struct Field {
    /// The words of its name, and of the name of what encloses it.
    name: Vec<String>,
    parent: Vec<String>,
    value: String,
}

impl Field {
    fn new(parent: &str, name: &str, value: &str) -> Self {
        Self {
            name: identifier_words(name),
            parent: identifier_words(parent),
            value: text::clean(&html_escape::decode_html_entities(value)),
        }
    }

    fn is_named(&self, words: &[&str]) -> bool {
        // In `<artist><name>`, the enclosing element says what the name is of.
        let name = if self.name == ["name"] && !self.parent.is_empty() {
            &self.parent
        } else {
            &self.name
        };
        name.iter().any(|word| words.contains(&word.as_str()))
    }

    fn is_about_the_song(&self) -> bool {
        let is_elsewhere = |word: &String| OTHER_WORDS[..5].contains(&word.as_str());
        !self.is_named(&OTHER_WORDS) && !self.parent.iter().any(is_elsewhere)
    }

    fn marks_an_advert(&self) -> bool {
        let value = self.value.to_lowercase();
        if self.name == ["song", "spot"] {
            return value == "t";
        }
        let ads = ["ad", "ads", "advert", "advertisement", "commercial", "spot"];
        let is_a_kind = self.is_named(&["type", "category", "kind", "cat", "class"]);
        (is_a_kind && (value == "com" || ads.contains(&value.as_str())))
            || (self.is_named(&ads) && ["true", "yes", "1"].contains(&value.as_str()))
    }
}

/// Makes one line of what a station sent. A text with no fields is only cleaned.
pub fn unpack(raw: &str) -> Unpacked {
    let raw: String = raw.trim().chars().take(MOST_CHARS).collect();
    let document = json_fields(&raw).or_else(|| xml_fields(&raw));
    let is_document = document.is_some();
    let raw = html_escape::decode_html_entities(&raw);
    let (before, fields) = match document {
        Some(fields) => ("", fields),
        None => pairs(&raw),
    };

    let about_the_song = || {
        let filled = fields.iter().filter(|field| !field.value.is_empty());
        filled.filter(|field| field.is_about_the_song())
    };
    let artist = about_the_song().find(|field| field.is_named(&ARTIST_WORDS));
    let title = TITLE_WORDS.iter().find_map(|word| {
        about_the_song().find(|field| field.is_named(&[word]) && !field.is_named(&ARTIST_WORDS))
    });
    let line = if is_document || artist.is_some() || title.is_some() {
        let artist = artist.map_or(trim_dash(before), |field| &field.value);
        text::song_title(Some(artist), title.map(|field| field.value.as_str())).unwrap_or_default()
    } else if fields.len() > 1 && !before.is_empty() {
        text::clean(before)
    } else {
        text::clean(&raw)
    };
    Unpacked {
        text: trim_dash(&line).to_owned(),
        advert: fields.iter().any(Field::marks_an_advert)
            || raw.replace('\\', "").contains("song_spot=\"T\""),
    }
}

/// Drops the separator that is left when an artist or a title is missing.
fn trim_dash(text: &str) -> &str {
    let text = text.trim();
    let text = text.strip_prefix("- ").unwrap_or(text);
    let text = text.strip_suffix(" -").unwrap_or(text);
    if text == "-" { "" } else { text }
}

fn json_fields(raw: &str) -> Option<Vec<Field>> {
    use serde_json::Value;
    let document = serde_json::from_str(raw).ok().filter(Value::is_object)?;
    // Not recursive: LLVM 21 and 22 miscompile a call that passes `name` on as `parent`.
    let (mut waiting, mut fields) = (vec![("", "", &document)], Vec::new());
    while let Some((parent, name, value)) = waiting.pop() {
        match value {
            Value::Object(map) => waiting.extend(map.iter().rev().map(|(k, v)| (name, &**k, v))),
            Value::Array(list) => waiting.extend(list.iter().rev().map(|v| (parent, name, v))),
            Value::String(text) => fields.push(Field::new(parent, name, text)),
            Value::Null => {}
            other => fields.push(Field::new(parent, name, &other.to_string())),
        }
    }
    Some(fields)
}

/// Reads as far as the document makes sense, since encoders cut long ones short.
fn xml_fields(raw: &str) -> Option<Vec<Field>> {
    use quick_xml::events::Event;
    if !raw.starts_with('<')
        || !(raw.starts_with("<?xml") || raw.contains("</") || raw.ends_with("/>"))
    {
        return None;
    }
    let mut reader = quick_xml::Reader::from_str(raw);
    reader.config_mut().check_end_names = false;
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut content, mut fields) = (Vec::<String>::new(), String::new(), Vec::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                let mut name = tag.local_name().as_ref().to_owned();
                for attribute in tag.html_attributes().flatten() {
                    fields.push(Field::new(&name, attribute.key.as_ref(), &attribute.value));
                    // As in `<property name="artist">`.
                    if attribute.key.as_ref() == "name"
                        && ["property", "attribute", "field"].contains(&name.as_str())
                    {
                        fields.pop();
                        name = attribute.value.into_owned();
                    }
                }
                open.push(name);
                content.clear();
            }
            Ok(Event::Text(part)) => content.push_str(&part),
            Ok(Event::CData(part)) => content.push_str(&part),
            Ok(Event::GeneralRef(name)) => content.push_str(&format!("&{};", &*name)),
            Ok(Event::End(_)) => {
                let name = open.pop().unwrap_or_default();
                let parent = open.last().map_or("", String::as_str);
                fields.push(Field::new(parent, &name, &std::mem::take(&mut content)));
            }
            Ok(Event::Eof) | Err(_) => return Some(fields),
            Ok(_) => {}
        }
    }
}

/// What comes before the first `key=value`, and the pairs.
fn pairs(raw: &str) -> (&str, Vec<Field>) {
    let Some((start, _)) = next_key(raw) else {
        return labelled(raw).map_or((raw, Vec::new()), |fields| ("", fields));
    };
    let (mut rest, mut fields) = (&raw[start..], Vec::new());
    while let Some((start, equals)) = next_key(rest) {
        let (value, after) = value(&rest[equals + 1..]);
        fields.push(Field::new("", &rest[start..equals], value));
        rest = after;
    }
    (&raw[..start], fields)
}

/// Where the next key starts, and its equals sign.
fn next_key(text: &str) -> Option<(usize, usize)> {
    text.match_indices('=').find_map(|(equals, _)| {
        let start = text[..equals].trim_end_matches(is_in_key).len();
        (equals - start > 1).then_some((start, equals))
    })
}

fn is_in_key(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// A value, and what follows it. Quotes inside one are seldom escaped, so it ends only at a quote
/// that comes before another key or the end.
fn value(text: &str) -> (&str, &str) {
    let is_between = |c: char| " ,;|&".contains(c);
    let Some(quote) = text.chars().next().filter(|c| "\"'".contains(*c)) else {
        let end = next_key(text).map_or(text.len(), |(start, _)| start);
        return (text[..end].trim_end_matches(is_between), &text[end..]);
    };
    let text = &text[1..];
    let end = text.match_indices(quote).map(|(at, _)| at).find(|&at| {
        let after = text[at + 1..].trim_start_matches(is_between);
        after.is_empty() || after.trim_start_matches(is_in_key).starts_with('=')
    });
    end.map_or((text, ""), |end| (&text[..end], &text[end + 1..]))
}

/// The fields of "Artist: A - Title: B".
fn labelled(raw: &str) -> Option<Vec<Field>> {
    let labels: Vec<(usize, usize)> = raw
        .match_indices(": ")
        .map(|(colon, _)| {
            (
                raw[..colon].trim_end_matches(char::is_alphabetic).len(),
                colon,
            )
        })
        .filter(|&(start, colon)| {
            let label = raw[start..colon].to_lowercase();
            let mut known = ARTIST_WORDS.iter().chain(&TITLE_WORDS).chain(&OTHER_WORDS);
            known.any(|word| *word == label)
        })
        .collect();
    let ends = labels.iter().skip(1).map(|next| next.0).chain([raw.len()]);
    let fields: Vec<Field> = labels
        .iter()
        .zip(ends)
        .map(|(&(start, colon), end)| {
            let value = raw[colon + 1..end].trim_end_matches([' ', '-', '|', ',', ';', '/']);
            Field::new("", &raw[start..colon], value)
        })
        .collect();
    let has = |words: &[&str]| fields.iter().any(|field| field.is_named(words));
    (has(&ARTIST_WORDS) && has(&TITLE_WORDS)).then_some(fields)
}
