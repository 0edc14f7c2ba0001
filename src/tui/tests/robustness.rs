//! What must hold for any size, any input and any terminal.

use super::world::channel;
use super::{Engine, Session, key, varied};
use crate::config::ScreenSettings;
use crate::tui::keys::TABLE;
use crate::tui::pace::Pace;
use crate::tui::terminal::Screen;
use crate::tui::widgets::bidi::LEFT_TO_RIGHT_MARK;
use crossterm::event::{MouseButton, MouseEventKind};
use ratatui::style::Color;
use std::time::{Duration, Instant};

const EVERY_VIEW: [&str; 9] = ["[ [", "2", "3", "4", "1 s", "S", "6", "1 / a enter", "? G"];

#[test]
fn random_keys_clicks_and_sizes_never_panic() {
    let keys: Vec<&str> = TABLE.iter().flat_map(|entry| entry.keys).copied().collect();
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut session = Session::new(if seed < 3 {
            Engine::varied()
        } else {
            Engine::with_channels([0, 1, 500][seed as usize - 3])
        });
        for _ in 0..300 {
            match random.u8(..10) {
                0 => session.resize(random.u16(..140), random.u16(..40)),
                1 => session.mouse(
                    MouseEventKind::Down(MouseButton::Left),
                    random.u16(..100),
                    random.u16(..30),
                ),
                2 => session.press("esc"),
                _ => session.input(key(keys[random.usize(..keys.len())])),
            };
        }
        session
            .press("esc esc 1")
            .resize(80, 24)
            .shows("[1 Channels]");
    }
}

#[test]
fn every_view_draws_at_every_small_size_with_every_banner() {
    let mut session = varied();
    session.engine.problems.push("cannot save ".repeat(20));
    session.engine.playback.output = crate::protocol::Output::ListenOnly;
    for keys in EVERY_VIEW {
        session.press(keys);
        for (width, height) in (10..26).flat_map(|height| [40, 61].map(|width| (width, height))) {
            session.resize(width, height).shows("q quit");
        }
    }
    session.resize(39, 9).shows("too small");
}

#[test]
fn ascii_mode_draws_nothing_but_ascii_and_the_titles() {
    let mut session = Session::with(
        Engine::varied(),
        &ScreenSettings::default(),
        ("LANG", "en_GB.ISO-8859-1"),
    );
    session.resize(140, 40);
    for keys in EVERY_VIEW {
        let text = session.press(keys).text();
        let foreign = text
            .chars()
            .find(|c| !c.is_ascii() && !c.is_alphabetic() && *c != LEFT_TO_RIGHT_MARK);
        assert_eq!(foreign, None, "in\n{text}");
    }
}

#[test]
fn an_ellipsis_after_a_wide_character_keeps_the_themes_colours() {
    let mut session = varied();
    session.engine.channels[1].title = Some("夜".repeat(40));
    let frame = session.exchange().frame();
    let ellipses = || frame.content.iter().filter(|cell| cell.symbol() == "…");
    assert!(ellipses().count() > 1);
    assert!(ellipses().all(|cell| cell.fg != Color::Reset && cell.bg != Color::Reset));
}

#[test]
fn right_to_left_text_is_fenced_on_both_sides_even_when_it_is_cut_short() {
    for (letter, locale) in [
        ("ש", "C.UTF-8"),
        ("ش", "C.ISO-8859-6"),
        ("\u{1e900}", "C.UTF-8"),
    ] {
        let mut session = Session::with(
            Engine::varied(),
            &ScreenSettings::default(),
            ("LANG", locale),
        );
        session.engine.channels[1].title = Some(letter.repeat(60));
        let text = session.exchange().text();
        let row = text.lines().find(|row| row.contains("Harbour FM")).unwrap();
        let pieces: Vec<_> = row.split(LEFT_TO_RIGHT_MARK).collect();
        let [" ", title, figures] = pieces[..] else {
            panic!("{pieces:?}")
        };
        assert!(
            title.contains(letter) && figures.trim_start().starts_with("2:27"),
            "{pieces:?}"
        );
    }
}

#[test]
fn colours_stay_within_what_the_terminal_has() {
    let sixteen: fn(Color) -> bool = |colour| !matches!(colour, Color::Rgb(..) | Color::Indexed(_));
    for (variable, allowed) in [
        (("TERM", "linux"), sixteen),
        (("TERM", "screen-256color"), |colour| {
            !matches!(colour, Color::Rgb(..))
        }),
        (("NO_COLOR", "1"), |colour| colour == Color::Reset),
    ] {
        let mut session = Session::with(Engine::varied(), &ScreenSettings::default(), variable);
        for keys in EVERY_VIEW {
            let frame = session.press(keys).frame();
            assert!(
                frame
                    .content
                    .iter()
                    .all(|cell| allowed(cell.fg) && allowed(cell.bg)),
                "{variable:?} after {keys}"
            );
        }
    }
}

#[test]
fn an_unchanged_frame_writes_nothing() {
    let (mut session, mut screen) = (Session::new(Engine::varied()), Screen::default());
    let mut update = || {
        screen
            .update(session.area, |buffer| session.app.draw(buffer))
            .unwrap()
            .len()
    };
    assert!(update() > 1000);
    assert_eq!(update(), 0);
}

/// Over a simulated half minute in which every level and bar of 20 channels moves in every snapshot.
fn bytes_per_second(low_bandwidth: bool) -> usize {
    let settings = ScreenSettings {
        low_bandwidth,
        ..ScreenSettings::default()
    };
    let mut session = Session::with(
        Engine::with_channels(20),
        &settings,
        ("COLORTERM", "truecolor"),
    );
    let (start, mut screen, mut total) = (Instant::now(), Screen::default(), 0);
    let mut pace = Pace::new(low_bandwidth, start);
    screen
        .update(session.area, |buffer| session.app.draw(buffer))
        .unwrap();
    for beat in 1..=120 {
        session.engine.beat = beat;
        session.engine.channels = (0..20).map(|index| channel(index, beat)).collect();
        session.exchange();
        let now = start + Duration::from_millis(250) * beat;
        if pace.wait(now).is_zero() {
            let bytes = screen
                .update(session.area, |buffer| session.app.draw(buffer))
                .unwrap()
                .len();
            pace.drew(bytes, session.area.area(), now);
            total += bytes;
        }
    }
    total / 30
}

#[test]
fn twenty_restless_channels_keep_to_the_budget_of_bytes() {
    let (usual, low) = (bytes_per_second(false), bytes_per_second(true));
    assert!((2000..10_000).contains(&usual), "{usual}");
    assert!((300..1200).contains(&low), "{low}");
}
