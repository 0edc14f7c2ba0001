//! Listing and editing songs.

use super::{Session, clock, explain_if_empty, name};
use crate::cli::output;
use crate::model::{ClusterId, Kind, Rating, SongFilter, SongId, SongOrder, SongRow, SongSet};
use crate::protocol::request;
use anyhow::{Result, bail};
use std::num::NonZeroUsize;

const NO_SONGS: &str =
    "no songs are known yet. They come from listening, or from `tunewatch learn FOLDER`";

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the songs and spots in the library
    #[command(after_help = "Example:\n  tunewatch songs --sort taste --limit 20")]
    Songs {
        /// Only titles that hold all these words
        words: Vec<String>,
        /// The order of the list
        #[arg(long, default_value = "id")]
        sort: SongOrder,
        /// Only your likes, or the songs that you may like
        #[arg(long, default_value = "all", value_name = "SET")]
        only: SongSet,
        /// Only the songs of this cluster
        #[arg(long, value_name = "ID")]
        cluster: Option<u32>,
        /// Only the first N
        #[arg(long, value_name = "N")]
        limit: Option<NonZeroUsize>,
    },
    /// Give a song your own title, which no station overrules
    #[command(after_help = "Example:\n  tunewatch rename 42 'Artist - Title'")]
    Rename {
        /// An id from `tunewatch songs`
        song: u32,
        /// The new title
        title: String,
    },
    /// Say that two songs are one. The older id lives on
    #[command(after_help = "Example:\n  tunewatch merge 42 57")]
    Merge {
        /// An id from `tunewatch songs`
        song: u32,
        /// The other id
        other: u32,
    },
    /// Undo the merges into a song, or cut it in two. The air never joins the parts again
    #[command(after_help = "Examples:\n  tunewatch split 42\n  tunewatch split 42 --at 3:25")]
    Split {
        /// An id from `tunewatch songs`
        song: u32,
        /// Only this part, from those that `tunewatch why` lists
        part: Option<u32>,
        /// Cut it here instead, in seconds or minutes:seconds from its start
        #[arg(long, value_name = "TIME", value_parser = parse_place, conflicts_with = "part")]
        at: Option<f64>,
    },
    /// Say whether a song is music or a spot, for its past and future airings
    #[command(after_help = "Example:\n  tunewatch mark 42 spot")]
    Mark {
        /// An id from `tunewatch songs`
        song: u32,
        /// What it is
        kind: Marking,
    },
    /// Take back your latest merge, split, mark or rename
    Undo,
    /// Show a song's airings, and the reasons for its merges, its kind and its title
    Why {
        /// An id from `tunewatch songs`
        song: u32,
    },
    /// Forget a song. Its plays stay in the history
    Forget {
        /// An id from `tunewatch songs`
        song: u32,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// List the groups that the songs have formed
    Clusters,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Marking {
    /// A song
    Music,
    /// An advert or an ident
    Spot,
}

fn parse_place(text: &str) -> Result<f64, String> {
    let part = |part: &str| {
        part.parse::<f64>()
            .ok()
            .filter(|part| (0.0..1e6).contains(part))
    };
    let seconds = text
        .split(':')
        .try_fold(0.0, |sum, next| Some(60.0 * sum + part(next)?));
    seconds.ok_or_else(|| "write it like 205 or 3:25".to_owned())
}

pub fn run(command: Command, json: bool, session: &mut Session) -> Result<()> {
    match command {
        Command::Songs {
            words,
            sort,
            only,
            cluster,
            limit,
        } => {
            let filter = SongFilter {
                only,
                text: words.join(" "),
                cluster: cluster.map(ClusterId),
                order: sort,
                offset: 0,
                limit: limit.map(NonZeroUsize::get),
            };
            let why = if words.is_empty() && cluster.is_none() && only == SongSet::All {
                NO_SONGS
            } else {
                "no song matches"
            };
            let rows = session.call(request::Songs(filter))?.rows;
            explain_if_empty(&rows, json, why);
            print(&rows, json)
        }
        Command::Rename { song, title } => {
            let song = SongId(song);
            print(
                &session.call(request::RenameSong { song, title })?.songs,
                json,
            )
        }
        Command::Merge { song, other } => print(
            &session
                .call(request::MergeSongs([song, other].map(SongId)))?
                .songs,
            json,
        ),
        Command::Split { song, part, at } => {
            let (song, part) = (SongId(song), part.map(SongId));
            let edited = match at {
                Some(seconds) => session.call(request::CutSong { song, seconds })?,
                None => session.call(request::SplitSong { song, part })?,
            };
            print(&edited.songs, json)
        }
        Command::Mark { song, kind } => {
            let (song, kind) = match kind {
                Marking::Music => (SongId(song), Kind::Music),
                Marking::Spot => (SongId(song), Kind::Spot),
            };
            print(&session.call(request::MarkSong { song, kind })?.songs, json)
        }
        Command::Undo => {
            let edited = session.call(request::Undo)?;
            if !json {
                output::line(edited.note)?;
            }
            print(&edited.songs, json)
        }
        Command::Why { song } => {
            let why = session.call(request::Why(SongId(song)))?;
            Ok(match json {
                true => output::json_line(&why),
                false => why
                    .lines(&jiff::tz::TimeZone::system())
                    .iter()
                    .try_for_each(output::line),
            }?)
        }
        Command::Forget { song, yes } => {
            let row = session.call(request::Song(SongId(song)))?.row;
            let name = name(row.song, &row.title);
            if !yes && !output::confirms(&format!("Forget {name}?"))? {
                bail!("{name} was kept. Answer y, or pass --yes, to forget it");
            }
            session.call(request::ForgetSong(row.song))?;
            Ok(output::done(
                &format!("Forgot {name}. Its plays stay in the history."),
                json,
            )?)
        }
        Command::Clusters => clusters(json, session),
    }
}

fn print(rows: &[SongRow], json: bool) -> Result<()> {
    let heading = [
        "SONG", "KIND", "LENGTH", "PLAYS", "CLUSTER", "RATING", "TITLE",
    ];
    Ok(output::table(rows, json, heading, |row| {
        let rating = match row.rating {
            Some(Rating::Liked) => "liked",
            Some(Rating::Disliked) => "disliked",
            None => "",
        };
        [
            row.song.to_string(),
            row.kind.to_string(),
            clock(row.seconds),
            row.plays.to_string(),
            row.cluster
                .map(|cluster| cluster.0.to_string())
                .unwrap_or_default(),
            rating.to_owned(),
            row.title.clone().unwrap_or_default(),
        ]
    })?)
}

fn clusters(json: bool, session: &mut Session) -> Result<()> {
    let rows = session.call(request::Clusters(None))?;
    explain_if_empty(&rows, json, NO_SONGS);
    Ok(output::table(
        &rows,
        json,
        ["CLUSTER", "SONGS", "SOUND", "MOST TYPICAL"],
        |row| {
            let typical: Vec<String> = row
                .typical
                .iter()
                .take(2)
                .map(|song| name(song.song, &song.title))
                .collect();
            [
                row.cluster.0.to_string(),
                row.size.to_string(),
                row.description.clone(),
                typical.join(", "),
            ]
        },
    )?)
}
