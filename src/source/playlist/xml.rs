//! XSPF, and ASX, which only looks like XML: its case varies and its ampersands are bare.

use super::Entry;
use html_escape::decode_html_entities;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// Reads as far as the text makes sense.
pub fn entries(text: &str) -> Vec<Entry> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    config.allow_dangling_amp = true;
    let mut entries: Vec<Entry> = Vec::new();
    // Where the current track's entries start, and its title.
    let (mut in_track, mut first, mut title) = (false, 0, None);
    let mut content = String::new();
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                content.clear();
                match tag.local_name().as_ref().to_ascii_lowercase().as_str() {
                    "track" | "entry" => (in_track, first, title) = (true, entries.len(), None),
                    "ref" | "entryref" => entries.extend(link(&tag).map(entry)),
                    _ => {}
                }
            }
            Ok(Event::Text(part)) => content.push_str(&part),
            Ok(Event::CData(part)) => content.push_str(&part),
            Ok(Event::GeneralRef(name)) => {
                content.push_str(&decode_html_entities(&format!("&{};", &*name)))
            }
            Ok(Event::End(tag)) => match tag.local_name().as_ref().to_ascii_lowercase().as_str() {
                // Outside a track, a location is the playlist's own.
                "location" if in_track => {
                    entries.push(entry(std::mem::take(&mut content).trim().to_owned()))
                }
                "title" => title = title.or_else(|| Some(crate::text::clean(&content))),
                "track" | "entry" => {
                    entries[first..]
                        .iter_mut()
                        .for_each(|entry| entry.title.clone_from(&title));
                    (in_track, first) = (false, entries.len());
                }
                "playlist" | "asx" => break,
                _ => {}
            },
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    entries
}

fn entry(location: String) -> Entry {
    Entry {
        location,
        title: None,
    }
}

fn link(tag: &BytesStart) -> Option<String> {
    let mut attributes = tag.html_attributes();
    attributes.with_checks(false);
    let link = attributes
        .flatten()
        .find(|found| found.key.as_ref().eq_ignore_ascii_case("href"))?;
    Some(link.value.trim().replace("&amp;", "&"))
}
