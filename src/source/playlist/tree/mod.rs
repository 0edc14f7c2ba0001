//! Finds names and addresses in a tree, whichever program wrote it.
//!
//! The XML and JSON readers report the same three things: a node opens, it has a field, it closes.
//! Only the open nodes are kept. When one closes:
//!
//! - If it has a name, or is called something like "station", its best addresses become entries.
//!   The keys of its fields say which are best, and which are only pictures and sites.
//! - If entries were already found inside it, it is a group, and its name is no station's.
//! - Otherwise it hands its addresses and headers to the node around it.

mod json;
mod xml;

pub use json::{is_json, read as read_json};
pub use xml::{read as read_xml, root as xml_root};

use super::keys::{Key, Rank, is_picture};
use super::{Entry, Reading, has_scheme};
use crate::source::limits;
use crate::text;
use std::collections::HashSet;

/// What OPML and Rhythmbox call entries that lead to something other than a stream.
const OTHER_TYPES: &str = "link rss atom search include podcastfeed podcastpost";

struct Candidate {
    /// Its place in the file.
    order: usize,
    rank: Rank,
    address: String,
    /// In a map from names to addresses, the key is the name.
    label: Option<String>,
}

#[derive(Default)]
struct Node {
    key: Key,
    /// The key as it was written, if that may be a name.
    label: Option<String>,
    is_entry: bool,
    order: usize,
    name: Option<(usize, String)>,
    own: Vec<Candidate>,
    handed_up: Vec<Candidate>,
    /// One of its own keys can only mean an address, so they are no names.
    has_address_key: bool,
    holds_entries: bool,
    /// The headers, the charset and the like, for the entries that it makes.
    extras: Entry,
}

#[derive(Default)]
struct Finder {
    open: Vec<Node>,
    count: usize,
    /// The addresses that open nodes hold.
    kept: usize,
    /// The bytes of headers that entries have inherited.
    copied: usize,
    found: Vec<(usize, Entry)>,
    /// Nodes with a name alone. They are entries if others of their key were.
    lone_names: Vec<(usize, Key, Entry)>,
    entry_keys: HashSet<Key>,
}

impl Finder {
    /// Past a limit, the readers stop with this.
    fn fault(&self) -> Option<String> {
        let limit = limits::LIST_DEPTH;
        (self.open.len() > limit).then(|| format!("it is nested more than {limit} deep"))
    }

    fn is_full(&self) -> bool {
        self.kept.max(self.found.len()) > limits::LIST_ENTRIES || self.copied > limits::LIST_BYTES
    }

    fn open(&mut self, key: &str) -> &mut Node {
        self.count += 1;
        let key = Key::new(key);
        self.open.push_mut(Node {
            is_entry: key.is_entry(),
            key,
            order: self.count,
            ..Node::default()
        })
    }

    /// `may_name` says whether the key is free text, as in JSON.
    fn field(&mut self, written_key: &str, value: &str, may_name: bool) {
        let (key, value) = (Key::new(written_key), value.trim());
        let Some(node) = self.open.last_mut().filter(|_| !value.is_empty()) else {
            return;
        };
        self.count += 1;
        let is_phrase = may_name && written_key.contains(' ') && !key.is("homepage website");
        if node.key.is("headers httpheaders") {
            node.extras.set_header(written_key, value);
        } else if let Some(header) = key.header() {
            node.extras.set_header(header, value);
        } else if key.is("option") && value.contains('=') {
            node.extras.set_option(value);
        } else if key.is_charset() && node.key.rank() != Rank::Stream {
            node.extras.charset = Some(text::clean(value));
        } else if key.is("type") && Key::new(value).is(OTHER_TYPES) {
            let kind = text::clean(value);
            node.extras.refusal = Some(format!("its type is \"{kind}\", which is no stream"));
        } else if let Some(place) = key.name_place()
            && !(has_scheme(value) && key.is_entry())
        {
            if node.name.as_ref().is_none_or(|(best, _)| place < *best) {
                node.name = Some((place, text::clean(value)));
            }
        } else if (has_scheme(value) || key.is_address())
            && (is_phrase || !key.is_beside())
            && !is_picture(value)
        {
            node.has_address_key |= key.is_address();
            node.own.push(Candidate {
                order: self.count,
                rank: if has_scheme(value) {
                    key.rank()
                } else {
                    Rank::NoScheme
                },
                address: value.to_owned(),
                label: label(written_key).filter(|_| may_name),
            });
            self.kept += 1;
        }
    }

    fn close(&mut self) {
        let Some(mut node) = self.open.pop() else {
            return;
        };
        let mut candidates = std::mem::take(&mut node.own);
        self.kept -= candidates.len() + node.handed_up.len();
        let is_root = self.open.is_empty();
        let is_aside =
            node.key.is_beside() && !node.label.as_ref().is_some_and(|l| l.contains(' '));
        if is_aside && !is_root {
            candidates.clear();
            node.handed_up.clear();
        }
        self.pass_name_outwards(&mut node, candidates.is_empty());
        if node.holds_entries {
            // A group's own address is that of the list or of its site.
            candidates.retain(|own| node.is_entry && own.rank >= Rank::Address);
            if candidates.is_empty() {
                node.name = None;
            }
        }
        if node.name.is_some() {
            candidates.append(&mut node.handed_up);
            keep_best(&mut candidates);
        } else {
            if node.has_address_key {
                keep_best(&mut candidates);
                for own in &mut candidates {
                    own.label.clone_from(&node.label);
                }
            }
            candidates.append(&mut node.handed_up);
        }
        let settles = node.name.is_some() || node.is_entry || node.holds_entries || is_root;
        let holds_entries = node.holds_entries || settles && !candidates.is_empty();
        match self.open.last_mut() {
            Some(parent) if !settles => {
                if node.key.rank() == Rank::Stream {
                    let addresses = candidates.iter_mut().filter(|c| c.rank > Rank::NoScheme);
                    addresses.for_each(|candidate| candidate.rank = Rank::Stream);
                }
                self.kept += candidates.len();
                parent.handed_up.append(&mut candidates);
                parent.extras.take_options_of(node.extras);
                return;
            }
            Some(parent) => parent.holds_entries |= holds_entries,
            None => {}
        }
        if !is_aside || is_root {
            self.settle(node, candidates);
        }
    }

    /// Two kinds of node inside a station have a name and are no station.
    fn pass_name_outwards(&mut self, node: &mut Node, has_no_address: bool) {
        let is_in_entry = self
            .open
            .iter()
            .skip(1)
            .any(|outer| outer.is_entry && outer.name.is_some());
        if node.key.rank() == Rank::Stream && is_in_entry {
            // One of its streams, called something like "high".
            node.name = None;
        } else if node
            .key
            .is("info details meta metadata attributes properties")
            && has_no_address
            && let Some(outer) = self.open.last_mut()
        {
            // What describes it.
            outer.name = outer.name.take().or(node.name.take());
        }
    }

    fn settle(&mut self, node: Node, candidates: Vec<Candidate>) {
        let mut entry = node.extras;
        entry.title = node.name.map(|(_, name)| name);
        if candidates.is_empty() {
            if entry.title.is_some() && self.lone_names.len() <= limits::LIST_ENTRIES {
                self.lone_names.push((node.order, node.key, entry));
            }
            return;
        }
        self.entry_keys.insert(node.key);
        for candidate in candidates {
            self.copied += entry.bytes();
            if self.is_full() {
                return;
            }
            let mut entry = entry.clone();
            entry.title = entry.title.or(candidate.label);
            entry.locate(&candidate.address);
            self.found.push((candidate.order, entry));
        }
    }

    fn finish(mut self, reading: &mut Reading) {
        let was_full = self.is_full();
        while !self.open.is_empty() {
            self.close();
        }
        let is_full = was_full || self.is_full();
        for (order, key, entry) in self.lone_names {
            if self.entry_keys.contains(&key) {
                self.found.push((order, entry));
            }
        }
        self.found.sort_by_key(|(order, _)| *order);
        for (_, entry) in self.found {
            reading.push(entry);
        }
        reading.is_overfull |= is_full;
    }
}

/// A key that is none of the words of lists may be a station's name.
fn label(written_key: &str) -> Option<String> {
    let key = Key::new(written_key);
    let is_own_word = !(key.is_entry() || key.is_address() || key.is(" data list playlist link"));
    is_own_word.then(|| text::clean(written_key))
}

fn keep_best(candidates: &mut Vec<Candidate>) {
    let best = candidates.iter().map(|candidate| candidate.rank).max();
    candidates.retain(|candidate| Some(candidate.rank) == best);
}
