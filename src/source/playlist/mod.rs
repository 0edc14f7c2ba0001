//! Playlists, told apart by their content, and read as loosely as they are written.
//!
//! M3U and PLS have a reader each. One more, in `tree`, serves every kind of XML and JSON.

pub(super) mod keys;
mod m3u;
mod pls;
pub(super) mod tree;

use super::limits;

/// More than any station needs. This bounds what one entry of a list can hold.
const MAX_OPTIONS: usize = 16;
/// Where the telling signs must be. Licence comments may come first.
const OPENING_CHARS: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    M3u,
    Hls,
    Pls,
    /// ASX, XSPF or OPML.
    Xml,
}

/// One entry, as it was written.
#[derive(Clone, Default)]
pub struct Entry {
    /// Empty if the entry has none.
    pub location: String,
    pub title: Option<String>,
    pub(super) charset: Option<String>,
    pub(super) headers: Vec<(String, String)>,
    /// The names of options that mean nothing here.
    pub(super) unused_options: Vec<String>,
    /// Why it is no station, whatever its location.
    pub(super) refusal: Option<String>,
    pub(super) line: Option<usize>,
}

impl Entry {
    pub(super) fn set_header(&mut self, name: &str, value: &str) {
        // One address after another may inherit these, so their size is bounded before they are checked.
        let used: usize = self
            .headers
            .iter()
            .map(|(name, value)| name.len() + value.len())
            .sum();
        if self.headers.len() == MAX_OPTIONS
            || used + name.len() + value.len() > limits::OWN_HEADER_BYTES
        {
            self.leave_out("a header past the limit");
        } else if !value.is_empty() {
            self.headers.push((name.to_owned(), value.to_owned()));
        }
    }

    fn leave_out(&mut self, option: &str) {
        // What follows the name may be a password.
        let name = option.split(['=', ':']).next().unwrap_or_default();
        if self.unused_options.len() < MAX_OPTIONS {
            self.unused_options
                .push(crate::text::clean(name).chars().take(40).collect());
        }
    }

    fn take_options_of(&mut self, inner: Self) {
        for (name, value) in &inner.headers {
            self.set_header(name, value);
        }
        inner
            .unused_options
            .iter()
            .for_each(|name| self.leave_out(name));
    }

    fn bytes(&self) -> usize {
        let headers = self
            .headers
            .iter()
            .map(|(name, value)| name.len() + value.len());
        let options = self.unused_options.iter().map(String::len);
        headers.chain(options).sum()
    }
}

/// All that a reader found.
#[derive(Default)]
pub(super) struct Reading {
    pub entries: Vec<Entry>,
    /// Text that is no entry, such as a heading.
    pub lines_passed_over: Vec<usize>,
    /// Why the reader stopped early.
    pub fault: Option<String>,
    /// There were more entries than a list may have.
    pub is_overfull: bool,
}

impl Reading {
    pub fn push(&mut self, entry: Entry) {
        self.is_overfull |= self.entries.len() == limits::LIST_ENTRIES;
        if !self.is_overfull {
            self.entries.push(entry);
        }
    }

    pub fn pass_over(&mut self, line: usize) {
        self.is_overfull |= self.lines_passed_over.len() == limits::LIST_ENTRIES;
        if !self.is_overfull {
            self.lines_passed_over.push(line);
        }
    }
}

impl Syntax {
    pub fn of(text: &str) -> Option<Self> {
        let opening = opening(text);
        let any_line = |starts: &[&str]| {
            lines(&opening).any(|line| starts.iter().any(|start| line.starts_with(start)))
        };
        if [
            "#EXT-X-TARGETDURATION",
            "#EXT-X-STREAM-INF",
            "#EXT-X-MEDIA-SEQUENCE",
        ]
        .iter()
        .any(|tag| text.contains(tag))
        {
            Some(Self::Hls)
        } else if opening.starts_with('<') {
            let roots = ["<asx", "<playlist", "<opml"];
            roots
                .iter()
                .any(|root| opening.contains(root))
                .then_some(Self::Xml)
        } else if any_line(&["[playlist]", "[reference]", "file1="]) {
            Some(Self::Pls)
        } else {
            let first = lines(text).find(|line| !line.starts_with('#'));
            (any_line(&["#extm3u", "#extinf"]) || first.is_some_and(has_scheme))
                .then_some(Self::M3u)
        }
    }
}

pub fn is_web_page(text: &str) -> bool {
    const ROOTS: &str = "html head body script meta div h1 h2 title link style p br b a center span iframe font pre";
    let opening = opening(text);
    opening.starts_with('<')
        && Syntax::of(&opening).is_none()
        && (opening.contains("<!doctype html")
            || opening.contains("<html")
            || tree::xml_root(&opening).is_some_and(|root| root.is(ROOTS)))
}

/// Whether it starts with a tag. `<http://…>` is an address as people write it in mail.
pub(super) fn is_markup(text: &str) -> bool {
    let rest = text.trim_start().strip_prefix('<');
    rest.is_some_and(|rest| !has_scheme(rest))
}

fn opening(text: &str) -> String {
    text.trim_start()
        .chars()
        .take(OPENING_CHARS)
        .collect::<String>()
        .to_lowercase()
}

/// The lines that are not blank, trimmed, whatever ends them.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split(['\n', '\r', '\0', '\x1a']);
    lines
        .map(|line| line.trim_start_matches('\u{feff}').trim())
        .filter(|line| !line.is_empty())
}

/// Whether this starts like `http://`.
pub(super) fn has_scheme(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// A pattern for one pass over a list of attributes, whose quoted values may hold commas.
pub(super) fn unquoted_comma() -> impl FnMut(char) -> bool {
    let mut quoted = false;
    move |c| {
        quoted ^= c == '"';
        c == ',' && !quoted
    }
}

/// The entries that a player would try.
pub fn entries(syntax: Syntax, text: &str) -> Vec<Entry> {
    let mut entries = read(syntax, text).entries;
    entries.retain(|entry| !entry.location.is_empty() && entry.refusal.is_none());
    entries
}

pub(super) fn read(syntax: Syntax, text: &str) -> Reading {
    let mut reading = Reading::default();
    match syntax {
        Syntax::M3u | Syntax::Hls => m3u::read(text, &mut reading),
        Syntax::Pls => pls::read(text, &mut reading),
        Syntax::Xml => tree::read_xml(text, &mut reading),
    }
    reading
}
