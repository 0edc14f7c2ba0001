//! Rows on standard output, as CSV or JSON Lines, from one source or several.

use crate::text::spreadsheet_safe;
use anyhow::Result;
use serde::Serialize;
use std::io::{self, BufWriter, StdoutLock, Write};

pub struct Table {
    out: BufWriter<StdoutLock<'static>>,
    json: bool,
    has_heading: bool,
    /// What the next rows are of, if they are to say so.
    pub source: Option<String>,
}

#[derive(Serialize)]
struct Sourced<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a str>,
    #[serde(flatten)]
    row: T,
}

impl Table {
    pub fn new(json: bool) -> Self {
        Self {
            out: BufWriter::new(io::stdout().lock()),
            json,
            has_heading: false,
            source: None,
        }
    }

    /// Only the first call prints, so that all sources make one table.
    pub fn heading(
        &mut self,
        names: &[&str],
        more: impl IntoIterator<Item = String>,
    ) -> io::Result<()> {
        if self.json || std::mem::replace(&mut self.has_heading, true) {
            return Ok(());
        }
        let source = self.source.as_ref().map(|_| "source");
        let names = source.iter().chain(names).map(|&name| name.to_owned());
        writeln!(self.out, "{}", Vec::from_iter(names.chain(more)).join(","))
    }

    pub fn row(&mut self, named: &impl Serialize, cells: impl Serialize) -> Result<()> {
        let (mut line, source) = (Vec::new(), self.source.as_deref());
        if self.json {
            serde_json::to_writer(&mut line, &Sourced { source, row: named })?;
            line.push(b'\n');
        } else {
            let mut csv = csv::WriterBuilder::new()
                .has_headers(false)
                .from_writer(&mut line);
            match source {
                Some(source) => csv.serialize((spreadsheet_safe(source), cells))?,
                None => csv.serialize(cells)?,
            }
        }
        Ok(self.out.write_all(&line)?)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
