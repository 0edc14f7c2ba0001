//! Lists of stations, to import and export. Nothing here connects to anything.
//!
//! The content decides which reader a list gets: a playlist's, the tree's, or the table's. Each
//! gives entries as they were written. They become stations here, and whatever cannot is named.

mod charset;
mod plain;
mod table;
mod write;

pub use write::{ListFormat, write};

use super::playlist::{self, Entry, Reading, Syntax, tree};
use super::{Address, Headers, SourceError, limits, secrets};
use crate::text::{self, Charset};
use flate2::read::MultiGzDecoder;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// How many lines or options one remark names.
const MOST_NAMED: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// One clean line, never empty. Two stations may have the same.
    pub name: String,
    pub address: Address,
    /// The charset of the station's titles.
    pub charset: Option<Charset>,
    pub headers: Headers,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StationList {
    /// Each address once, in the order of the file.
    pub stations: Vec<Listed>,
    /// A line for each entry that did not become a station, with the reason.
    pub skipped: Vec<String>,
    /// A line for anything else that was left out, such as an unknown charset.
    pub remarks: Vec<String>,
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
        "it has more than the limit of {} entries for a list; split it",
        limits::LIST_ENTRIES
    )]
    TooManyEntries,
    #[error("its gzip compression is damaged; get another copy")]
    Gzip,
    #[error("this is a zip archive or a workbook; unpack the list in it, or save it as CSV")]
    Archive,
    #[error("not text, or UTF-16 without a byte order mark; save it as M3U or CSV in UTF-8")]
    NotText,
    #[error("this is a web page, not a list; save the .pls or .m3u that it links to")]
    WebPage,
    #[error("this is one station's HLS playlist; give its address to `add-station`")]
    Hls,
    #[error("{0}; mend it, or get another copy")]
    Broken(String),
    #[error(
        "no stations are listed in it; a list needs addresses that start with http:// or https://"
    )]
    Empty,
    #[error("no entry can be used; {0}")]
    Unusable(String),
}

/// Reads a list of any kind, whatever the file is called.
pub fn read(path: &Path) -> Result<StationList, ListError> {
    let read = || parse(&bounded(File::open(path)?)?);
    let mut list = read().map_err(|cause| ListError {
        path: path.to_owned(),
        cause,
    })?;
    add_referer_files(path, &mut list);
    Ok(list)
}

/// Reads one byte past the limit at most.
fn bounded(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source
        .take(limits::LIST_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn parse(bytes: &[u8]) -> Result<StationList, Cause> {
    let text = if bytes.starts_with(b"\x1f\x8b") && bytes.len() <= limits::LIST_BYTES {
        text_of(&bounded(MultiGzDecoder::new(bytes)).or(Err(Cause::Gzip))?)?
    } else {
        text_of(bytes)?
    };
    let text = text.trim_end_matches(['\0', '\x1a']);
    let mut reading = Reading::default();
    match Syntax::of(text) {
        Some(Syntax::Hls) => return Err(Cause::Hls),
        Some(Syntax::M3u) if table::has_names_after_addresses(text) => {
            table::read(text, &mut reading)
        }
        Some(syntax) => reading = playlist::read(syntax, text),
        None if playlist::is_web_page(text) => return Err(Cause::WebPage),
        None if tree::is_json(text) => tree::read_json(text, &mut reading),
        None if playlist::is_markup(text) => tree::read_xml(text, &mut reading),
        None => table::read(text, &mut reading),
    }
    stations_of(reading)
}

fn text_of(bytes: &[u8]) -> Result<String, Cause> {
    if bytes.len() > limits::LIST_BYTES {
        return Err(Cause::TooLarge);
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(Cause::Archive);
    }
    // Text that is good UTF-8 is that, whatever it declares.
    let charset = match str::from_utf8(bytes) {
        Ok(_) => "utf-8".parse().ok(),
        Err(_) => declared_charset(bytes),
    };
    let text = text::decode(bytes, charset);
    if text.trim_end_matches('\0').contains('\0') {
        return Err(Cause::NotText);
    }
    Ok(text)
}

/// What XML says of itself, unless that is a Unicode form, which these bytes have proved not to be.
fn declared_charset(bytes: &[u8]) -> Option<Charset> {
    let declaration = bytes
        .strip_prefix(b"<?xml")?
        .split(|&byte| byte == b'>')
        .next()?;
    let (_, rest) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    let name = rest.split(['"', '\'']).nth(1)?;
    charset::named(name).filter(|charset| !charset.to_string().starts_with("utf"))
}

fn stations_of(reading: Reading) -> Result<StationList, Cause> {
    if reading.is_overfull {
        return Err(Cause::TooManyEntries);
    }
    let (mut list, mut places) = (StationList::default(), HashMap::new());
    let mut unused_options = BTreeSet::new();
    for (index, mut entry) in reading.entries.into_iter().enumerate() {
        let place = match entry.line {
            Some(line) => format!("line {line}"),
            None => format!("entry {}", index + 1),
        };
        unused_options.extend(std::mem::take(&mut entry.unused_options));
        let address = address_of(&entry).and_then(|address| match places.get(&address) {
            Some(first) => Err(format!("the same address as {first}")),
            None => Ok(address),
        });
        match address {
            Ok(address) => {
                let mut remark = |what: String| list.remarks.push(format!("{place}: {what}"));
                let station = station(entry, address.clone(), &mut remark);
                list.stations.push(station);
                places.insert(address, place);
            }
            Err(why) => list
                .skipped
                .push(match entry.title.as_deref().map(secrets::public_name) {
                    // A name may repeat a secret of its address.
                    Some(name) if !name.is_empty() && !entry.location.contains(['@', '?']) => {
                        format!("{place}: {why} ({name})")
                    }
                    _ => format!("{place}: {why}"),
                }),
        }
    }
    if list.stations.is_empty() {
        let unusable = list.skipped.into_iter().next().map(Cause::Unusable);
        return Err(reading
            .fault
            .map(Cause::Broken)
            .or(unusable)
            .unwrap_or(Cause::Empty));
    }
    if let Some(fault) = reading.fault {
        list.remarks
            .insert(0, format!("{fault}; what follows was not read"));
    }
    list.remarks.extend(naming(
        "lines without a station's address",
        &reading.lines_passed_over,
    ));
    list.remarks.extend(naming(
        "other players' options, left out",
        &Vec::from_iter(unused_options),
    ));
    Ok(list)
}

fn naming(what: &str, all: &[impl ToString]) -> Option<String> {
    let named: Vec<_> = all
        .iter()
        .take(MOST_NAMED)
        .map(ToString::to_string)
        .collect();
    let more = if all.len() > MOST_NAMED {
        " and more"
    } else {
        ""
    };
    (!all.is_empty()).then(|| format!("{what}: {}{more}", named.join(", ")))
}

fn address_of(entry: &Entry) -> Result<Address, String> {
    const LOCAL: &str = "a local file, or an address without its http://; use `learn` for music";
    if let Some(why) = &entry.refusal {
        return Err(why.clone());
    }
    if entry.location.is_empty() {
        return Err("it has no stream's address".to_owned());
    }
    // In a playlist, whatever has no scheme is a path. Only tables count their lines.
    if entry.line.is_none() && !entry.location.contains("://") {
        return Err(LOCAL.to_owned());
    }
    Address::parse(&entry.location).map_err(|error| match error {
        SourceError::LocalFile => LOCAL.to_owned(),
        other => other.to_string(),
    })
}

fn station(entry: Entry, address: Address, remark: &mut impl FnMut(String)) -> Listed {
    let named = entry.charset.filter(|name| !name.is_empty());
    let charset = named.as_deref().and_then(charset::named);
    if let (Some(name), None) = (named, charset) {
        let name = secrets::public_name(&name);
        remark(format!(
            "\"{name}\" is no known charset, so that of its titles will be guessed"
        ));
    }
    let mut headers = Headers::default();
    for (name, value) in &entry.headers {
        if let Err(error) = headers.set(name, value) {
            remark(format!("a header was left out: {error}"));
        }
    }
    Listed {
        name: address.name_from(&entry.title.unwrap_or_default()),
        address,
        charset,
        headers,
    }
}

/// Older versions of pyradio keep a station's referer beside the list, in `NAME.referer.txt`.
fn add_referer_files(path: &Path, list: &mut StationList) {
    let siblings = path.with_file_name(".").read_dir().into_iter().flatten();
    let files: HashMap<String, PathBuf> = (siblings.flatten())
        .filter_map(|file| {
            let station = file
                .file_name()
                .to_str()?
                .strip_suffix(".referer.txt")?
                .to_owned();
            file.path().is_file().then(|| (station, file.path()))
        })
        .collect();
    for station in &mut list.stations {
        let Some(file) = files.get(&station.name) else {
            continue;
        };
        let text = File::open(file)
            .and_then(bounded)
            .map(|bytes| text::decode(&bytes, None));
        let referer = text
            .as_deref()
            .ok()
            .and_then(|text| playlist::lines(text).next());
        if referer.is_none_or(|referer| station.headers.set("Referer", referer).is_err()) {
            list.remarks.push(format!(
                "the referer file of {} cannot be used",
                station.name
            ));
        }
    }
}
