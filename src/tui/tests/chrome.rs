//! What all views share: the header, the banners, the player's line, the keys and the mouse.

use super::{Engine, NOW, Session, play, varied};
use crate::config::ScreenSettings;
use crate::protocol::{ActiveAlert, Alert, Output, request};
use crate::tui::Exit;
use crate::tui::app::BeforeFrame;
use crossterm::event::MouseEventKind;

#[test]
fn a_watched_song_is_one_key_away() {
    let mut session = varied();
    let watch = ActiveAlert {
        alert: Alert::Watch,
        channel: Some("Harbour FM".into()),
        since: NOW,
        message: "Paper Moons is on".into(),
    };
    session.engine.alerts.push(watch);
    session
        .exchange()
        .shows("Harbour FM: Paper Moons is on")
        .shows("go there: press W")
        .shows("dead air for 20 s");
    session.press("W").sent(&[request::GoToWatched.into()]);
}

#[test]
fn the_word_of_no_sound_goes_when_the_sound_is_back() {
    let mut session = varied();
    for _ in 0..2 {
        session.engine.playback.output = Output::Unavailable("it was unplugged".into());
        session.exchange().shows("No sound: it was unplugged");
        session.engine.playback.output = Output::Device;
        session.exchange().lacks("No sound");
    }
}

#[test]
fn a_budget_shows_what_is_spent_and_who_rests() {
    let mut session = varied();
    session.engine.data = Some(crate::protocol::DataUse {
        spent: 640_000_000,
        limit: 2_000_000_000,
    });
    let row = &mut session.engine.channels[1];
    row.state = crate::protocol::ChannelState::Resting;
    row.error = Some("to keep to the data budget".into());
    session
        .exchange()
        .shows("640 MB of 2.0 GB")
        .shows("resting: to keep to");
}

#[test]
fn a_missing_sound_device_is_said_once() {
    let mut session = varied();
    session.engine.playback.output =
        Output::Unavailable("there is no output device; use `tunewatch listen | mpv -`".into());
    session
        .exchange()
        .wait(60_000)
        .exchange()
        .shows("there is no output device");
    session.shows("use `ssh box tunewatch listen");
    session
        .press("j enter")
        .lacks("there is no output device")
        .shows("no sound");
}

#[test]
fn the_delay_of_follow_mode_still_counts_as_live() {
    let mut session = varied();
    session
        .engine
        .playback
        .playhead
        .as_mut()
        .unwrap()
        .seconds_behind = 12.0;
    session
        .exchange()
        .shows("0:12 behind")
        .shows("L live")
        .engine
        .playback
        .follow = true;
    session.exchange().shows("live  follow").lacks("L live");
}

#[test]
fn a_headless_engine_shows_the_listen_command_until_someone_listens() {
    let mut session = varied();
    session.engine.playback.output = Output::ListenOnly;
    session.exchange().shows("ssh box tunewatch listen | mpv -");
    session.engine.playback.listeners = 1;
    session.exchange().lacks("mpv");
}

#[test]
fn an_engine_that_cannot_save_or_has_gone_quiet_is_reported() {
    let mut session = varied();
    session
        .engine
        .problems
        .push("cannot save: the disk is full".into());
    session.exchange().shows("the disk is full");
    session
        .wait(6000)
        .shows("does not answer")
        .exchange()
        .lacks("does not answer");
}

#[test]
fn every_empty_view_says_what_to_do() {
    let mut session = Session::new(Engine::with_channels(0));
    session
        .resize(160, 40)
        .shows("try the demo")
        .shows("by its URL");
    for (view, advice) in [
        ("2", "tunewatch learn"),
        ("3", "tunewatch learn"),
        ("4", "Press 1"),
        ("5", "Press s"),
        ("6", "Like a"),
    ] {
        session.press(view).shows(advice);
    }
    assert_eq!(session.press("1 enter").app.exit, Some(Exit::Demo));
}

#[test]
fn the_mouse_selects_plays_scrolls_and_switches_views() {
    let mut session = varied();
    session
        .click("Talk 24")
        .shows("▌  Talk 24")
        .sent(&[])
        .click("Talk 24")
        .sent(&[play("Talk 24")]);
    session
        .mouse(MouseEventKind::ScrollDown, 0, 0)
        .shows("▌  Campus");
    session
        .click("░")
        .shows("… talk ─")
        .click("3 Songs")
        .shows("[3 Songs]")
        .click("q quit");
    assert_eq!(session.app.exit, Some(Exit::Quit));
}

#[test]
fn a_rebound_key_works_and_shows_in_the_hints_and_the_help() {
    let mut settings = ScreenSettings::default();
    settings.keys.insert("jump".into(), vec!["ctrl-g".into()]);
    let mut session = Session::with(Engine::varied(), &settings, ("", ""));
    session
        .shows("ctrl-g jump")
        .press("J")
        .sent(&[])
        .press("ctrl-g")
        .sent(&[request::Jump.into()]);
    session.press("?").shows("ctrl-g        jump to");
}

#[test]
fn quit_closes_the_help_first_and_ctrl_c_quits_from_anywhere() {
    assert_eq!(varied().press("? q").lacks("Keys in").app.exit, None);
    assert_eq!(varied().press("a ctrl-c").app.exit, Some(Exit::Quit));
    assert_eq!(varied().press("D").app.exit, Some(Exit::LeaveRunning));
}

#[test]
fn the_theme_key_goes_through_five_different_themes() {
    let mut session = varied();
    let mut frames = Vec::new();
    for _ in 0..5 {
        let frame = session.press("t k").frame();
        assert!(!frames.contains(&frame));
        frames.push(frame);
    }
    assert_eq!(session.app.look.theme().name, "dark");
}

#[test]
fn the_header_names_the_views_and_keeps_the_rate_and_the_total() {
    let mut session = Session::new(Engine::with_channels(4));
    for width in 60..125 {
        let text = session.resize(width, 16).text();
        let header = text.lines().next().unwrap();
        let views = if width < 80 {
            "tab next view"
        } else {
            "6 Alerts"
        };
        assert!(
            header.contains(views) && header.contains("512 kbit/s, 800 MB"),
            "{header}"
        );
    }
}

#[test]
fn a_long_notice_leaves_the_players_line_in_sight() {
    let mut session = varied();
    session.engine.refusal = Some("cannot save ".repeat(12));
    session.press("w").shows("cannot save").shows("vol 80%");
}

#[test]
fn ctrl_z_suspends_even_while_typing_and_the_line_is_kept() {
    let mut session = varied();
    session.press("a x y ctrl-z").shows("Station URL: xy");
    assert_eq!(session.app.before_frame, Some(BeforeFrame::Suspend));
}
