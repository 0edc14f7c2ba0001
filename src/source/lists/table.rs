//! pyradio's CSV of name, address and charset, also as a spreadsheet saves it.

use super::{Listed, reason};
use crate::source::{Address, playlist};
use crate::text::{self, Charset};
use csv::StringRecord;

/// The last wins a tie.
const DELIMITERS: [u8; 4] = *b"|\t;,";
/// Enough rows to tell the delimiter.
const SAMPLED_ROWS: usize = 200;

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

fn address_column(record: &StringRecord) -> Option<usize> {
    record.iter().position(|cell| {
        let cell = cell.trim_start_matches('"');
        cell.split_once("://")
            .is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphanumeric()))
    })
}

/// Whether what looks like a bare list of addresses has a name with spaces after its first.
pub fn starts_with_addresses(text: &str) -> bool {
    let first = playlist::lines(text)
        .find(|line| !line.starts_with('#'))
        .unwrap_or_default();
    let rest = first.split_once([',', ';', '\t']).map(|(_, rest)| rest);
    !text.to_ascii_uppercase().contains("#EXT") && rest.is_some_and(|rest| rest.contains(' '))
}

pub fn read(text: &str) -> Vec<Result<Listed, String>> {
    // The reader knows only the line feed as the end of a comment.
    let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
    let rows_with_names = |&delimiter: &u8| {
        let sample = records(&text, delimiter).take(SAMPLED_ROWS);
        sample
            .filter(|record| record.len() > 1 && address_column(record).is_some())
            .count()
    };
    let delimiter = DELIMITERS
        .into_iter()
        .max_by_key(rows_with_names)
        .unwrap_or(b',');
    let (mut rows, mut name_column) = (Vec::new(), None);
    for record in records(&text, delimiter) {
        let line = record.position().map_or(0, csv::Position::line);
        let heading = |names: &[&str]| {
            record
                .iter()
                .position(|cell| names.iter().any(|name| cell.eq_ignore_ascii_case(name)))
        };
        let column = match address_column(&record) {
            Some(column) => column,
            None if heading(&["url", "address", "stream"]).is_some() => {
                name_column = heading(&["name", "station", "title"]);
                continue;
            }
            // A lone cell is a caption, and pyradio marks the name of a group with a dash.
            None if record.iter().skip(1).all(|cell| ["", "-"].contains(&cell)) => continue,
            None => 1,
        };
        let name = match name_column {
            Some(column) => record.get(column).unwrap_or_default().to_owned(),
            None if column == 0 => record.get(1).unwrap_or_default().to_owned(),
            // A comma in a name is often left unquoted.
            None => record
                .iter()
                .take(column)
                .filter(|cell| !cell.is_empty())
                .collect::<Vec<_>>()
                .join(", "),
        };
        let name = name
            .strip_prefix('\'')
            .filter(|rest| text::spreadsheet_safe(rest) == name)
            .unwrap_or(&name);
        let charset = record.get(column + 1).and_then(|label| label.parse().ok());
        rows.push(match Address::parse(&unescape(&record[column])) {
            Ok(address) => Ok(Listed::new(name, address, charset)),
            Err(error) => Err(format!("line {line}: {}", reason(&error))),
        });
    }
    rows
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
