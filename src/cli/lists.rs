//! `import` and `export`: the stations to and from other programs' lists.

use super::output;
use crate::config::{Entry, Home, Origin, Stations};
use crate::engine::admission::USUAL_KBPS;
use crate::source;
use crate::source::lists::{self, ListFormat, Listed};
use anyhow::{Context, Result, bail};
use std::collections::HashSet;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

/// An import leaves the rest paused, since each active station costs over a gigabyte a day.
const MOST_ACTIVE_AFTER_IMPORT: usize = 20;
/// A huge list can have a fault on every line.
const MOST_REMARKS: usize = 100;

pub fn import(home: &Home, file: &Path, all: bool) -> Result<String> {
    let list = lists::read(file)?;
    remark_on_some(&list.skipped);
    remark_on_some(&list.remarks);
    let (offered, skipped) = (list.stations.len(), list.skipped.len());
    let (added, paused, active) = Stations::edit(home, |stations| {
        let mut known: HashSet<Origin> = stations
            .entries()
            .iter()
            .map(|entry| entry.origin.clone())
            .collect();
        let mut active = stations
            .entries()
            .iter()
            .filter(|entry| entry.is_stream() && !entry.paused)
            .count();
        let (mut added, mut paused) = (0, 0);
        for station in list.stations {
            let origin = Origin::Stream(station.address);
            if !known.insert(origin.clone()) {
                continue;
            }
            let mut entry = Entry::new(&stations.free_name(&station.name), origin);
            entry.charset = station.charset;
            entry.headers = station.headers;
            entry.paused = !all && active >= MOST_ACTIVE_AFTER_IMPORT;
            paused += usize::from(entry.paused);
            active += usize::from(!entry.paused);
            added += 1;
            stations.add(entry)?;
        }
        Ok((added, paused, active))
    })?;
    let mut message = format!("Imported {added} of {offered}.");
    if added < offered {
        message += " The rest were already there.";
    }
    if skipped > 0 {
        message += &format!(" Skipped: {skipped} more.");
    }
    if paused > 0 {
        message += &format!(" {paused} arrived paused; `tunewatch resume NAME` starts one.");
    }
    let cost = source::daily_cost(USUAL_KBPS * active as f64);
    Ok(format!(
        "{message} Active now: {active}, about {cost} at {USUAL_KBPS} kbit/s each."
    ))
}

fn remark_on_some(lines: &[String]) {
    lines.iter().take(MOST_REMARKS).for_each(output::remark);
    if lines.len() > MOST_REMARKS {
        output::remark(format!("and {} more", lines.len() - MOST_REMARKS));
    }
}

pub fn export(
    home: &Home,
    file: Option<PathBuf>,
    format: Option<ListFormat>,
    passwords: bool,
    json: bool,
) -> Result<()> {
    let listed = |entry: Entry| match entry.origin {
        Origin::Stream(address) => Some(Listed {
            name: entry.name,
            address,
            charset: entry.charset,
            headers: entry.headers,
        }),
        Origin::Input(_) => None,
    };
    let entries = Stations::load(home)?;
    if !entries.iter().all(Entry::is_stream) {
        output::remark("sound cards were left out, since a list holds only addresses");
    }
    let stations: Vec<_> = entries.into_iter().filter_map(listed).collect();
    let format = format
        .or_else(|| ListFormat::of_path(file.as_deref()?))
        .unwrap_or_default();
    let text = lists::write(&stations, format, passwords);
    if !passwords && text != lists::write(&stations, format, true) {
        output::remark(
            "passwords, queries and secret headers were left out; --with-passwords keeps them",
        );
    }
    if !stations
        .iter()
        .all(|station| format.holds_settings_of(station))
    {
        output::remark("some charsets or headers have no place in this format; M3U keeps them");
    }
    let Some(file) = file else {
        return Ok(std::io::stdout().write_all(text.as_bytes())?);
    };
    let mut options = File::options();
    options
        .write(true)
        .create_new(true)
        .mode(if passwords { 0o600 } else { 0o666 });
    match options
        .open(&file)
        .and_then(|mut new| new.write_all(text.as_bytes()))
    {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{} exists; choose a new name", file.display())
        }
        outcome => outcome.with_context(|| format!("cannot write {}", file.display()))?,
    }
    Ok(output::done(
        &format!("Wrote the stations to {}.", file.display()),
        json,
    )?)
}
