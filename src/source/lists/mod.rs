//! Lists of stations, to import and export. Nothing here connects to anything.

mod table;

use super::playlist::{self, Syntax};
use super::{Address, SourceError, limits};
use crate::text::{self, Charset};
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// One clean line, never empty. Two stations may have the same.
    pub name: String,
    pub address: Address,
    /// The charset of the station's titles.
    pub charset: Option<Charset>,
}

impl Listed {
    fn new(name: &str, address: Address, charset: Option<Charset>) -> Self {
        let name = Some(text::clean(name)).filter(|name| !name.is_empty());
        Self {
            name: name.unwrap_or_else(|| address.default_name()),
            address,
            charset,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StationList {
    /// Each address once, in the order of the file.
    pub stations: Vec<Listed>,
    /// A line for each entry that cannot be used, with the reason.
    pub skipped: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", text::clean(&path.to_string_lossy()))]
pub struct ListError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}; check the path and its permissions")]
    Io(#[from] io::Error),
    #[error("larger than the limit of {} MB for a list; split it", limits::LIST_BYTES >> 20)]
    TooLarge,
    #[error(
        "not text, or UTF-16 without a byte order mark; save it as M3U, PLS, XSPF or CSV in UTF-8"
    )]
    NotText,
    #[error("this is a web page, not a list; save the .pls or .m3u that it links to")]
    WebPage,
    #[error("this is one station's HLS playlist; give its address to `add-station`")]
    Hls,
    #[error("no stations are listed in it; use an M3U, PLS, XSPF, ASX or CSV list of addresses")]
    Empty,
    #[error("no entry can be used; {0}")]
    Unusable(String),
}

/// Reads M3U, PLS, XSPF, ASX or pyradio's CSV, whatever the file is called.
pub fn read(path: &Path) -> Result<StationList, ListError> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?
            .take(limits::LIST_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        parse(&bytes)
    };
    read().map_err(|cause| ListError {
        path: path.to_owned(),
        cause,
    })
}

pub fn parse(bytes: &[u8]) -> Result<StationList, Cause> {
    if bytes.len() > limits::LIST_BYTES {
        return Err(Cause::TooLarge);
    }
    let text = text::decode(bytes, None);
    if text.trim_end_matches('\0').contains('\0') {
        return Err(Cause::NotText);
    }
    let rows = match Syntax::of(&text) {
        Some(Syntax::Hls) => return Err(Cause::Hls),
        Some(Syntax::M3u) if table::has_names_after_addresses(&text) => table::read(&text),
        Some(syntax) => playlist::entries(syntax, &text)
            .iter()
            .enumerate()
            .map(listed)
            .collect(),
        None if playlist::is_web_page(&text) => return Err(Cause::WebPage),
        None => table::read(&text),
    };
    let (mut list, mut seen) = (StationList::default(), HashSet::new());
    for row in rows {
        match row {
            Ok(station) if seen.insert(station.address.clone()) => list.stations.push(station),
            Ok(_) => {}
            Err(reason) => list.skipped.push(reason),
        }
    }
    if list.stations.is_empty() {
        return Err(list
            .skipped
            .into_iter()
            .next()
            .map_or(Cause::Empty, Cause::Unusable));
    }
    Ok(list)
}

fn listed((index, entry): (usize, &playlist::Entry)) -> Result<Listed, String> {
    // In a playlist, whatever has no scheme is a path.
    let address = if entry.location.contains("://") {
        Address::parse(&entry.location)
    } else {
        Err(SourceError::LocalFile)
    };
    let address = address.map_err(|error| format!("entry {}: {}", index + 1, reason(&error)))?;
    Ok(Listed::new(
        entry.title.as_deref().unwrap_or_default(),
        address,
        None,
    ))
}

fn reason(error: &SourceError) -> String {
    match error {
        SourceError::LocalFile => {
            "a local file, or an address without its http://; use `learn` for music".to_owned()
        }
        other => other.to_string(),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ListFormat {
    #[default]
    M3u,
    Pls,
    Xspf,
    /// As pyradio writes it
    Csv,
}

impl ListFormat {
    /// The format that a file's ending names.
    pub fn of_path(path: &Path) -> Option<Self> {
        let ending = path.extension()?.to_str()?;
        clap::ValueEnum::from_str(ending.trim_end_matches('8'), true).ok()
    }
}

/// Writes a list that other players, and [`read`], understand.
pub fn write(stations: &[Listed], format: ListFormat, passwords: bool) -> String {
    let rows = stations.iter().map(|station| {
        let address = &station.address;
        let url = if passwords {
            address.with_password().to_owned()
        } else {
            address.without_password()
        };
        (text::clean(&station.name), url, station.charset)
    });
    match format {
        ListFormat::Csv => table::write(rows),
        ListFormat::M3u => {
            let entries: String = rows
                .map(|(name, url, _)| format!("#EXTINF:-1,{name}\n{url}\n"))
                .collect();
            format!("#EXTM3U\n{entries}")
        }
        ListFormat::Pls => {
            let entry =
                |(n, (name, url, _))| format!("File{n}={url}\nTitle{n}={name}\nLength{n}=-1\n");
            let entries: String = (1..).zip(rows).map(entry).collect();
            format!(
                "[playlist]\n{entries}NumberOfEntries={}\nVersion=2\n",
                stations.len()
            )
        }
        ListFormat::Xspf => {
            let track = |(name, url, _): (String, String, _)| {
                let [name, url] = [name, url].map(quick_xml::escape::escape);
                format!("    <track><location>{url}</location><title>{name}</title></track>\n")
            };
            format!(
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
                 <playlist version=\"1\" xmlns=\"http://xspf.org/ns/0/\">\n  <trackList>\n{}  </trackList>\n</playlist>\n",
                rows.map(track).collect::<String>()
            )
        }
    }
}
