//! The `analyze` command: intermediate results as one table, for a notebook or a spreadsheet.

mod audio;
mod sounds;
mod table;

use super::Session;
use super::batch::{self, Batch, Item};
use crate::cli::output;
use crate::files::Subject;
use crate::model::{Kind, SongFilter, Voter};
use crate::protocol::request;
use crate::text::spreadsheet_safe;
use anyhow::{Result, anyhow, ensure};
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use table::Table;

/// Sounds are asked for so many at a time, which keeps every core busy if they are files.
const SOUNDS_AT_ONCE: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// Audio files, folders of them, or song ids; write ./42 for a file of that name
    #[arg(required_unless_present = "all", value_name = "FILE|SONG")]
    sources: Vec<PathBuf>,
    /// Every song in the library, apart from spots
    #[arg(long, conflicts_with = "sources")]
    all: bool,
    /// Which result to print
    #[arg(long)]
    what: What,
    /// For votes: in place of the voter in the settings
    #[arg(long)]
    voter: Option<Voter>,
    /// Print CSV, as without --json
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum What {
    /// The sound vector, traits and place on the map of each song or whole file
    Sound,
    /// The same for each segment of a recording
    Segments,
    /// The probability of talk, about twice a second
    Talk,
    /// 24 coefficients for each frame of 46 ms
    Mfcc,
    /// The mean of the last 120 frames, twice a second
    Prototypes,
    /// The song that a live channel would vote for at each prototype
    Votes,
    /// The tempo of 20 s around each second
    Tempo,
    /// How alike each moment is to each other, from 0 to 1
    Matrix,
}

pub fn run(args: &Args, json: bool, session: &mut Session) -> Result<ExitCode> {
    // It depends on the arguments alone, so that a script gets the same columns from any folder.
    let several = !matches!(&args.sources[..], [one] if !one.is_dir());
    ensure!(
        !several || json || args.what != What::Matrix,
        "matrices differ in width, so several do not fit in one CSV; name one source, or use --json"
    );
    let items = items(args, session)?;
    let (mut table, mut failed) = (Table::new(json), 0);
    for group in items.chunks(SOUNDS_AT_ONCE) {
        let mut sounds = Vec::new().into_iter();
        if args.what == What::Sound {
            let subjects = group.iter().filter_map(|(_, subject)| subject.clone().ok());
            sounds = session
                .call(request::Sounds(subjects.collect()))?
                .into_iter();
        }
        for (source, subject) in group {
            table.source = several.then(|| source.to_string_lossy().into_owned());
            let printed = match subject {
                Err(error) => Err(anyhow!("{error}")),
                Ok(subject) => match sounds.next() {
                    Some(Ok(row)) => sounds::print(&row, &mut table),
                    Some(Err(error)) => Err(anyhow!(error)),
                    None => print_audio(args, subject, &mut table, session),
                },
            };
            match printed {
                Ok(()) => {}
                // Such as a closed pipe, which no other source would get past.
                Err(error) if error.is::<io::Error>() => return Err(error),
                Err(error) => {
                    table.flush()?;
                    output::remark(error);
                    failed += 1;
                }
            }
        }
    }
    table.flush()?;
    Ok(batch::status(failed, items.len()))
}

fn items(args: &Args, session: &mut Session) -> Result<Vec<Item<Subject>>> {
    if !args.all {
        return Ok(Batch::of_subjects(&args.sources, false).into_items());
    }
    let songs = session.call(request::Songs(SongFilter::default()))?.rows;
    let music = songs.into_iter().filter(|row| row.kind == Kind::Music);
    let items = music.map(|row| (row.song.to_string().into(), Ok(Subject::Song(row.song))));
    Ok(items.collect())
}

/// Prints one of the results that take reading the subject's audio.
fn print_audio(
    args: &Args,
    subject: &Subject,
    table: &mut Table,
    session: &mut Session,
) -> Result<()> {
    let path = match subject {
        Subject::File(path) => PathBuf::from(path),
        Subject::Song(song) => PathBuf::from(session.call(request::SongFile(*song))?),
    };
    match args.what {
        What::Talk => audio::talk(&path, table),
        What::Mfcc => audio::mfcc(&path, table),
        What::Prototypes => audio::prototypes(&path, table),
        What::Tempo => audio::tempo(&path, table),
        What::Matrix => audio::matrix(&path, table),
        What::Votes => {
            let (path, voter) = (path.into(), args.voter);
            let rows = session.call(request::Votes { path, voter })?;
            table.heading(&["time", "song", "title", "close"], [])?;
            rows.iter().try_for_each(|row| {
                let title = row.title.as_deref().map(spreadsheet_safe);
                table.row(row, (row.time, row.song, title, row.close))
            })
        }
        What::Segments => {
            let rows = session.call(request::SegmentSounds(path.into()))?;
            rows.iter().try_for_each(|row| sounds::print(row, table))
        }
        What::Sound => Err(anyhow!("no answer came")),
    }
}
