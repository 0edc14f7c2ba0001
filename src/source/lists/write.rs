//! The stations as a list that other players understand.

use super::Listed;
use super::table::REFERER_AFTER_ADDRESS;
use crate::source::Headers;
use crate::text;
use quick_xml::escape::escape;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ListFormat {
    #[default]
    M3u,
    Pls,
    Xspf,
    Opml,
    /// As pyradio writes it
    Csv,
}

impl ListFormat {
    /// The format that a file's ending names.
    pub fn of_path(path: &Path) -> Option<Self> {
        let ending = path.extension()?.to_str()?;
        clap::ValueEnum::from_str(ending.trim_end_matches('8'), true).ok()
    }

    /// Whether it has a place for the station's charset and for all of its headers.
    pub fn holds_settings_of(self, station: &Listed) -> bool {
        let mut headers = station.headers.with_secrets();
        match self {
            Self::M3u => true,
            Self::Csv => headers.all(|(name, _)| name == "referer"),
            Self::Pls | Self::Xspf | Self::Opml => {
                station.charset.is_none() && headers.count() == 0
            }
        }
    }
}

struct Row {
    name: String,
    url: String,
    charset: String,
    headers: Headers,
}

pub fn write(stations: &[Listed], format: ListFormat, passwords: bool) -> String {
    const XML: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>";
    let rows = stations.iter().map(|station| {
        let (url, headers) = if passwords {
            (
                station.address.with_password().to_owned(),
                station.headers.clone(),
            )
        } else {
            (
                station.address.without_password(),
                station.headers.without_secrets(),
            )
        };
        Row {
            name: text::clean(&station.name),
            url,
            charset: station.charset.map(String::from).unwrap_or_default(),
            headers,
        }
    });
    match format {
        ListFormat::Csv => csv(rows),
        ListFormat::M3u => format!("#EXTM3U\n{}", rows.map(m3u).collect::<String>()),
        ListFormat::Pls => {
            let entry = |(n, Row { name, url, .. })| {
                format!("File{n}={url}\nTitle{n}={name}\nLength{n}=-1\n")
            };
            let entries: String = (1..).zip(rows).map(entry).collect();
            let count = stations.len();
            format!("[playlist]\n{entries}NumberOfEntries={count}\nVersion=2\n")
        }
        ListFormat::Xspf => {
            let track = |row: Row| {
                let [name, url] = [row.name, row.url].map(escape);
                format!("    <track><location>{url}</location><title>{name}</title></track>\n")
            };
            let tracks: String = rows.map(track).collect();
            format!(
                "{XML}\n<playlist version=\"1\" xmlns=\"http://xspf.org/ns/0/\">\n  \
                 <trackList>\n{tracks}  </trackList>\n</playlist>\n"
            )
        }
        ListFormat::Opml => {
            let outline = |row: Row| {
                let [name, url] = [row.name, row.url].map(escape);
                format!("    <outline type=\"audio\" text=\"{name}\" URL=\"{url}\"/>\n")
            };
            let outlines: String = rows.map(outline).collect();
            format!(
                "{XML}\n<opml version=\"2.0\">\n  <head><title>Stations</title></head>\n  \
                 <body>\n{outlines}  </body>\n</opml>\n"
            )
        }
    }
}

fn m3u(row: Row) -> String {
    let mut entry = format!("#EXTINF:-1,{}\n", row.name);
    let mut others = BTreeMap::new();
    for (name, value) in row.headers.with_secrets() {
        match name {
            "referer" => entry += &format!("#EXTVLCOPT:http-referrer={value}\n"),
            "user-agent" => entry += &format!("#EXTVLCOPT:http-user-agent={value}\n"),
            _ => drop(others.insert(name, value)),
        }
    }
    if !others.is_empty() {
        entry += &format!("#EXTHTTP:{}\n", serde_json::json!(others));
    }
    if !row.charset.is_empty() {
        entry += &format!("#PYRADIO-ENCODING:{}\n", row.charset);
    }
    entry + &row.url + "\n"
}

fn csv(rows: impl Iterator<Item = Row>) -> String {
    let mut writer = csv::WriterBuilder::new()
        .comment(Some(b'#'))
        .flexible(true)
        .from_writer(Vec::new());
    for row in rows {
        let name = text::spreadsheet_safe(&row.name);
        let mut cells = vec![name, row.url.as_str().into(), row.charset.as_str().into()];
        if let Some((_, referer)) = row
            .headers
            .with_secrets()
            .find(|(name, _)| *name == "referer")
        {
            cells.resize(1 + REFERER_AFTER_ADDRESS, "".into());
            cells.push(text::spreadsheet_safe(referer));
        }
        let cells = cells.iter().map(|cell| cell.as_bytes());
        writer
            .write_record(cells)
            .expect("writing to memory cannot fail");
    }
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8_lossy(&bytes).into_owned()
}
