//! Learning from the air.

use crate::studio::{Channel, RATE, part, play_together, silence, song, songs};
use tunewatch::library::Library;
use tunewatch::library::queries;
use tunewatch::model::{HistoryFilter, Kind, PlayRow, SongId};
use tunewatch::synth;

fn library() -> Library {
    Library::temporary().unwrap()
}

pub fn history(library: &Library, channel: &str) -> Vec<PlayRow> {
    let filter = HistoryFilter {
        channels: vec![channel.into()],
        ..HistoryFilter::default()
    };
    queries::history(library, &filter).unwrap().rows
}

pub fn plays(library: &Library, channel: &str) -> Vec<PlayRow> {
    history(library, channel)
        .into_iter()
        .filter(|row| row.kind != Kind::Gap)
        .collect()
}

/// Plays `audio` on a channel of its own, and returns the songs that it was cut into.
pub fn air(library: &Library, audio: &[f32]) -> Vec<SongId> {
    let segments = Channel::new(library, "once").play(audio).finish();
    segments
        .iter()
        .filter_map(|segment| segment.song)
        .map(|song| library.songs.resolve(song))
        .collect()
}

#[test]
fn a_new_song_has_an_id_a_play_and_votes_within_twenty_seconds() {
    let library = library();
    let (mut one, mut other) = (
        Channel::new(&library, "one"),
        Channel::new(&library, "other"),
    );
    play_together(&mut [
        (&mut one, &song(1, 60.0)[..20 * RATE as usize]),
        (&mut other, part(&song(7, 60.0), 0.0, 20.0)),
    ]);
    assert!(one.song().is_some() && one.song() != other.song());
    let votes = one.pipeline.report().votes;
    assert!(
        !votes.is_empty() && votes.iter().all(|vote| vote.song != one.song()),
        "{votes:?}"
    );
    assert_eq!(plays(&library, "one").last().unwrap().song, one.song());
}

#[test]
fn a_replay_is_named_within_seconds_and_gets_the_votes() {
    let (library, audio) = (library(), song(2, 90.0));
    let first = air(&library, &audio);
    air(&library, &song(8, 60.0));
    let quieter: Vec<f32> = audio.iter().map(|sample| sample * 0.3).collect();
    let mut channel = Channel::new(&library, "again");
    assert_eq!(
        channel.play(part(&quieter, 41.3, 48.0)).song(),
        Some(first[0])
    );
    let votes = channel
        .play(part(&quieter, 48.0, 80.0))
        .pipeline
        .report()
        .votes;
    assert!(
        votes[0].song == Some(first[0]) && votes[0].share >= 0.95,
        "{votes:?}"
    );
    channel.finish();
    assert_eq!(library.songs.get(first[0]).unwrap().plays, 2);
    assert_eq!(library.songs.count(), 2);
}

#[test]
fn one_song_on_two_channels_is_one_entry_with_the_title_that_either_gave() {
    for lag in [0.0, 0.4, 14.0] {
        let (library, audio) = (library(), song(3, 70.0));
        let (mut source, mut relay) = (
            Channel::new(&library, "source"),
            Channel::new(&library, "relay"),
        );
        source.play(part(&audio, 0.0, lag));
        relay.announce("Band - Song");
        play_together(&mut [
            (&mut source, part(&audio, lag, 70.0)),
            (&mut relay, part(&audio, 0.0, 70.0 - lag)),
        ]);
        assert_eq!(source.song(), relay.song(), "{lag} s behind");
        assert_eq!(
            relay.pipeline.report().relay_of,
            None,
            "one song makes no relay"
        );
        source.finish();
        relay.finish();
        let music = songs(&library, Kind::Music);
        assert_eq!(
            (music.len(), music[0].plays),
            (1, 2),
            "{lag} s behind: {music:?}"
        );
        let play = &plays(&library, "source")[0];
        assert_eq!(
            (play.title.as_deref(), &play.announced),
            (Some("Band - Song"), &None)
        );
    }
}

#[test]
fn a_channel_that_follows_another_into_the_next_song_is_its_relay() {
    let (library, audio) = (library(), [song(3, 110.0), song(4, 70.0)].concat());
    let (mut source, mut relay) = (
        Channel::new(&library, "source"),
        Channel::new(&library, "relay"),
    );
    source.play(part(&audio, 0.0, 2.0));
    play_together(&mut [
        (&mut source, part(&audio, 2.0, 180.0)),
        (&mut relay, part(&audio, 0.0, 178.0)),
    ]);
    assert_eq!(relay.pipeline.report().relay_of.as_deref(), Some("source"));
    assert_eq!(source.pipeline.report().relay_of, None);
    assert_eq!(source.song(), relay.song());
    assert_eq!(songs(&library, Kind::Music).len(), 2);
}

#[test]
fn a_station_and_its_exact_relay_still_know_a_song_that_follows_a_new_one() {
    let (library, known) = (library(), song(4, 70.0));
    let id = air(&library, &known)[0];
    let (mut source, mut relay) = (
        Channel::new(&library, "source"),
        Channel::new(&library, "relay"),
    );
    // Each in turn is a little ahead, as when one worker reads both.
    for (number, batch) in [song(3, 70.0), known]
        .concat()
        .chunks(RATE as usize / 2)
        .enumerate()
    {
        let mut both = [&mut source, &mut relay];
        both.rotate_left(number % 2);
        for channel in both {
            channel.play(batch);
        }
    }
    assert_eq!([source.song(), relay.song()], [Some(id); 2]);
}

#[test]
fn a_later_airing_completes_a_song_that_was_joined_halfway_or_cut_short() {
    let audio = song(4, 120.0);
    for (start, end) in [(70.0, 120.0), (0.0, 45.0), (0.0, 108.0)] {
        let library = library();
        let first = air(&library, part(&audio, start, end));
        library.correct().rename(first[0], "Mine").unwrap();
        assert_eq!(air(&library, &audio), first);
        let music = songs(&library, Kind::Music);
        assert!(music.len() == 1 && music[0].seconds > 118.0, "{music:?}");
        for at in [10.0, 110.0] {
            assert_eq!(
                Channel::new(&library, "again")
                    .play(part(&audio, at, at + 8.0))
                    .song(),
                Some(first[0])
            );
        }
    }
}

#[test]
fn a_whole_airing_joins_two_fragments() {
    let (library, audio) = (library(), song(5, 140.0));
    let head = air(&library, part(&audio, 0.0, 50.0))[0];
    air(&library, part(&audio, 90.0, 140.0));
    assert_eq!(air(&library, &audio), [head]);
    assert_eq!(library.songs.count(), 1);
}

#[test]
fn a_song_interrupted_by_a_reconnect_is_one_entry_with_a_gap_in_the_history() {
    let (library, audio) = (library(), song(6, 120.0));
    let mut channel = Channel::new(&library, "flaky");
    channel
        .announce("Other Band - Opener")
        .play(&song(7, 110.0));
    channel
        .announce("Band - Song")
        .play(part(&audio, 0.0, 70.0))
        .outage(15)
        .play(part(&audio, 85.0, 120.0))
        .finish();
    let music = songs(&library, Kind::Music);
    assert!(music.len() == 2 && music[1].plays == 1, "{music:?}");
    let rows = history(&library, "flaky").split_off(1);
    let kinds: Vec<Kind> = rows.iter().map(|row| row.kind).collect();
    assert_eq!(kinds, [Kind::Music, Kind::Gap, Kind::Music, Kind::Gap]);
    assert!((rows[1].seconds - 15.0).abs() < 0.3, "{rows:?}");
    assert_eq!((rows[0].song, rows[0].play), (rows[2].song, rows[2].play));
}

#[test]
fn a_drop_out_between_two_alike_songs_under_one_slogan_leaves_two_songs() {
    let rock = |seed| {
        synth::Song::new(seed, synth::Style::Rock)
            .lasting(50.0)
            .render(RATE)
    };
    let library = library();
    let mut channel = Channel::new(&library, "flaky");
    channel.announce("Rock Hour - Loud And Proud");
    channel.play(&rock(1)).outage(5).play(&rock(2)).finish();
    assert_eq!(songs(&library, Kind::Music).len(), 2);
}

#[test]
fn audio_that_arrives_after_a_suspend_leaves_a_gap() {
    let (library, audio) = (library(), song(6, 40.0));
    let mut channel = Channel::new(&library, "asleep");
    channel.play(part(&audio, 0.0, 20.0)).wait(70);
    channel.play(part(&audio, 20.0, 26.0)).finish();
    let rows = history(&library, "asleep").into_iter().take(3);
    let rows = Vec::from_iter(rows.map(|row| (row.kind, row.seconds.round())));
    assert_eq!(
        rows,
        [(Kind::Music, 20.0), (Kind::Gap, 70.0), (Kind::Music, 6.0)]
    );
}

#[test]
fn nothing_of_the_sound_cards_talk_is_stored() {
    let (library, call) = (library(), synth::talk(1, 20.0, RATE));
    let mut card = Channel::new(&library, "card");
    card.pipeline.keep_talk_private();
    assert_eq!(
        card.play(&call).pipeline.report().on.unwrap().kind,
        Kind::Talk
    );
    card.finish();
    assert!(plays(&library, "card").is_empty());
    // Stored talk would make a spot of this.
    air(&library, &[song(20, 100.0), call, song(21, 100.0)].concat());
    assert_eq!(songs(&library, Kind::Spot), []);
    let folder = tempfile::tempdir().unwrap();
    library
        .draft(&folder.path().join("copy"))
        .and_then(tunewatch::library::Draft::keep_as_new)
        .unwrap();
    let copy = rusqlite::Connection::open(folder.path().join("copy")).unwrap();
    let sql = "SELECT count(*) FROM recordings JOIN pages USING (tape) WHERE json LIKE '%\"gap\"%'";
    assert_eq!(copy.query_row(sql, [], |row| row.get(0)), Ok(0));
}

#[test]
fn a_burst_after_a_pause_neither_overlaps_the_history_nor_counts_as_another_play() {
    let (library, audio) = (library(), song(9, 90.0));
    let mut channel = Channel::new(&library, "paused");
    channel
        .play(part(&audio, 0.0, 50.0))
        .outage(-20)
        .play(part(&audio, 30.0, 90.0))
        .finish();
    let rows = plays(&library, "paused");
    let apart = rows[1].start.duration_since(rows[0].start).as_secs_f64();
    assert!(apart >= rows[0].seconds - 0.1, "{rows:?}");
    let detail = queries::song_detail(&library, rows[1].song.unwrap()).unwrap();
    assert_eq!((detail.row.plays, detail.channels[0].plays), (1, 1));
}

#[test]
fn a_restart_in_a_new_song_leaves_one_song_and_one_play() {
    let (opener, audio) = (song(7, 110.0), song(6, 120.0));
    let programme = [&opener[..], &audio].concat();
    // With a title and a gap, with only a short burst, and with a burst from the song before.
    for (title, stop, pause) in [
        ("Band - Song", 150.0, 15),
        ("", 150.0, -6),
        ("", 130.0, -35),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let open = || Library::open(&folder.path().join("library"), Default::default()).unwrap();
        let mut channel = Channel::new(&open(), "one");
        channel.play(&opener).announce(title);
        channel.play(part(&programme, 110.0, stop));
        let start = channel.stop(pause);

        let library = open();
        let mut channel = start(&library, "one");
        let rest = part(&programme, stop + pause as f64, 230.0);
        channel.announce(title).play(rest).finish();
        let plays = Vec::from_iter(songs(&library, Kind::Music).iter().map(|song| song.plays));
        let rows = history(&library, "one");
        assert_eq!(plays, [1, 1], "{rows:#?}");
        assert!(
            rows.iter()
                .all(|row| row.kind == Kind::Gap || row.seconds > 1.0)
        );
    }
}

#[test]
fn undoing_a_cut_gives_back_the_whole_song_with_its_sound_and_its_hook() {
    let library = library();
    let [id] = air(&library, &song(6, 120.0))[..] else {
        panic!("it is one song");
    };
    let state = || {
        let row = library.songs.get(id).unwrap();
        (row.seconds, row.plays, row.hook, library.sounds.of(id))
    };
    let before = state();
    assert!(before.2.is_some() && before.3.is_some());
    library.correct().cut(id, 40.0).unwrap();
    library.correct().undo().unwrap();
    assert_eq!(state(), before);
    assert!(library.correct().split(id, None).is_err());
}

#[test]
fn songs_take_their_titles_and_past_plays_take_them_too() {
    let (library, first, second) = (library(), song(12, 110.0), song(13, 110.0));
    Channel::new(&library, "untitled")
        .announce("The best mix")
        .play(&second)
        .finish();
    let mut titled = Channel::new(&library, "titled");
    titled
        .announce("A - One")
        .play(part(&first, 0.0, 105.0))
        .announce("B - Two")
        .play(part(&first, 105.0, 110.0));
    titled.play(&second).finish();
    let titles: Vec<_> = plays(&library, "titled")
        .into_iter()
        .map(|play| play.title.unwrap())
        .collect();
    assert_eq!(titles, ["A - One", "B - Two"]);

    let past = || plays(&library, "untitled").remove(0);
    assert_eq!(
        (past().title.unwrap(), past().announced.unwrap()),
        ("B - Two".into(), "The best mix".into())
    );
    library
        .correct()
        .rename(past().song.unwrap(), "My\u{1b} name")
        .unwrap();
    Channel::new(&library, "third")
        .announce("C - Three")
        .play(&second)
        .finish();
    assert_eq!(past().title.unwrap(), "My name");
    let found = queries::history(
        &library,
        &HistoryFilter {
            text: "MIX name".into(),
            ..HistoryFilter::default()
        },
    )
    .unwrap();
    assert_eq!((found.total, found.rows.len()), (1, 1));
}

#[test]
fn talk_is_no_song_and_a_piece_that_comes_back_alone_is_a_spot() {
    let (library, advert) = (library(), synth::talk(1, 20.0, RATE));
    let programme = |seed| [song(seed, 100.0), advert.clone(), song(seed + 1, 100.0)].concat();
    let kinds = |audio: &[f32]| -> Vec<Kind> {
        Channel::new(&library, "one")
            .play(audio)
            .finish()
            .iter()
            .map(|segment| segment.kind)
            .collect()
    };
    assert_eq!(
        kinds(&programme(20)),
        [Kind::Music, Kind::Talk, Kind::Music]
    );
    assert_eq!(
        kinds(&programme(20)),
        [Kind::Music, Kind::Talk, Kind::Music],
        "a rerun makes no spot"
    );
    assert_eq!(library.songs.count(), 2);
    for seed in [22, 24] {
        assert_eq!(
            kinds(&programme(seed)),
            [Kind::Music, Kind::Spot, Kind::Music]
        );
    }
    assert_eq!(
        (
            songs(&library, Kind::Music).len(),
            songs(&library, Kind::Spot).len()
        ),
        (6, 1)
    );
}

#[test]
fn hearing_our_own_playback_is_no_play_and_teaches_nothing() {
    let library = library();
    let known = air(&library, &song(30, 40.0))[0];
    let mut card = Channel::new(&library, "card");
    card.pipeline.set_hearing_ourselves(true);
    assert_eq!(card.play(&song(30, 40.0)).song(), Some(known));
    card.play(&silence(10.0)).play(&song(31, 40.0)).finish();
    assert_eq!(
        (
            library.songs.count(),
            library.songs.get(known).unwrap().plays
        ),
        (1, 1)
    );
    assert!(plays(&library, "card").is_empty());
}

#[test]
fn segments_tile_the_channel_whatever_it_plays() {
    let mut random = fastrand::Rng::with_seed(9);
    let pieces = [
        song(40, 50.0),
        song(41, 50.0),
        synth::talk(2, 50.0, RATE),
        silence(50.0),
    ];
    let library = library();
    for _ in 0..3 {
        let mut channel = Channel::new(&library, "random");
        for _ in 0..12 {
            let start = 20.0 * random.f64();
            channel.play(part(
                &pieces[random.usize(..4)],
                start,
                start + 2.0 + 28.0 * random.f64(),
            ));
        }
        let (end, segments) = (channel.pipeline.now(), channel.finish());
        assert!(segments.windows(2).all(|pair| pair[0].end == pair[1].start));
        assert!(segments[0].start.0 == 0 && (end - segments.last().unwrap().end).seconds() < 0.1);
        assert!(
            segments.iter().all(|segment| segment.song.is_none()
                || matches!(segment.kind, Kind::Music | Kind::Spot))
        );
    }
}
