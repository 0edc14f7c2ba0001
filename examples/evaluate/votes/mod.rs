//! The timbre paper's Tables 2 and 3: the share of its votes that a replayed song gets.

mod ideas;

use crate::corpus::{self, Chain, RATE, Track};
use crate::synthetic;
use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use std::path::PathBuf;
use tunewatch::analysis::frames::Framer;
use tunewatch::analysis::timbre::{Prototype, PrototypeWindow, Timbre};
use tunewatch::library::votes::{Ballots, Poll};
use tunewatch::model::{SongId, Voter};

const PLAYLIST: usize = 10;
const SONG_SECONDS: f64 = 240.0;
/// A replay from the start is late by up to this many samples, as through a sound card.
const LATENESS: usize = RATE as usize / 4;
const VOTERS: [(&str, Voter); 3] = [
    ("aligned", Voter::Aligned),
    ("meta", Voter::Meta),
    ("adaptive", Voter::Adaptive),
];
const CHAINS: [(&str, Chain); 2] = [
    ("6 dB quieter", Chain::Quieter),
    ("EQ and compressor", Chain::Station),
];
/// In the second of the chains.
const AIRED: usize = 1;

/// Replays playlists of ten songs, and counts the votes that go to the right one
#[derive(clap::Args)]
pub struct Args {
    folder: PathBuf,
    /// Picks other playlists
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value_t = 8)]
    playlists: usize,
}

struct Song {
    id: SongId,
    name: String,
    collection: String,
    learned: Vec<Prototype>,
    /// For each chain.
    replays: Vec<Replay>,
}

struct Replay {
    from_start: Vec<Prototype>,
    joined_at_random: Vec<Prototype>,
}

pub fn run(args: Args) -> Result<()> {
    let mut tracks = corpus::tracks(&args.folder)?;
    Rng::with_seed(args.seed).shuffle(&mut tracks);
    tracks.truncate(args.playlists * PLAYLIST);
    let songs = tracks.par_iter().enumerate();
    let songs = songs.map(|(number, track)| hear(track, SongId(number as u32), args.seed));
    let mut songs = songs.collect::<Result<Vec<_>>>()?;
    songs.retain(|song| {
        song.replays
            .iter()
            .all(|one| !one.joined_at_random.is_empty())
    });
    ensure!(
        songs.len() >= PLAYLIST,
        "this needs ten songs of 15 s or more"
    );
    first_playlist(&songs[..PLAYLIST]);
    all_playlists(&songs);
    large_libraries(&songs);
    ideas::compare(&songs);
    Ok(())
}

fn hear(track: &Track, id: SongId, seed: u64) -> Result<Song> {
    let mut random = Rng::with_seed(seed << 32 | u64::from(id.0));
    let audio = track.decode(0.0, SONG_SECONDS)?;
    let replay = |&(_, chain): &(&str, Chain)| {
        let heard = chain.apply(&audio)?;
        Ok(Replay {
            from_start: prototypes(&heard[random.usize(..=LATENESS.min(heard.len()))..]),
            joined_at_random: prototypes(&heard[random.usize(..=heard.len() / 2)..]),
        })
    };
    let name = track.path.file_stem().unwrap_or_default();
    Ok(Song {
        id,
        name: name.to_string_lossy().into_owned(),
        collection: track.collection.clone(),
        learned: prototypes(&audio),
        replays: CHAINS.iter().map(replay).collect::<Result<_>>()?,
    })
}

fn prototypes(mono: &[f32]) -> Vec<Prototype> {
    let (mut window, mut prototypes) = (PrototypeWindow::default(), Vec::new());
    Framer::default().push(mono, RATE, |frame| prototypes.extend(window.push(frame)));
    prototypes
}

fn ballots(songs: &[Song]) -> Ballots {
    let mut ballots = Ballots::default();
    for song in songs {
        ballots.set(song.id, &Timbre::of(&song.learned));
    }
    ballots
}

/// The percentage of the replay's votes that go to the song itself.
fn accuracy(song: &Song, chain: usize, ballots: &Ballots, voter: Voter, mut poll: Poll) -> f64 {
    let replay = match voter {
        Voter::Aligned | Voter::Meta => &song.replays[chain].from_start,
        Voter::Adaptive => &song.replays[chain].joined_at_random,
    };
    mean(replay.iter().enumerate().map(|(position, prototype)| {
        let vote = poll.vote(ballots, voter, prototype, position, None);
        percent(vote.is_some_and(|vote| vote.song == song.id))
    }))
}

fn first_playlist(songs: &[Song]) {
    println!("One playlist, 6 dB quieter. Tables 2 and 3 use the paper's features.\n");
    println!("| Song | Table 2 | Table 3 | aligned | meta | adaptive |\n|---|---|---|---|---|---|");
    let ballots = ballots(songs);
    for song in songs {
        print!("| {} |", song.name);
        for voter in [Voter::Aligned, Voter::Meta] {
            print!(
                " {:.1}% |",
                accuracy(song, 0, &ballots, voter, Poll::with_loudness())
            );
        }
        for (_, voter) in VOTERS {
            print!(
                " {:.1}% |",
                accuracy(song, 0, &ballots, voter, Poll::default())
            );
        }
        println!();
    }
}

fn all_playlists(songs: &[Song]) {
    let playlists = songs.as_chunks::<PLAYLIST>().0;
    println!("\nMeans over {} playlists.\n", playlists.len());
    println!("| Voter | Features | {} | {} |", CHAINS[0].0, CHAINS[1].0);
    println!("|---|---|---|---|");
    let polls = [
        ("the paper's", Poll::with_loudness as fn() -> Poll),
        ("tunewatch's", Poll::default),
    ];
    for (name, voter) in VOTERS {
        for (features, poll) in polls {
            let [quieter, aired] = [0, AIRED].map(|chain| {
                mean(playlists.iter().map(|playlist| {
                    let ballots = ballots(playlist);
                    mean(
                        playlist
                            .iter()
                            .map(|song| accuracy(song, chain, &ballots, voter, poll())),
                    )
                }))
            });
            println!("| {name} | {features} | {quieter:.1}% | {aired:.1}% |");
        }
    }
}

fn large_libraries(songs: &[Song]) {
    println!(
        "\nadaptive, with all {} songs in one library.\n",
        songs.len()
    );
    println!(
        "| Synthetic songs added | {} | {} |",
        CHAINS[0].0, CHAINS[1].0
    );
    println!("|---|---|---|");
    let (mut ballots, mut added) = (ballots(songs), 0);
    for total in [0, 1000, 10_000] {
        for number in std::mem::replace(&mut added, total)..total {
            let timbre = synthetic::timbre(number.into(), SONG_SECONDS);
            ballots.set(SongId(u32::MAX - number), &timbre);
        }
        let [quieter, aired] = [0, AIRED].map(|chain| {
            let each = |song| accuracy(song, chain, &ballots, Voter::Adaptive, Poll::default());
            mean(songs.iter().map(each))
        });
        println!("| {total} | {quieter:.1}% | {aired:.1}% |");
    }
}

fn percent(holds: bool) -> f64 {
    if holds { 100.0 } else { 0.0 }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}
