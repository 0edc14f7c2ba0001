//! M3U, with the options that VLC, Kodi and pyradio put beside an address.

use super::keys::Key;
use super::{Entry, Reading, lines, unquoted_comma};
use std::collections::BTreeMap;
use url::form_urlencoded;

pub fn read(text: &str, reading: &mut Reading) {
    let mut entry = Entry::default();
    let mut is_announced = false;
    for line in lines(text) {
        if reading.is_overfull {
            return;
        }
        let Some(comment) = line.strip_prefix('#') else {
            entry.locate(line);
            reading.push(std::mem::take(&mut entry));
            is_announced = false;
            continue;
        };
        let (tag, rest) = comment.split_once(':').unwrap_or((comment, ""));
        match tag.trim().to_ascii_uppercase().as_str() {
            "EXTINF" => {
                if std::mem::replace(&mut is_announced, true) {
                    reading.push(std::mem::take(&mut entry));
                }
                read_info(rest, &mut entry);
            }
            "EXTVLCOPT" | "KODIPROP" => entry.set_option(rest),
            "EXTHTTP" => match serde_json::from_str::<BTreeMap<String, String>>(rest) {
                Ok(headers) => headers
                    .iter()
                    .for_each(|(name, value)| entry.set_header(name, value)),
                Err(_) => entry.leave_out("EXTHTTP"),
            },
            "PYRADIO-ENCODING" => entry.charset = Some(rest.trim().to_owned()),
            _ => {}
        }
    }
    if is_announced {
        reading.push(entry);
    }
}

/// `-1 key="value" key="value",Title`
fn read_info(info: &str, entry: &mut Entry) {
    let (attributes, title) = info.split_once(unquoted_comma()).unwrap_or((info, ""));
    entry.title = Some(title.to_owned()).filter(|title| !title.trim().is_empty());
    let mut parts = attributes.split('"');
    while let (Some(before), Some(value)) = (parts.next(), parts.next()) {
        let key = Key::new(before.split_whitespace().next_back().unwrap_or_default());
        if let Some(header) = key.header() {
            entry.set_header(header, value);
        } else if key.name_place().is_some() {
            entry.title.get_or_insert_with(|| value.to_owned());
        }
    }
}

impl Entry {
    /// Kodi puts headers after the address and a bar, in the form of a query.
    pub(in crate::source) fn locate(&mut self, location: &str) {
        let starts_with_header = |rest: &str| {
            let key = Key::new(rest.split('=').next().unwrap_or_default());
            rest.contains('=') && (key.header().is_some() || key.is("origin authorization"))
        };
        match location.split_once('|') {
            Some((address, headers)) if starts_with_header(headers) => {
                self.set_headers_of_query(headers);
                address.clone_into(&mut self.location);
            }
            _ => location.clone_into(&mut self.location),
        }
    }

    /// An option of VLC or Kodi, as `name=value`.
    pub(super) fn set_option(&mut self, option: &str) {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        match Key::new(name).header() {
            Some(header) => self.set_header(header, value.trim().trim_matches('"')),
            None if name.ends_with("_headers") => self.set_headers_of_query(value),
            None => self.leave_out(name),
        }
    }

    fn set_headers_of_query(&mut self, query: &str) {
        // A plus is no space here: tokens hold them.
        for (name, value) in form_urlencoded::parse(query.replace('+', "%2B").as_bytes()) {
            self.set_header(Key::new(&name).header().unwrap_or(&name), &value);
        }
    }
}
