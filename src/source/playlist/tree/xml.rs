//! XML as nodes and fields. Attributes are fields, and so is an element that holds only text.
//!
//! ASX only looks like XML: its case varies, its ampersands are bare and its tags stay open. So
//! nothing here is strict. Entities that a document defines are never expanded.

use super::{Finder, Key, Reading, has_scheme};
use html_escape::decode_html_entities;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// Elements like `<param name="logo" value="…"/>`, which are one field under that name.
const PAIRS: &str = "param property prop meta setting field attribute string";

fn reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    config.allow_dangling_amp = true;
    config.expand_empty_elements = true;
    reader
}

/// The name of the first element.
pub fn root(text: &str) -> Option<Key> {
    let mut reader = reader(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) => return Some(Key::new(tag.local_name().as_ref())),
            Event::Eof => return None,
            _ => {}
        }
    }
}

struct Element {
    name: Key,
    /// The key that its text has as a field.
    key: String,
}

#[derive(Default)]
struct Walk {
    finder: Finder,
    elements: Vec<Element>,
    text: String,
    /// In a property list, `<key>` names the element after it.
    next_key: Option<String>,
}

/// Reads as far as the text makes sense.
pub fn read(text: &str, reading: &mut Reading) {
    let (mut reader, mut walk) = (reader(text), Walk::default());
    let fault = loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => walk.start(&tag),
            Ok(Event::End(tag)) => walk.end(&Key::new(tag.local_name().as_ref())),
            Ok(Event::Text(part)) => walk.text.push_str(&part),
            Ok(Event::CData(part)) => walk.text.push_str(&part),
            Ok(Event::GeneralRef(name)) => {
                let entity = format!("&{};", &*name);
                walk.text.push_str(&decode_html_entities(&entity));
            }
            Ok(Event::Eof) if walk.elements.is_empty() => break None,
            Ok(Event::Eof) => break Some("it is cut short".to_owned()),
            Err(_) => break Some("a tag is not closed".to_owned()),
            Ok(_) => {}
        }
        if walk.finder.fault().is_some() || walk.finder.is_full() {
            break walk.finder.fault();
        }
    };
    reading.fault = fault.map(|fault| {
        let at = reader.error_position().max(reader.buffer_position());
        let before = text.bytes().take(at as usize);
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        format!("the XML is broken at line {line}: {fault}")
    });
    walk.finder.finish(reading);
}

impl Walk {
    fn start(&mut self, tag: &BytesStart) {
        self.text.clear();
        let local_name = tag.local_name();
        let name = Key::new(local_name.as_ref());
        let mut key = (self.next_key.take()).unwrap_or_else(|| local_name.as_ref().to_owned());
        self.finder.open(&key);
        let mut attributes = tag.html_attributes();
        attributes.with_checks(false);
        for attribute in attributes.flatten() {
            let (written, value) = (
                attribute.key.as_ref(),
                decode_html_entities(&attribute.value),
            );
            if name.is(PAIRS) {
                match written.to_ascii_lowercase().as_str() {
                    "name" | "key" => key = value.into_owned(),
                    "value" | "content" => self.text = value.into_owned(),
                    _ => {}
                }
            } else if !self.finder.is_full() {
                self.finder.field(written, &value, false);
            }
        }
        self.elements.push(Element { name, key });
    }

    /// Closes the nearest open element of this name, and any that were left open inside it.
    fn end(&mut self, name: &Key) {
        let Some(depth) = self.elements.iter().rposition(|open| open.name == *name) else {
            return;
        };
        while self.elements.len() > depth
            && let Some(element) = self.elements.pop()
        {
            let text = std::mem::take(&mut self.text);
            let (is_named, is_located) = self.finder.open.last().map_or((false, false), |node| {
                (node.name.is_some(), !node.own.is_empty())
            });
            if is_located && !has_scheme(text.trim()) {
                // `<station url="…">Name</station>`
                self.finder.field("caption", &text, false);
                self.finder.close();
            } else if is_named && has_scheme(text.trim()) {
                // `<station name="…">address</station>`
                self.finder.field("url", &text, false);
                self.finder.close();
            } else if element.name.is("key") {
                self.finder.close();
                self.next_key = Some(text);
            } else {
                self.finder.close();
                self.finder.field(&element.key, &text, false);
            }
        }
    }
}
