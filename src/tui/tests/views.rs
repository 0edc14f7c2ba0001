//! Snapshots. After a wanted change, `INSTA_UPDATE=always cargo test --lib tui` renews them.

use super::{Engine, Session};
use crate::config::ScreenSettings;

/// The screen after `keys`, at the smallest supported size and at a roomy one.
fn at_two_sizes(mut session: Session, keys: &str) -> String {
    session.press(keys);
    [(60, 16), (120, 32)]
        .map(|(width, height)| session.resize(width, height).text())
        .join("\n")
}

macro_rules! snapshots {
    ($($name:ident: $engine:expr, $keys:literal;)*) => {$(
        #[test]
        fn $name() {
            let frames = at_two_sizes(Session::new($engine), $keys);
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(frames);
            });
        }
    )*};
}

snapshots! {
    channels: Engine::varied(), "j";
    channels_with_a_picked_segment: Engine::varied(), "[ [";
    channels_with_a_note_on_the_sound_card: Engine::varied(), "G";
    channels_with_one_offline: Engine::varied(), "G k k";
    five_hundred_channels: Engine::with_channels(500), "G";
    no_stations: Engine::with_channels(0), "";
    clusters: Engine::varied(), "2 j ]";
    songs: Engine::varied(), "3 j j";
    history: Engine::varied(), "4 j";
    summary: Engine::varied(), "s";
    what_did_i_miss: Engine::varied(), "S";
    alerts: Engine::varied(), "6";
    directory: Engine::varied(), "/ j a z z enter";
    help: Engine::varied(), "?";
}

#[test]
fn ascii_without_colour() {
    let settings = ScreenSettings {
        ascii: true,
        ..ScreenSettings::default()
    };
    let mut session = Session::with(Engine::varied(), &settings, ("NO_COLOR", "1"));
    let frames = ["[ [", "2", "1 s"]
        .map(|keys| session.press(keys).text())
        .join("\n");
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(frames);
    });
}
