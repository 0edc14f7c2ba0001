//! What stations' texts do to the library's titles. The cuts are given, so no audio is needed.

use crate::air::plays;
use jiff::{SignedDuration, Timestamp};
use tunewatch::analysis::frames::frames_in;
use tunewatch::identity::{Frames, Piece, Says};
use tunewatch::library::{Anchor, Announcement, Entry, Heard, Library, Profile, TapeOptions};
use tunewatch::model::Kind;
use tunewatch::titles::Reading;

const SONGS: [&str; 4] = [
    "Ida Brandt - Salt",
    "Bo - Rain",
    "Cy Marsh - Glass",
    "Di - Fog",
];

/// Airs one piece on a channel, as its `turn`th, with texts at so many seconds into it.
fn air(
    library: &Library,
    channel: &str,
    turn: usize,
    (kind, seconds): (Kind, f64),
    texts: &[(f64, String)],
) {
    let channel = Some(library.history.channel(channel));
    let announcement = |(at, text): &(f64, String)| Announcement {
        frame: frames_in(*at),
        text: text.clone(),
        says: match library.history.read_title(channel, text) {
            Reading::Song(_) => Says::Song,
            Reading::Advert => Says::Advert,
            Reading::Nothing => Says::Other,
        },
    };
    let time = Timestamp::UNIX_EPOCH + SignedDuration::from_hours(turn as i64);
    let heard = Heard {
        pieces: vec![Piece {
            frames: Frames::new(0, frames_in(seconds)),
            kind,
            is_cut: false,
        }],
        announcements: texts.iter().map(announcement).collect(),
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
        channel,
        follows: None,
    };
    let profile = |_| Profile {
        timbre: Default::default(),
        sound: None,
        hook: None,
    };
    Entry::new(library.clone(), options).enter(heard, |_| Vec::new(), profile);
}

/// Airs songs in a form, where `%a` is the artist and `%t` the title.
fn air_songs(library: &Library, channel: &str, songs: &[&str], form: &[(f64, &str)]) {
    for (turn, song) in songs.iter().enumerate() {
        let (artist, title) = song.split_once(" - ").unwrap();
        let texts = form
            .iter()
            .map(|(at, text)| (*at, text.replace("%a", artist).replace("%t", title)));
        air(
            library,
            channel,
            turn,
            (Kind::Music, 200.0),
            &Vec::from_iter(texts),
        );
    }
}

fn titles(library: &Library, channel: &str) -> Vec<String> {
    let rows = plays(library, channel)
        .into_iter()
        .filter(|row| row.kind == Kind::Music);
    rows.map(|row| row.title.unwrap_or_default()).collect()
}

#[test]
fn what_is_learned_later_names_a_stations_first_songs_too() {
    for form in [
        &[(2.0, "Nyt soi %t esittäjänä %a")][..],
        &[(2.0, "%a - %t"), (22.0, "More music - Less talk")],
    ] {
        let library = Library::temporary().unwrap();
        air_songs(&library, "one", &SONGS, form);
        assert_eq!(titles(&library, "one"), SONGS, "{form:?}");
    }
}

#[test]
fn two_other_stations_turn_round_all_the_names_of_one_that_sends_the_title_first() {
    let library = Library::temporary().unwrap();
    air_songs(&library, "odd", &SONGS, &[(0.0, "%t - %a")]);
    let first_song = |channel| plays(&library, channel)[0].song.unwrap();
    for other in ["two", "three"] {
        assert_eq!(titles(&library, "odd")[3], "Fog - Di");
        air_songs(&library, other, &SONGS[..1], &[(0.0, "%a - %t")]);
        let [own, theirs] = ["odd", other].map(first_song);
        library.correct().merge(own, theirs).unwrap();
    }
    assert_eq!(titles(&library, "odd"), SONGS);
}

#[test]
fn a_format_renames_the_songs_that_a_station_has_played() {
    let library = Library::temporary().unwrap();
    air_songs(&library, "odd", &SONGS, &[(0.0, "%t - %a")]);
    tunewatch::library::set_title_format(
        &library,
        library.history.channel("odd"),
        Some(&"{title} - {artist}".parse().unwrap()),
    );
    assert_eq!(titles(&library, "odd"), SONGS);
}

#[test]
fn a_marker_makes_a_spot_of_a_break_but_not_of_a_talk_show() {
    for (seconds, kind) in [(120.0, Kind::Spot), (900.0, Kind::Talk)] {
        let library = Library::temporary().unwrap();
        let texts = [0.0, 100.0].map(|at| (at, format!(r#"text="At {at}" song_spot="T""#)));
        air(&library, "one", 0, (Kind::Talk, seconds), &texts);
        let rows = plays(&library, "one")
            .into_iter()
            .filter(|row| row.kind != Kind::Gap);
        let kinds = Vec::from_iter(rows.map(|row| row.kind));
        assert!(
            !kinds.is_empty() && kinds.iter().all(|own| *own == kind),
            "{kinds:?}"
        );
    }
}
