//! `like`, `dislike`, `taste` and `playlist`.

use super::library::batch::{Batch, one_row};
use super::output;
use super::session::Session;
use crate::config::{Home, Settings};
use crate::likes::{self, Folder, Rated};
use crate::model::{Rating, SongFilter, SongSet};
use crate::protocol::{Target, request};
use anyhow::Result;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Like the current song, or these files, folders and songs
    #[command(after_help = "Examples:\n  tunewatch like ~/Music/Favourites\n  tunewatch like 42")]
    Like(Args),
    /// Dislike the current song, or these, so that no jump lands on them
    Dislike(Args),
    /// List the stations by how well their latest songs fit your taste
    Taste,
    /// Print the liked songs that have a file, as an M3U playlist
    #[command(after_help = "Example:\n  tunewatch playlist > liked.m3u")]
    Playlist,
}

#[derive(clap::Args)]
pub struct Args {
    /// Audio files, folders of them, or song ids; write ./42 for a file of that name
    #[arg(value_name = "PATH|SONG")]
    subjects: Vec<PathBuf>,
    /// Take the rating back
    #[arg(long)]
    undo: bool,
}

pub fn run(command: Command, home: &Home, json: bool, session: &mut Session) -> Result<ExitCode> {
    let (args, rating) = match command {
        Command::Like(args) => (args, Rating::Liked),
        Command::Dislike(args) => (args, Rating::Disliked),
        Command::Taste => return taste(json, session).map(|()| ExitCode::SUCCESS),
        Command::Playlist => return playlist(home, json, session).map(|()| ExitCode::SUCCESS),
    };
    let rating = (!args.undo).then_some(rating);
    if args.subjects.is_empty() {
        let target = Target::Current;
        output::done(&session.call(request::Rate { target, rating })?, json)?;
        return Ok(ExitCode::SUCCESS);
    }
    Batch::of_subjects(&args.subjects, json).run(
        |subjects| session.call(request::RateAll { subjects, rating }),
        one_row(rated_line),
    )
}

fn rated_line(_source: &str, rated: &Rated) -> String {
    let verb = match rated.rating {
        Some(Rating::Liked) => "Liked",
        Some(Rating::Disliked) => "Disliked",
        None => "Took back the rating of",
    };
    let title = rated.title.as_deref().unwrap_or("an untitled song");
    format!("{verb} {title} (song {})", rated.song)
}

fn taste(json: bool, session: &mut Session) -> Result<()> {
    let fits = session.call(request::ChannelFits)?;
    if fits.iter().all(|channel| channel.fit.is_none()) && !json {
        output::remark(
            "a station has a fit once it has played a song and you have liked one. Try \
             `tunewatch like FOLDER`",
        );
    }
    let heading = ["FIT", "SONGS", "LIKED", "STATION"];
    Ok(output::table(&fits, json, heading, |channel| {
        [
            percent(channel.fit),
            channel.songs.to_string(),
            channel.liked.to_string(),
            channel.name.clone(),
        ]
    })?)
}

fn playlist(home: &Home, json: bool, session: &mut Session) -> Result<()> {
    let filter = SongFilter {
        only: SongSet::Liked,
        ..SongFilter::default()
    };
    let mut songs = session.call(request::Songs(filter))?.rows;
    let (liked, saved) = (
        songs.len(),
        Settings::load(home)?.playback.save_folder(home),
    );
    let folder = Folder::inside(&saved);
    songs.retain_mut(|song| {
        song.path = folder.file_of(song);
        song.path.is_some()
    });
    if json {
        return Ok(songs.iter().try_for_each(output::json_line)?);
    }
    io::stdout().write_all(&likes::m3u(&songs))?;
    if songs.len() < liked {
        output::remark(format_args!(
            "left out {} with no file. The setting `save_liked` saves liked songs when they air",
            liked - songs.len()
        ));
    }
    Ok(())
}

pub fn percent(share: Option<f32>) -> String {
    share.map_or_else(String::new, |share| format!("{:.0}%", 100.0 * share))
}
