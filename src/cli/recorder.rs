//! `record` and `clip`.

use super::output;
use super::session::running_engine;
use crate::config::{self, Entry, Home, Settings, Stations};
use crate::engine::admission::USUAL_KBPS;
use crate::protocol::request;
use crate::recorder::{self, Archive, Clip, ClipFile, Sources};
use crate::{text, when};
use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

const USUAL_KEEP: &str = "7d";
/// FLAC of music at 48 kHz in stereo.
const INPUT_KBPS: f64 = 1000.0;
/// Less audio than this does not tell a station's bit rate.
const MEASURED_SECONDS: f64 = 10.0;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Keep a channel's audio on disk, or list what is kept
    #[command(after_help = "Examples:\n  tunewatch record Harbour --keep 30d\n  tunewatch record")]
    Record {
        /// The channel, in any letter case [default: list the recorded channels]
        name: Option<String>,
        /// For how long, such as 12h or 30d [default: as before, else 7d]
        #[arg(long, value_name = "DURATION", requires = "name")]
        keep: Option<String>,
        /// Stop recording. What is on disk stays until its time is up
        #[arg(long, requires = "name", conflicts_with = "keep")]
        off: bool,
    },
    /// Cut a stretch out of a channel's recording or rewind buffer
    #[command(
        after_help = "Examples:\n  tunewatch clip Harbour --at 'yesterday 14:05' --for 3m -o proof.mp3\n  ssh box tunewatch clip Harbour --at 14:05 --for 3m -o - | mpv -"
    )]
    Clip {
        /// The channel, in any letter case
        channel: String,
        /// When it starts, such as 14:05, 'yesterday 14:05', or 10m for ten minutes ago
        #[arg(long, value_name = "TIME")]
        at: String,
        /// How long it is, such as 20s or 1h30m
        #[arg(long = "for", value_name = "DURATION")]
        length: String,
        /// A new file, or - for standard output. It is in the station's codec, unless it ends in .wav or .flac
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
}

pub fn run(command: Command, home: &Home, json: bool) -> Result<()> {
    let settings = Settings::load(home)?.recorder;
    let archive = Archive::at(settings.folder(home));
    match command {
        Command::Record { name: None, .. } => list(home, &archive, json),
        Command::Record {
            name: Some(name),
            keep,
            off,
        } => {
            let entry = set_keep(home, &name, keep, off)?;
            let mut kbps = None;
            if let Some(mut engine) = running_engine(home).context("the change is saved")? {
                engine.call(request::Reload)?;
                let rows = engine.call(request::Status)?;
                let row = rows.iter().find(|row| row.name == entry.name);
                kbps = row
                    .filter(|row| !row.input && row.audio_seconds > MEASURED_SECONDS)
                    .map(|row| row.bytes as f64 / 125.0 / row.audio_seconds);
            }
            let message = describe(&entry, kbps, &archive, settings.leave_free_bytes());
            Ok(output::done(&message, json)?)
        }
        Command::Clip {
            channel,
            at,
            length,
            output,
        } => {
            let start = when::parse_time(&at).context("--at")?;
            let length = when::parse_duration(&length).context("--for")?;
            let request = clip_request(home, &archive, &channel, start, length)?;
            if output == Path::new("-") {
                ensure!(
                    !json,
                    "--json and -o - both want standard output; name a file"
                );
                return clip_to_pipe(home, archive, request);
            }
            let path = std::path::absolute(&output).context("-o needs the name of a file")?;
            let clip = cut(home, archive, request::CutClip { path, ..request })?;
            report(&clip, json)
        }
    }
}

/// Gives the channel's entry as it then is.
fn set_keep(home: &Home, name: &str, keep: Option<String>, off: bool) -> Result<Entry> {
    Ok(Stations::edit(home, |stations| {
        let entry = stations.named(name)?.clone();
        match keep {
            _ if off => stations.set_recording(name, None),
            Some(keep) => stations.set_recording(name, Some(keep.trim())),
            None if entry.record.is_some() => Ok(entry),
            None => stations.set_recording(name, Some(USUAL_KEEP)),
        }
    })?)
}

/// What the recorder will do with a channel, and what that costs.
fn describe(entry: &Entry, kbps: Option<f64>, archive: &Archive, leave_free_bytes: u64) -> String {
    let (name, held) = (&entry.name, archive.holding(&entry.name).bytes);
    let Some(keep) = entry.record else {
        return match held {
            0 => format!("{name} is not recorded."),
            _ => format!(
                "{name} is no longer recorded. Its {} on disk stay until their time is up.",
                size(held as f64)
            ),
        };
    };
    let usual = if entry.is_stream() {
        USUAL_KBPS
    } else {
        INPUT_KBPS
    };
    let rate = match kbps {
        Some(kbps) => format!("At its {kbps:.0} kbit/s"),
        None if entry.is_stream() => format!("At a usual {usual} kbit/s"),
        None => "As FLAC".to_owned(),
    };
    let per_second = kbps.unwrap_or(usual) * 125.0;
    // A file goes only when all of its hour is old enough.
    let total = per_second * (keep.as_secs_f64() + 3600.0);
    let mut message = format!(
        "Recording {name} to {}, and keeping {}. {rate} that is about {} a day, and {} in all.",
        archive.root().display(),
        length(keep),
        size(per_second * 86_400.0),
        size(total),
    );
    if let Some(free) = recorder::free_bytes(archive.root()) {
        let room = (free + held).saturating_sub(leave_free_bytes) as f64;
        message += &match room < total {
            true => format!(
                " The disk has room for only {}, so the oldest hours will go early.",
                size(room)
            ),
            false => format!(" The disk has room for {}.", size(room)),
        };
    }
    if entry.paused {
        message += " It is paused, so nothing is recorded until you resume it.";
    }
    message
}

#[derive(Serialize)]
struct Row {
    name: String,
    /// `None` for a channel that is no longer recorded.
    keep_seconds: Option<u64>,
    since: Option<Timestamp>,
    bytes: u64,
}

fn list(home: &Home, archive: &Archive, json: bool) -> Result<()> {
    let entries = Stations::load(home)?;
    let keep = |name: &str| entries.iter().find(|entry| entry.name == name)?.record;
    let recorded = entries.iter().filter(|entry| entry.record.is_some());
    let mut names: Vec<_> = recorded.map(|entry| entry.name.clone()).collect();
    names.extend(archive.channels());
    names.sort();
    names.dedup();
    let row = |name: String| {
        let held = archive.holding(&name);
        Row {
            keep_seconds: keep(&name).map(|keep| keep.as_secs()),
            since: held.since,
            bytes: held.bytes,
            name,
        }
    };
    let mut rows: Vec<_> = names.into_iter().map(row).collect();
    rows.retain(|row| row.keep_seconds.is_some() || row.since.is_some());
    if rows.is_empty() && !json {
        output::line("Nothing is recorded. Start with `tunewatch record NAME`.")?;
    }
    let heading = ["CHANNEL", "KEEPS", "SINCE", "ON DISK"];
    Ok(output::table(&rows, json, heading, |row| {
        [
            text::clean(&row.name),
            row.keep_seconds
                .map_or("off".into(), |seconds| length(Duration::from_secs(seconds))),
            row.since.map(when::local).unwrap_or_default(),
            size(row.bytes as f64),
        ]
    })?)
}

/// All of the request but its path.
fn clip_request(
    home: &Home,
    archive: &Archive,
    channel: &str,
    start: Timestamp,
    length: Duration,
) -> Result<request::CutClip> {
    let now = Timestamp::now();
    ensure!(
        !length.is_zero(),
        "--for is zero; give a length such as 20s"
    );
    ensure!(
        start < now,
        "{} has not come yet; give a time in the past",
        when::local(start)
    );
    let mut names: Vec<_> = Stations::load(home)?
        .into_iter()
        .map(|entry| entry.name)
        .collect();
    names.extend(archive.channels());
    let place = config::find_name(names.iter().map(String::as_str), channel)?;
    Ok(request::CutClip {
        channel: names.swap_remove(place),
        period: start..start.checked_add(length).unwrap_or(Timestamp::MAX),
        path: PathBuf::new(),
    })
}

/// A running engine does it, because it also has the rewind buffers.
fn cut(home: &Home, archive: Archive, request: request::CutClip) -> Result<Clip> {
    if let Some(mut engine) = running_engine(home)? {
        return Ok(engine.call(request)?);
    }
    let sources = Sources {
        channel: request.channel,
        archive,
        rewind: None,
    };
    Ok(recorder::write_clip(
        &sources,
        &request.period,
        &request.path,
    )?)
}

fn clip_to_pipe(home: &Home, archive: Archive, request: request::CutClip) -> Result<()> {
    ensure!(
        !io::stdout().is_terminal(),
        "audio would garble this terminal; pipe it to a player, or name a file"
    );
    // A file's head holds its length, so it is finished first. The engine may have another /tmp.
    let folder = tempfile::tempdir_in(home.data()).or_else(|_| tempfile::tempdir())?;
    let path = folder.path().join("clip");
    let clip = cut(home, archive, request::CutClip { path, ..request })?;
    let [file] = &clip.files[..] else {
        bail!("the codec changes within that time, which one stream cannot hold; name a file");
    };
    let mut audio = File::open(&file.path)?;
    // Before the copy, so that a player that is interrupted leaves nothing behind.
    drop(folder);
    gap_lines(&clip).for_each(output::remark);
    io::copy(&mut audio, &mut io::stdout().lock())?;
    Ok(())
}

fn report(clip: &Clip, json: bool) -> Result<()> {
    if json {
        let files = clip.files.iter().map(|file| {
            json!({ "path": file.path.to_string_lossy(), "codec": file.codec, "start": file.start, "seconds": file.seconds })
        });
        let row = json!({ "files": files.collect::<Vec<_>>(), "gaps": clip.gaps });
        return Ok(output::json_line(&row)?);
    }
    for file in &clip.files {
        output::line(file_line(file))?;
    }
    Ok(gap_lines(clip).try_for_each(output::line)?)
}

fn file_line(file: &ClipFile) -> String {
    let (codec, ending) = (file.codec, file.codec.ending());
    let mut line = format!(
        "Wrote {}: {} of {codec} from {}.",
        text::clean(&file.path.to_string_lossy()),
        text::clock(file.seconds),
        when::local(file.start),
    );
    if !(file.path.extension()).is_some_and(|own| own.eq_ignore_ascii_case(ending)) {
        line += &format!(" Some players need its name to end in .{ending}.");
    }
    line
}

fn gap_lines(clip: &Clip) -> impl Iterator<Item = String> {
    clip.gaps.iter().map(|gap| {
        format!(
            "Nothing is kept of the {} from {}, which would come at {} in the clip.",
            length(Duration::from_secs_f64(gap.seconds.round().max(1.0))),
            when::local(gap.start),
            text::clock(gap.offset),
        )
    })
}

/// Such as `7d` or `1h 30m`.
fn length(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let parts = [
        (seconds / 86_400, 'd'),
        (seconds / 3600 % 24, 'h'),
        (seconds / 60 % 60, 'm'),
        (seconds % 60, 's'),
    ];
    let shown = parts.iter().filter(|(count, _)| *count > 0);
    let words: Vec<_> = shown
        .map(|(count, unit)| format!("{count}{unit}"))
        .collect();
    words.join(" ")
}

fn size(bytes: f64) -> String {
    match bytes < 1e9 {
        true => format!("{:.0} MB", (bytes / 1e6).ceil()),
        false => format!("{:.1} GB", bytes / 1e9),
    }
}
