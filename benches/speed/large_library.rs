//! Every command as the library grows, with distinct made-up songs beside the programme's.

use crate::binary::Tunewatch;
use crate::commands;
use crate::measure::{child_cpu_seconds, cpu_seconds, median_of, resident_mb};
use crate::programme::{MP3, Programme, ffmpeg, text};
use crate::synthetic;
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use std::path::PathBuf;
use std::time::Instant;
use tunewatch::analysis::frames::frames_in;
use tunewatch::analysis::likeness::Sound;
use tunewatch::config::Home;
use tunewatch::files;
use tunewatch::identity::{Frames, Piece, Says};
use tunewatch::library::{
    Anchor, Announcement, Entry, Heard, Library, LibraryOptions, Profile, TapeOptions,
};
use tunewatch::model::Kind;

const SONG_SECONDS: f64 = 240.0;
/// In every made-up title, and nowhere else on the screen.
const MARK: &str = "zz";
const CLIPS_A_SONG: usize = 20;

/// A made-up word for each number, with `mark` inside it.
fn word(number: usize, mark: &str) -> String {
    const SYLLABLES: [&str; 10] = ["ka", "lo", "mi", "re", "tu", "sa", "vo", "de", "ni", "bo"];
    let digits = format!("{number:03}").into_bytes().into_iter().rev();
    let mut word: String = digits
        .map(|digit| SYLLABLES[usize::from(digit - b'0')])
        .collect();
    word.insert_str(2, mark);
    word
}

/// Adds made-up songs, each played once, until the library has `size`.
pub fn fill(home: &Tunewatch, programme: &Programme, size: usize) -> Result<()> {
    let options = LibraryOptions {
        max_songs: Some(usize::MAX),
    };
    let library = Library::open(&Home::at(home.home()).library(), options)?;
    let real: Vec<Sound> = programme
        .songs
        .iter()
        .filter_map(|song| files::sound_of(song).ok())
        .collect();
    for number in library.songs.count()..size {
        let seed = number as u64;
        let mut random = fastrand::Rng::with_seed(seed);
        let [mut sound, other] = [(); 2].map(|()| real[random.usize(..real.len())]);
        for (value, other) in sound.vector.iter_mut().zip(other.vector) {
            *value = (*value / 2 + other / 3).saturating_add(random.i8(-8..=8));
        }
        let time = Timestamp::now() - SignedDuration::from_secs(12 * (20 + number as i64));
        let heard = Heard {
            pieces: vec![Piece {
                frames: Frames::new(0, frames_in(SONG_SECONDS)),
                kind: Kind::Music,
                is_cut: false,
            }],
            announcements: vec![Announcement {
                frame: 0,
                text: format!("{} - {}", word(number % 977, ""), word(number, MARK)),
                says: Says::Song,
            }],
            anchor: Some(Anchor {
                frame: 0,
                time,
                written: time,
            }),
            final_until: u64::MAX,
            has_ended: true,
            ..Heard::default()
        };
        let options = TapeOptions {
            learns: true,
            channel: Some(library.history.channel(&format!("s{}", number % 20))),
            follows: None,
        };
        let profile = |_| Profile {
            timbre: synthetic::timbre(seed, SONG_SECONDS),
            sound: Some(sound),
            hook: None,
        };
        let codes = |_| synthetic::codes(seed, SONG_SECONDS);
        Entry::new(library.clone(), options).enter(heard, codes, profile);
    }
    Ok(library.flush()?)
}

/// Returns the home with the largest library.
pub fn run(programme: &Programme, sizes: &[usize]) -> Result<Tunewatch> {
    let home = Tunewatch::new();
    home.write_settings("[library]\nmax_songs = 10000000\n");
    let (known, strangers) = programme.songs.split_at(programme.songs.len() / 3);
    home.run(&[vec!["learn"], known.iter().map(|song| text(song)).collect()].concat());
    let (clips, strange_clips) = (
        cut_clips(programme, known)?,
        cut_clips(programme, &strangers[..known.len()])?,
    );
    let mp3 = programme.encoded(MP3)?;

    let mut table: Vec<(String, Vec<String>)> = Vec::new();
    for &size in sizes {
        fill(&home, programme, size)?;
        let mut note =
            |name: &str, value: String| match table.iter_mut().find(|(row, _)| row == name) {
                Some((_, values)) => values.push(value),
                None => table.push((name.to_owned(), vec![value])),
            };
        let songs = size.max(known.len());
        note("Songs", songs.to_string());
        let bytes = Home::at(home.home()).library().metadata()?.len();
        note(
            "On disk, kB a song",
            format!("{:.0}", bytes as f64 / 1000.0 / songs as f64),
        );
        let opening = median_of(3, || {
            child_cpu_seconds(|| home.run(&["songs", "--limit", "1"]))
        });
        let scan = median_of(3, || {
            child_cpu_seconds(|| home.run(&["scan", "--no-learn", text(&mp3)]))
        });
        note("`scan`, CPU s, with opening", format!("{scan:.2}"));
        note(
            "`songs --limit 1` with no engine, CPU s",
            format!("{opening:.2}"),
        );

        let began = Instant::now();
        let engine = home.serve();
        note(
            "`serve` ready, s",
            format!("{:.2}", began.elapsed().as_secs_f64()),
        );
        home.run(&["identify", text(&clips[0])]);
        note(
            "It recognises songs after, s",
            format!("{:.2}", began.elapsed().as_secs_f64()),
        );
        note("Resident, MB", format!("{:.0}", resident_mb(engine.0.id())));
        for (name, clips) in [("known", &clips), ("unknown", &strange_clips)] {
            let (mut named, arguments) = (
                0,
                [
                    vec!["identify"],
                    clips.iter().map(|clip| text(clip)).collect(),
                ]
                .concat(),
            );
            let before = cpu_seconds(engine.0.id());
            for (row, clip) in home.json(&arguments).iter().zip(clips) {
                let is_right = row["title"].as_str().is_some_and(|title| {
                    clip.file_name()
                        .is_some_and(|name| text(name.as_ref()).starts_with(&format!("{title}-")))
                });
                named += usize::from(if name == "known" {
                    is_right
                } else {
                    !row["song"].is_null()
                });
            }
            let milliseconds = 1000.0 * (cpu_seconds(engine.0.id()) - before) / clips.len() as f64;
            note(
                &format!("`identify`, {name} 5 s: CPU ms; named"),
                format!("{milliseconds:.1}; {named}/{}", clips.len()),
            );
        }
        for (name, seconds) in commands::time_all(&home, &clips[0], MARK)? {
            note(&format!("{name}, ms"), format!("{:.0}", 1000.0 * seconds));
        }
        home.run(&["stop"]);
    }
    println!();
    for (place, (name, values)) in table.iter().enumerate() {
        println!("| {name} | {} |", values.join(" | "));
        if place == 0 {
            println!("|---{}|", "|---".repeat(values.len()));
        }
    }
    Ok(home)
}

/// Five seconds at a time, in files named `SONG-NUMBER.wav`.
fn cut_clips(programme: &Programme, songs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut clips = Vec::new();
    for song in songs {
        let name = song.file_stem().unwrap_or_default().display();
        let options = format!("-t {} -f segment -segment_time 5", 5 * CLIPS_A_SONG + 1);
        ffmpeg(
            "-ss 7.7",
            song,
            &options,
            &programme.path(&format!("{name}-%d.wav")),
        )?;
        clips.extend(
            (0..CLIPS_A_SONG).map(|number| programme.path(&format!("{name}-{number}.wav"))),
        );
    }
    clips.retain(|clip| clip.exists());
    Ok(clips)
}
