//! PLS, and the `[Reference]` files of Windows Media.

use super::{Entry, Reading, lines};
use crate::source::limits;
use std::collections::BTreeMap;

/// `NumberOfEntries` is ignored: it is often wrong. So are the numbers of entries that were pasted
/// in by hand, and a key that comes again starts another section.
pub fn read(text: &str, reading: &mut Reading) {
    let mut numbered: BTreeMap<(usize, u32), Entry> = BTreeMap::new();
    let mut section = 0;
    for line in lines(text) {
        section += usize::from(line.starts_with('['));
        let Some((key, value)) = line.split_once('=') else {
            continue;
        };
        let key = key.trim().to_ascii_lowercase();
        let name = key.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = key[name.len()..].parse().unwrap_or(0);
        let known = numbered.get(&(section, number));
        match name {
            "file" | "ref" => {
                section += usize::from(known.is_some_and(|entry| !entry.location.is_empty()));
                numbered
                    .entry((section, number))
                    .or_default()
                    .locate(value.trim());
            }
            "title" => {
                section += usize::from(known.is_some_and(|entry| entry.title.is_some()));
                numbered.entry((section, number)).or_default().title = Some(value.to_owned());
            }
            _ => {}
        }
        if numbered.len() > limits::LIST_ENTRIES {
            break;
        }
    }
    numbered.into_values().for_each(|entry| reading.push(entry));
}
