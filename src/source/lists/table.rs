//! pyradio's CSV of name, address and charset, also as a spreadsheet saves it.

use super::{Listed, reason};
use crate::source::{Address, playlist};
use crate::text::{self, Charset};
use csv::StringRecord;

/// The last wins a tie.
const DELIMITERS: [u8; 4] = *b"|\t;,";
/// Enough rows to tell the delimiter.
const SAMPLED_ROWS: usize = 200;
/// The surest first: beside a column of streams, "URL" is the station's site.
const ADDRESS_HEADINGS: [&str; 5] = ["stream url", "stream", "url", "address", "link"];
const NAME_HEADINGS: [&str; 4] = ["name", "station name", "station", "title"];

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .comment(Some(b'#'))
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    reader.into_records().flatten()
}

/// The first cell from this column on that holds an address.
fn address_column(record: &StringRecord, from: usize) -> Option<usize> {
    (from..record.len()).find(|&at| playlist::has_scheme(record[at].trim_start_matches('"')))
}

/// Whether what looks like a bare list of addresses is a table. An address may hold a delimiter
/// too, but no space after it, and hardly just a word on every line.
pub fn has_names_after_addresses(text: &str) -> bool {
    let rests = || {
        let lines = playlist::lines(text).filter(|line| !line.starts_with('#'));
        lines.map(|line| {
            line.split_once([',', ';', '\t'])
                .map_or("", |(_, rest)| rest)
        })
    };
    let is_word =
        |rest: &str| rest.contains(char::is_alphabetic) && rest.chars().all(char::is_alphanumeric);
    // SHOUTcast's addresses end like `/;stream`.
    let words = !text.contains("/;") && rests().all(is_word);
    !text.to_ascii_uppercase().contains("#EXT") && (words || rests().any(|rest| rest.contains(' ')))
}

/// The columns that a header row names.
#[derive(Clone, Copy)]
struct Header {
    address: usize,
    name: Option<usize>,
}

impl Header {
    fn of(record: &StringRecord) -> Option<Self> {
        let column = |headings: &[&str]| {
            headings.iter().find_map(|heading| {
                let is_heading = |cell: &str| cell.replace('_', " ").eq_ignore_ascii_case(heading);
                record.iter().position(is_heading)
            })
        };
        Some(Self {
            address: column(&ADDRESS_HEADINGS).filter(|_| address_column(record, 0).is_none())?,
            name: column(&NAME_HEADINGS),
        })
    }
}

pub fn read(text: &str) -> Vec<Result<Listed, String>> {
    // The reader knows only the line feed as the end of a comment.
    let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
    let (mut rows, mut header) = (Vec::new(), None);
    for record in records(&text, delimiter(&text)) {
        if let Some(found) = Header::of(&record) {
            header = Some(found);
        } else if !is_caption(&record) {
            let line = record.position().map_or(0, csv::Position::line);
            rows.push(station(&record, header).map_err(|why| format!("line {line}: {why}")));
        }
    }
    rows
}

/// The one that parts the most names from their addresses.
fn delimiter(text: &str) -> u8 {
    let rows_with_names = |&delimiter: &u8| {
        let sample = records(text, delimiter).take(SAMPLED_ROWS);
        sample
            .filter(|record| record.len() > 1 && address_column(record, 0).is_some())
            .count()
    };
    (DELIMITERS.into_iter().max_by_key(rows_with_names)).unwrap_or(b',')
}

/// A lone cell is a caption, and pyradio marks the name of a group with a dash.
fn is_caption(record: &StringRecord) -> bool {
    !record.as_slice().contains("://")
        && record.iter().skip(1).all(|cell| ["", "-"].contains(&cell))
}

fn station(record: &StringRecord, header: Option<Header>) -> Result<Listed, String> {
    let cell = |column| record.get(column).unwrap_or_default();
    let in_own_cell = address_column(record, 0).is_some();
    // A quotation mark that is left open makes one cell of all the lines up to the next.
    if (record.iter()).any(|cell| cell.contains("://") && (cell.contains('\n') || !in_own_cell)) {
        return Err("an address runs into other text; check the commas and quotation marks".into());
    }
    // A comma in a name is often left unquoted, which moves the address to the right.
    let column = match header {
        Some(Header { address, .. }) if cell(address).is_empty() => address,
        Some(Header { address, .. }) => address_column(record, address).unwrap_or(address),
        None => address_column(record, 0).unwrap_or(1),
    };
    let name = match header.and_then(|header| header.name) {
        Some(column) => cell(column).to_owned(),
        None if column == 0 => cell(1).to_owned(),
        None => {
            let parts = record.iter().take(column).filter(|cell| !cell.is_empty());
            parts.collect::<Vec<_>>().join(", ")
        }
    };
    let name = name
        .strip_prefix('\'')
        .filter(|rest| text::spreadsheet_safe(rest) == name)
        .unwrap_or(&name);
    let address = Address::parse(&unescape(cell(column))).map_err(|error| reason(&error))?;
    Ok(Listed::new(name, address, cell(column + 1).parse().ok()))
}

/// Addresses in pyradio's lists were sometimes copied from a shell, with its backslashes.
fn unescape(address: &str) -> String {
    address
        .replace("\\?", "?")
        .replace("\\=", "=")
        .replace("\\&", "&")
}

pub fn write(rows: impl Iterator<Item = (String, String, Option<Charset>)>) -> String {
    let mut writer = csv::WriterBuilder::new()
        .comment(Some(b'#'))
        .from_writer(Vec::new());
    for (name, url, charset) in rows {
        let charset = charset.map(String::from).unwrap_or_default();
        (writer.write_record([&*text::spreadsheet_safe(&name), &url, &charset]))
            .expect("writing to memory cannot fail");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("writing to memory cannot fail"))
        .into_owned()
}
