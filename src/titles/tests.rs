use super::*;
use crate::model::{Kind, SongId};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const SONGS: [(&str, &str); 5] = [
    ("Velvet Anchor", "Salt"),
    ("Ida Brandt", "Down by the River"),
    ("The Paper Moths", "Glass Town"),
    ("AC/DX", "1999"),
    ("Jay-Q", "Ad Astra"),
];

fn habits() -> Habits {
    Habits::new("Harbour FM", None)
}

/// Each text is in force until the next one comes.
fn sent(texts: &[(f32, &str)]) -> Vec<Sent> {
    let ends = texts.iter().skip(1).map(|next| next.0).chain([200.0]);
    let sent = texts.iter().zip(ends).map(|(&(at, text), end)| Sent {
        text: text.to_owned(),
        advert: false,
        at,
        seconds: end - at,
    });
    sent.collect()
}

fn song(id: usize, texts: &[Sent]) -> Airing<'_> {
    Airing {
        kind: Kind::Music,
        song: Some(SongId(id as u32)),
        seconds: 200.0,
        texts,
    }
}

fn naming(habits: &Habits, texts: &[Sent]) -> Option<Name> {
    let named = habits.name_in(habits.candidates(&song(0, texts)));
    named.map(|named| named.1)
}

fn shown(reading: Reading) -> String {
    match reading {
        Reading::Song(name) => name.to_string(),
        Reading::Advert => "advert".into(),
        Reading::Nothing => String::new(),
    }
}

/// Airs the songs in a form, where `%a` is the artist and `%t` the title. Returns their names as
/// they read in the end.
fn aired(habits: &mut Habits, songs: &[(&str, &str)], form: &[(f32, &str)]) -> Vec<String> {
    let texts = songs.iter().map(|(artist, title)| {
        let mut texts = sent(form);
        for sent in &mut texts {
            sent.text = sent.text.replace("%a", artist).replace("%t", title);
        }
        texts
    });
    let texts: Vec<Vec<Sent>> = texts.collect();
    for (id, texts) in texts.iter().enumerate() {
        habits.learn(&song(id, texts));
    }
    let names = texts.iter().map(|texts| naming(habits, texts));
    names
        .map(|name| name.map(|name| name.to_string()).unwrap_or_default())
        .collect()
}

fn plain(songs: &[(&str, &str)]) -> Vec<String> {
    songs
        .iter()
        .map(|(artist, title)| format!("{artist} - {title}"))
        .collect()
}

#[test]
fn the_first_text_is_read_sensibly() {
    for text in [
        "Ida Brandt - Salt",
        "Ida Brandt – Salt",
        "Now Playing: Ida Brandt - Salt",
        "正在播放：Ida Brandt - Salt",
        "Harbour FM - Ida Brandt - Salt",
        "Ida Brandt - Salt | Harbour Radio",
        "Ida Brandt - Salt - www.example.org",
        "Ida Brandt - Salt (example.com)",
        "Ida Brandt - Salt *** Listen at example.com",
        "Ida Brandt - Salt - Ida Brandt - Salt",
        "Ida Brandt - Ida Brandt - Salt",
        "07 - Ida Brandt - Salt.mp3",
        "♪ Ida Brandt - Salt ♪",
        "Ida Brandt / Salt",
        "Ida Brandt: Salt",
        "Ida Brandt~Salt~Album~2019~~110~2026-05-01T08:11:53",
        "Salt by Ida Brandt",
        "On air: Salt von Ida Brandt",
        "„Salt“ esittää Ida Brandt",
        "Ida Brandt「Salt」",
        "\"Salt\" - Ida Brandt",
        "Title: Salt - Artist: Ida Brandt",
        "artist=Ida Brandt;title=Salt;album=Sea",
        r#"Ida Brandt - text="Salt" song_spot="M" length="00:03:10""#,
        r#"{"album":{"title":"Sea"},"artist":{"name":"Ida Brandt"},"next":{"title":"X"},"title":"Salt"}"#,
        "<?xml version=\"1.0\"?><I><ALBUM_TITLE>A - B</ALBUM_TITLE><SongTitle>Salt</SongTitle><ARTIST_NAME>Ida Brandt</ARTIST_NAME></I",
        r#"<song title="Salt" artist="Ida Brandt"/>"#,
    ] {
        assert_eq!(shown(habits().read(text)), "Ida Brandt - Salt", "{text}");
    }
}

#[test]
fn real_names_are_left_alone() {
    for text in [
        "Prince - 1999",
        "311 - Amber",
        "Talk Talk - Talk Talk",
        "will.i.am - It's a New Day",
        "Dan + Shay - 10,000 Hours",
        "\"Weird Al\" Yankovic - Eat It",
        "Band - Song - Live",
        "One / Two - Song (Edit - 2011)",
        "Band - Part 2: The Return",
        "Band - E=MC2",
        "Band - Harbour",
        "Band - Ad Astra",
        "Band - Commercial Break",
        "Band - Advertisement",
        "The Adverts - One Chord Wonders",
        "Spot - Moon June Spoon",
        "Next - Too Close",
        "!!! - Myth Takes",
    ] {
        assert_eq!(shown(habits().read(text)), text);
    }
}

#[test]
fn slogans_sites_and_placeholders_name_nothing() {
    for text in [
        "",
        " - ",
        "The best mix",
        "La radio de tu vida",
        "harbour fm - The best mix",
        "The best mix - Radio Harbour",
        "Listen - www.example.org",
        "Unknown - Unknown",
        "Up next: Ida Brandt - Salt",
        "Commercial-free music",
        "END_AD_BREAK",
        "<status><listeners>4</listeners></status>",
    ] {
        assert_eq!(habits().read(text), Reading::Nothing, "{text}");
    }
}

#[test]
fn markers_are_adverts() {
    for text in [
        "Advertisement",
        "Commercial Break",
        "AdBreak 30s",
        "ADWTAG_30000",
        "START_AD_BREAK - START_AD_BREAK",
        "Advert: - Host - Advertisement",
        "Advert: Acme Cars",
        "Advertisement_Start_Length=00:00:29.960",
        "adContext=\"aGk=\"",
        "Harbour FM - Werbung",
        "Publicité - Acme",
        "Рекламный блок",
        "We will continue after this break",
        r#" - text="Shop" song_spot="T""#,
        r#"{"type":"ad","title":"Acme"}"#,
    ] {
        assert_eq!(habits().read(text), Reading::Advert, "{text}");
    }
}

#[test]
fn what_stays_the_same_across_songs_is_no_part_of_a_name() {
    for form in [
        "%a - %t",
        "Nyt soi %a - %t",
        "Wave 7 - %a - %t",
        "%a - %t - Only the hits",
        "%a - %t on Wave Seven",
        "%a - %t [Wave 7]",
        "Wave 7 / %a / %t",
        "%t by %a",
        "%t esittäjänä %a",
        "%t interprété par %a",
        "Sie hören %t von %a auf Welle Sieben",
        "Teraz: %t wykonuje %a | Fala 7",
        "Sie hören %a mit %t",
        "%t by %a - Wave 7",
        "%a: %t",
        "%a;%t",
        "%a - %t - Best of %t",
    ] {
        for songs in [&SONGS[..4], &SONGS] {
            assert_eq!(
                aired(&mut habits(), songs, &[(2.0, form)]),
                plain(songs),
                "{form}"
            );
        }
    }
}

#[test]
fn a_station_that_plays_one_artist_keeps_the_artist() {
    let songs =
        ["Salt", "Fugue in G", "Song in Blue", "Lost in Town"].map(|title| ("Ida Brandt", title));
    for form in [
        "%a - %t",
        "Now: %a - %t",
        "Wave - %a - %t",
        "%a - %t - Wave",
        "%t by %a",
        "\"%t\" by %a",
    ] {
        assert_eq!(
            aired(&mut habits(), &songs, &[(2.0, form)]),
            plain(&songs),
            "{form}"
        );
    }
}

#[test]
fn a_station_may_send_titles_alone() {
    let titles = SONGS.map(|(_, title)| title);
    assert_eq!(aired(&mut habits(), &SONGS, &[(2.0, "%t")]), titles);
}

#[test]
fn a_text_that_does_not_change_with_the_audio_is_a_slogan() {
    let slogan = "More music - Less talk";
    for title in ["%a - %t", "%t esittäjänä %a"] {
        for form in [
            &[(2.0, title), (22.0, slogan)][..],
            &[(2.0, title), (22.0, "")],
            &[
                (-90.0, slogan),
                (9.0, title),
                (19.0, slogan),
                (90.0, title),
                (99.0, slogan),
            ],
        ] {
            assert_eq!(
                aired(&mut habits(), &SONGS, form),
                plain(&SONGS),
                "{form:?}"
            );
        }
    }
    assert_eq!(aired(&mut habits(), &SONGS[..3], &[(0.0, slogan)]), [""; 3]);
}

#[test]
fn timing_says_which_text_names_an_airing() {
    for (texts, name) in [
        (
            &[
                (-200.0, "A - Before"),
                (10.0, "B - Own"),
                (191.0, "C - After"),
            ][..],
            Some("B - Own"),
        ),
        (&[(-10.0, "B - Own")], Some("B - Own")),
        (&[(-20.0, "A - Before"), (8.0, "B - Own")], Some("B - Own")),
        (&[(0.0, "B - Own"), (8.0, "")], Some("B - Own")),
        (&[(-200.0, "A - Stuck")], None),
        (&[(192.0, "C - After")], None),
    ] {
        let found = naming(&habits(), &sent(texts));
        assert_eq!(found, name.map(Name::from_shown), "{texts:?}");
    }
}

#[test]
fn a_title_that_stuck_over_two_more_songs_still_names_its_own() {
    let mut habits = habits();
    aired(&mut habits, &SONGS, &[(0.0, "%a - %t")]);
    for (id, at) in [(10, 0.0), (11, -200.0), (12, -400.0)] {
        habits.learn(&song(id, &sent(&[(at, "B - Own")])));
    }
    assert_eq!(shown(habits.read("B - Own")), "B - Own");
    assert!(habits.learn(&song(13, &sent(&[(-600.0, "B - Own")]))));
    assert_eq!(habits.read("B - Own"), Reading::Nothing);

    for id in 20..30 {
        habits.learn(&song(id, &[]));
    }
    assert!(habits.learn(&song(10, &sent(&[(0.0, "B - Own")]))));
    assert_eq!(shown(habits.read("B - Own")), "B - Own");
}

#[test]
fn a_station_that_sends_the_title_first_is_found_out() {
    let (right, wrong) = (
        Name::from_shown("Ida - Salt"),
        Name::from_shown("Salt - Ida"),
    );
    let mut habits = habits();
    assert!(!habits.compare(&wrong, std::slice::from_ref(&right)));
    assert!(habits.compare(&wrong, &[right.clone(), right.clone()]));
    assert!(!habits.compare(&right, &[right.clone(), right.clone()]));
    assert_eq!(shown(habits.read("Rain - Other")), "Other - Rain");
}

#[test]
fn covers_do_not_turn_a_station_round() {
    let songs = ["Ida", "Bo", "Cy", "Di", "Ed"].map(|artist| (artist, "Salt"));
    assert_eq!(
        aired(&mut habits(), &songs, &[(0.0, "%a - %t")]),
        plain(&songs)
    );
}

#[test]
fn a_format_settles_the_reading() {
    for (format, text, name) in [
        (
            "{title} - {artist}",
            "Salt - Live - Ida",
            "Ida - Salt - Live",
        ),
        (
            "On air {artist}/{title}/{*}",
            "ON AIR Ida/Salt/Sea/2019",
            "Ida - Salt",
        ),
        ("{title}", "Salt - Live", "Salt - Live"),
        ("{title} by {artist}", "More music - Less talk", ""),
        ("{title} by {artist}", "Advertisement", "advert"),
    ] {
        let parsed: TitleFormat = format.parse().unwrap();
        assert_eq!(parsed.to_string(), format);
        assert_eq!(shown(Habits::new("", Some(parsed)).read(text)), name);
    }
    for format in [
        "",
        "{artist}",
        "{title",
        "{song}",
        "{title}{artist}",
        "{title} {title}",
    ] {
        assert!(format.parse::<TitleFormat>().is_err(), "{format}");
    }
}

fn votes(cast: &[(u8, &str, u32)]) -> Vec<Vote<u8>> {
    let vote = |&(station, name, count)| Vote {
        station,
        name: Name::from_shown(name),
        count,
    };
    cast.iter().map(vote).collect()
}

#[test]
fn the_cleanest_spelling_of_the_best_supported_song_wins() {
    let clean = "Zoë Brandt - Don't Go";
    for cast in [
        &[(1, "ZOE BRANDT - DONT GO", 9), (2, clean, 1)][..],
        &[(1, "Zoë Brandt - Don't Go on Wave 7", 9), (1, clean, 1)],
        &[
            (1, "Don't Go - Zoë Brandt", 9),
            (2, "ZOE BRANDT - DON'T GO", 1),
            (3, "zoe brandt - don't go", 1),
        ],
        &[
            (1, "Other - Song", 3),
            (2, clean, 1),
            (3, "Brandt, Zoe - Don't Go (Edit)", 1),
        ],
        &[(1, "Other - Song", 1), (1, clean, 2)],
        &[(1, "Don't Go", 9), (2, clean, 1)],
        &[(1, "Zoë Brandt - Don't", 9), (2, clean, 1), (3, clean, 1)],
    ] {
        assert_eq!(
            elect(&votes(cast)),
            Some(Name::from_shown(clean)),
            "{cast:?}"
        );
    }
    assert_eq!(elect(&votes(&[(1, clean, 0)])), None);
}

/// Texts that are dense in what the readers look for.
fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = [
        " - ",
        "-",
        "~",
        ": ",
        "：",
        " by ",
        " ",
        "\"",
        "«",
        "»",
        "(",
        ")",
        "=",
        "'",
        "<a>",
        "</a>",
        "{",
        "}",
        "title",
        "artist",
        "Ad",
        "_",
        "İ",
        "ß",
        "é",
        "音",
        "7",
        "Harbour FM",
        "www.",
        "\x1b",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..14)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(15), cases: 24, failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_texts_give_printable_names_and_small_habits(texts in prop::collection::vec(awkward_text(), 1..32)) {
        let mut habits = habits();
        let formatted = Habits::new("", "{title} by {artist}".parse().ok());
        for (id, text) in texts.iter().enumerate() {
            let early = &texts[..texts.len().min(3)];
            let before: Vec<Reading> = early.iter().map(|text| habits.read(text)).collect();
            if !habits.learn(&song(id, &sent(&[(0.0, text)]))) {
                prop_assert!(early.iter().map(|text| habits.read(text)).eq(before));
            }
            for name in [habits.read(text), formatted.read(text)].into_iter().filter_map(Reading::name) {
                prop_assert!(!name.title.is_empty() && !name.to_string().contains(char::is_control));
            }
        }
        let stored = serde_json::to_string(&habits).unwrap();
        prop_assert!(stored.len() < 8000);
        prop_assert_eq!(serde_json::from_str::<Habits>(&stored).unwrap(), habits);
    }

    #[test]
    fn any_prefix_and_link_are_learned(
        words in prop::collection::vec(prop::sample::select(('к'..='я').collect::<Vec<_>>()), 12),
    ) {
        let [first, second, link] = [0, 4, 8].map(|at| String::from_iter(&words[at..at + 4]));
        let form = format!("{first} {second} %t {link} %a");
        prop_assert_eq!(aired(&mut habits(), &SONGS, &[(2.0, &form)]), plain(&SONGS));
    }

    #[test]
    fn the_order_of_votes_makes_no_difference(cast in prop::collection::vec((0..3u8, awkward_text(), 1..4u32), 1..8)) {
        let cast: Vec<_> = cast.iter().map(|(station, name, count)| (*station, name.as_str(), *count)).collect();
        let mut votes = votes(&cast);
        let winner = elect(&votes);
        votes.reverse();
        prop_assert!(winner.is_some());
        prop_assert_eq!(elect(&votes), winner);
    }
}
