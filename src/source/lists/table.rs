//! Tables: pyradio's CSV, and whatever a spreadsheet saves.
//!
//! A header row says which column is which. Without one, the address is the first cell that holds
//! one, and the other cells are taken in pyradio's order.

use super::{charset, plain};
use crate::source::playlist::keys::{Key, Rank, is_picture};
use crate::source::playlist::{self, Entry, Reading};
use crate::text;
use csv::StringRecord;

/// The last wins a tie.
const DELIMITERS: [u8; 4] = *b"|\t;,";
/// Enough rows to tell the delimiter.
const SAMPLED_ROWS: usize = 200;
const MAX_ROW_BYTES: usize = 64 << 10;
/// More cells than any table of stations has. The rest of a longer row is not looked at.
const MAX_COLUMNS: usize = 256;
/// pyradio's columns are name, address, charset, five settings of its own, and the referer.
pub const REFERER_AFTER_ADDRESS: usize = 7;

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .comment(Some(b'#'))
        .from_reader(text.as_bytes());
    reader.into_records().flatten().map(|mut record| {
        record.truncate(MAX_COLUMNS);
        record.trim();
        record
    })
}

/// The first cell from this column on that holds an address.
fn address_column(record: &StringRecord, from: usize) -> Option<usize> {
    let is_address =
        |cell: &str| playlist::has_scheme(cell.trim_start_matches('"')) && !is_picture(cell);
    (from..record.len()).find(|&at| is_address(&record[at]))
}

/// Whether what looks like a bare list of addresses has more on its lines. An address may hold a
/// delimiter too, but no space, no comma at its end, and hardly just a word on every line.
pub fn has_names_after_addresses(text: &str) -> bool {
    let lines = || playlist::lines(text).filter(|line| !line.starts_with('#'));
    let ends_in_word = |line: &str| {
        let rest = line
            .split_once([',', ';', '|'])
            .map_or("", |(_, rest)| rest);
        let is_plain = |c: char| c.is_alphanumeric() || ",;|-_".contains(c);
        rest.contains(char::is_alphabetic) && rest.chars().all(is_plain)
    };
    // SHOUTcast's addresses end like `/;stream`.
    let words = !text.contains("/;") && lines().all(ends_in_word);
    let has_tags = playlist::lines(text).any(|line| {
        line.get(..4)
            .is_some_and(|tag| tag.eq_ignore_ascii_case("#EXT"))
    });
    !has_tags && (words || lines().any(|line| line.contains([' ', '\t']) || line.ends_with(',')))
}

/// The keys of a header row, and the columns of the address and the name.
struct Header {
    keys: Vec<Key>,
    address: usize,
    name: Option<usize>,
}

impl Header {
    fn of(record: &StringRecord) -> Option<Self> {
        if record.as_slice().contains("://") {
            return None;
        }
        let keys: Vec<Key> = record.iter().map(Key::new).collect();
        let columns = || keys.iter().enumerate();
        let address = columns()
            .filter(|(_, key)| key.is_address() || key.is("link"))
            .max_by_key(|(at, key)| (key.rank(), !key.is("location address"), usize::MAX - at))?
            .0;
        let names = columns().filter_map(|(at, key)| Some((key.name_place()?, at)));
        let name = names.min().map(|(_, at)| at);
        // A column such as "Station stream URL" is better than the plain "URL" beside it.
        let streams = columns().find(|(_, key)| {
            key.rank() == Rank::Stream && key.has("url uri link") && !key.is_beside()
        });
        let address = streams.map_or(address, |(at, _)| at);
        Some(Self {
            keys,
            address,
            name,
        })
    }
}

pub fn read(text: &str, reading: &mut Reading) {
    // The reader knows only the line feed as the end of a comment.
    let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
    if let Some(index) = text.lines().position(|line| line.len() > MAX_ROW_BYTES) {
        let (line, limit) = (index + 1, MAX_ROW_BYTES >> 10);
        reading.fault = Some(format!(
            "line {line} is longer than the limit of {limit} kB"
        ));
        return;
    }
    let Some(delimiter) = delimiter(&text) else {
        return plain::read(&text, reading);
    };
    let mut header = None;
    for record in records(&text, delimiter) {
        let line = record.position().map_or(0, csv::Position::line) as usize;
        let rest_is = |marks: &[&str]| record.iter().skip(1).all(|cell| marks.contains(&cell));
        if let Some(found) = Header::of(&record) {
            header = Some(found);
        } else if record.as_slice().contains("://") || !rest_is(&["", "-"]) {
            let entry = entry(&record, header.as_ref());
            reading.push(Entry {
                line: Some(line),
                ..entry
            });
        } else if rest_is(&[""]) && !record.as_slice().is_empty() {
            // With a dash it would be the name of a group in pyradio.
            reading.pass_over(line);
        }
        if reading.is_overfull {
            break;
        }
    }
}

/// The one that parts the most names from their addresses. `None` if spaces do that better.
fn delimiter(text: &str) -> Option<u8> {
    let rows_with_names = |delimiter: u8| {
        let is_parted = |record: &StringRecord| {
            let address = address_column(record, 0).map(|at| &record[at]);
            record.len() > 1 && address.is_some_and(|address| !address.contains(' '))
        };
        records(text, delimiter)
            .take(SAMPLED_ROWS)
            .filter(is_parted)
            .count()
    };
    let votes = DELIMITERS.map(|delimiter| (rows_with_names(delimiter), delimiter));
    let (rows, best) = votes.into_iter().max_by_key(|(rows, _)| *rows)?;
    let has_spaced_address = |line: &&str| {
        let mut words = line.split([' ', '(', '<', '=']);
        !line.starts_with('#') && words.any(playlist::has_scheme)
    };
    let spaced = playlist::lines(text)
        .take(SAMPLED_ROWS)
        .filter(has_spaced_address);
    (rows >= spaced.count().div_ceil(2)).then_some(best)
}

fn entry(record: &StringRecord, header: Option<&Header>) -> Entry {
    let cell = |column| record.get(column).unwrap_or_default();
    // A quotation mark that is left open makes one cell of all the lines up to the next.
    let runs_on = |cell: &str| cell.contains("://") && cell.contains('\n');
    if let [only] = record
        .iter()
        .filter(|cell| !cell.is_empty())
        .collect::<Vec<_>>()[..]
        && !runs_on(only)
        && let Some(entry) = plain::entry(only)
    {
        return entry;
    }
    let is_hidden = record.as_slice().contains("://")
        && !record
            .iter()
            .any(|cell| playlist::has_scheme(cell.trim_start_matches('"')));
    if is_hidden || record.iter().any(runs_on) {
        let why = "an address runs into other text; check the commas and quotation marks";
        return Entry {
            refusal: Some(why.to_owned()),
            ..Entry::default()
        };
    }
    // A comma in a name is often left unquoted, which moves the address to the right.
    let column = match header {
        Some(&Header { address, .. }) if cell(address).is_empty() => address,
        Some(&Header { address, .. })
            if cell(address).contains(['.', ':']) && cell(address).contains('/') =>
        {
            address
        }
        Some(&Header { address, .. }) => address_column(record, address).unwrap_or(address),
        None => address_column(record, 0).unwrap_or(1),
    };
    let mut entry = Entry::default();
    match header {
        Some(header) if header.name.is_some() => read_by_header(record, header, column, &mut entry),
        _ => read_by_place(record, column, &mut entry),
    }
    entry.title = entry.title.as_deref().map(text::from_spreadsheet);
    // Addresses in pyradio's lists were sometimes copied from a shell, with its backslashes.
    let address = cell(column).replace("\\?", "?").replace("\\=", "=");
    entry.locate(&address.replace("\\&", "&"));
    entry
}

fn read_by_header(record: &StringRecord, header: &Header, address: usize, entry: &mut Entry) {
    let shift = address - header.address;
    for (column, key) in header.keys.iter().enumerate() {
        let moved = if column > header.address { shift } else { 0 };
        let value = record.get(column + moved).unwrap_or_default();
        if Some(column) == header.name {
            let spill = if column + 1 == header.address {
                shift
            } else {
                0
            };
            let parts: Vec<_> = record.iter().skip(column + moved).take(1 + spill).collect();
            entry.title = Some(parts.join(", "));
        } else if key.is_charset() && !value.is_empty() {
            entry.charset = Some(value.to_owned());
        } else if let Some(name) = key.header() {
            entry.set_header(name, value);
        }
    }
    // pyradio's third column may be there without a heading.
    if header.keys.len() == header.address + 1 {
        entry.charset = entry
            .charset
            .take()
            .or(record.get(address + 1).map(str::to_owned));
    }
}

fn read_by_place(record: &StringRecord, address: usize, entry: &mut Entry) {
    let is_text = |cell: &&str| !cell.is_empty() && !cell.contains("://");
    // "Greek" is a charset too, and more likely a station.
    let is_charset =
        |cell: &&str| !cell.chars().all(char::is_alphabetic) && charset::named(cell).is_some();
    let (charsets, mut names): (Vec<_>, Vec<_>) = record
        .iter()
        .take(address)
        .filter(|cell| !cell.is_empty() && !is_picture(cell))
        .partition(is_charset);
    let after: Vec<_> = record.iter().skip(address + 1).collect();
    let mut charset = charsets
        .first()
        .copied()
        .or(after.iter().copied().find(is_charset));
    if names.is_empty() {
        names.extend(
            after
                .iter()
                .copied()
                .filter(is_text)
                .find(|cell| !is_charset(cell)),
        );
    } else {
        charset = charset.or(after.first().copied().filter(is_text));
    }
    entry.title = Some(names.join(", "));
    entry.charset = charset.map(str::to_owned);
    if let Some(referer) = record
        .get(address + REFERER_AFTER_ADDRESS)
        .filter(|cell| playlist::has_scheme(cell) && !is_picture(cell))
    {
        entry.set_header("Referer", referer);
    }
}
