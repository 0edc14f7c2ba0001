//! The Channels view.

use super::world::channel;
use super::{Engine, Session, key, play, varied};
use crate::model::{SongId, Ticks};
use crate::protocol::{Request, Seek, Target, request};
use crossterm::event::Event;

#[test]
fn arrows_and_vi_keys_do_the_same() {
    let (mut arrows, mut vi) = (varied(), varied());
    let expected = [
        play("Harbour FM"),
        request::Seek(Seek::By(-10.0)).into(),
        request::Seek(Seek::By(10.0)).into(),
    ];
    arrows
        .press("end home down down up enter left right")
        .sent(&expected);
    vi.press("G g j j k enter h l").sent(&expected);
}

#[test]
fn a_key_shows_before_the_engine_has_answered() {
    let mut session = Session::new(Engine::with_channels(500));
    for _ in 0..12 {
        session.app.input(key("j"));
    }
    session.shows("▌  Station 12");
}

#[test]
fn the_selection_stays_on_its_channel_when_rows_change_places() {
    let mut session = varied();
    session.press("j").engine.channels.reverse();
    session
        .exchange()
        .press("enter")
        .sent(&[play("Harbour FM")]);
}

#[test]
fn the_selection_goes_along_with_a_jump() {
    varied().press("G J").shows("▌▶ Harbour FM");
}

#[test]
fn only_the_rows_near_the_screen_are_asked_for() {
    let mut session = Session::new(Engine::with_channels(500));
    session.press("G").shows("▌  Station 499");
    assert!(session.engine.view.count < 30, "{:?}", session.engine.view);
    session.engine.songs = 100_000;
    session
        .press("3 G enter")
        .sent(&[request::PlayTarget(Target::Song(SongId(99_999))).into()]);
    let too_many = |query: &Request| matches!(query.get(), Some(request::Songs(filter)) if filter.limit.is_none_or(|limit| limit > 200));
    assert!(!session.engine.queries.iter().any(too_many));
}

#[test]
fn a_filter_narrows_as_it_is_typed_and_escape_drops_it() {
    let mut session = varied();
    session
        .press("F")
        .write("harb")
        .shows("2 of 8 channels")
        .lacks("Talk 24");
    session.write("q").shows("Nothing matches");
    session
        .press("backspace enter")
        .shows("2 of 8 channels")
        .press("esc")
        .shows("Talk 24");
    assert_eq!(session.app.exit, None);
}

#[test]
fn a_picked_segment_is_what_gets_played_saved_and_summarised() {
    let segment = Target::Segment {
        channel: "Night Drive".into(),
        at: Ticks::of_seconds(1270.0),
    };
    let mut session = varied();
    session.press("[ [ enter w s").sent(&[
        request::PlayTarget(segment.clone()).into(),
        request::Save(segment.clone()).into(),
        request::Summarize(segment).into(),
    ]);
    session.press("esc S").sent(&[request::Digest {
        channel: "Night Drive".into(),
        minutes: 6,
    }
    .into()]);
    session.press("esc esc w s").sent(&[
        request::Save(Target::Current).into(),
        request::Summarize(Target::Channel("Night Drive".into())).into(),
    ]);
}

#[test]
fn stations_are_renamed_paused_and_removed_only_after_a_yes() {
    let channel = || "Night Drive".to_owned();
    let mut session = varied();
    session
        .press("r ctrl-w")
        .write("Shift")
        .press("enter p P")
        .sent(&[
            request::RenameChannel {
                channel: channel(),
                to: "Night Shift".into(),
            }
            .into(),
            request::SetPaused {
                channel: channel(),
                paused: true,
            }
            .into(),
            request::PauseOthers.into(),
        ]);
    session
        .press("d")
        .shows("Remove Night Drive?")
        .press("enter")
        .sent(&[]);
    session
        .press("d y")
        .sent(&[request::RemoveChannel(channel()).into()]);
}

#[test]
fn a_refused_address_is_explained_in_full_and_kept_for_mending() {
    let mut session = varied();
    session.engine.refusal = Some(format!(
        "that is a web page{}; look for its Listen link",
        ", not audio".repeat(9)
    ));
    session
        .input(Event::Paste("http://me:secret@host/q\n".into()))
        .lacks("secret");
    session
        .press("enter")
        .shows("that is a web page")
        .shows("Listen link");
    session.sent(&[request::AddStation {
        url: "http://me:secret@host/q".into(),
        name: None,
    }
    .into()]);
    session.press("a").shows("http://me:******@host/q");
    session
        .input(Event::Paste("http://other/b".into()))
        .shows("http://other/b")
        .lacks("host/q");
}

#[test]
fn what_a_station_says_is_quoted_until_the_song_has_a_title() {
    let mut session = varied();
    session.engine.channels[1].announced = Some("Hits all day".into());
    session.exchange().lacks("Hits all day").engine.channels[1].title = None;
    session.exchange().shows("♪ \"Hits all day\"");
}

#[test]
fn a_low_panel_keeps_the_largest_bars() {
    let mut session = varied();
    session
        .resize(60, 16)
        .lacks("nothing close")
        .engine
        .channels[0]
        .votes[3]
        .share = 0.9;
    session.exchange().shows("nothing close");
}

#[test]
fn a_station_name_cannot_send_codes_to_the_terminal() {
    let mut session = varied();
    session.engine.channels[1] = crate::protocol::ChannelRow {
        name: "\x1b[2J\u{202e}\r\nX".into(),
        ..channel(1, 0)
    };
    session
        .exchange()
        .press("j")
        .shows("[2JX")
        .lacks("\x1b")
        .lacks("\r")
        .lacks("\u{202e}");
}

#[test]
fn the_arrows_choose_among_the_matches_while_a_filter_is_typed() {
    let mut session = varied();
    session
        .press("F")
        .write("harb")
        .press("down enter enter")
        .sent(&[play("Harbour AAC")]);
}

#[test]
fn the_order_of_the_channels_is_named_for_as_long_as_it_holds() {
    let mut session = varied();
    session
        .press("o o j")
        .shows("8 channels, most like your song first");
    session.press("o").shows("best fit to your taste first");
    session.press("o o").lacks("8 channels");
}

#[test]
fn a_station_that_was_just_added_is_selected_and_a_refused_one_moves_nothing() {
    let mut session = Session::new(Engine::with_channels(30));
    session
        .press("a x enter")
        .engine
        .channels
        .push(channel(30, 0));
    session.exchange().shows("▌  Station 30");
    session.engine.refusal = Some("no audio".into());
    session
        .press("g a x enter")
        .engine
        .channels
        .push(channel(31, 0));
    session.exchange().shows("▌  Night Drive");
}

#[test]
fn frames_give_way_to_the_channels_when_not_all_of_them_fit() {
    varied().shows("╭");
    Session::new(Engine::with_channels(20))
        .lacks("╭")
        .shows("Station 12");
}
