//! What keys and clicks do.

use super::engine::{NOW, channel};
use super::{Engine, Session, key};
use crate::config::ScreenSettings;
use crate::model::{Rating, SongId, SongOrder, Ticks};
use crate::protocol::{ActiveAlert, Alert, Ask, Command, Output, Query, Seek, Target};
use crate::tui::Exit;
use crossterm::event::{Event, MouseEventKind};

fn varied() -> Session {
    Session::new(Engine::varied())
}

fn play(channel: &str) -> Command {
    Command::Play(channel.into())
}

#[test]
fn arrows_and_vi_keys_do_the_same() {
    let (mut arrows, mut vi) = (varied(), varied());
    let expected = [
        play("Harbour FM"),
        Command::Seek(Seek::By(-10.0)),
        Command::Seek(Seek::By(10.0)),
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
        .sent(&[Command::PlayTarget(Target::Song(SongId(99_999)))]);
    let too_many = |query: &Query| matches!(query, Query::Songs(filter) if filter.limit.is_none_or(|limit| limit > 200));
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
fn typing_keeps_one_search_in_flight_and_ends_on_the_last_text() {
    let mut session = varied();
    session.press("3 /");
    let mut asks = Vec::new();
    for name in ["m", "i", "r", "a"] {
        session.app.input(key(name));
        asks.extend(session.app.take_asks());
    }
    let [ask @ Ask::Request(..)] = &asks[..] else {
        panic!("{asks:?}")
    };
    let reply = session.engine.answer(ask.clone()).unwrap();
    session.app.receive(reply);
    session.exchange().shows("69 songs matching \"mira\"");
}

#[test]
fn a_picked_segment_is_what_gets_played_saved_and_summarised() {
    let segment = Target::Segment {
        channel: "Night Drive".into(),
        at: Ticks::of_seconds(1270.0),
    };
    let mut session = varied();
    session.press("[ [ enter w s").sent(&[
        Command::PlayTarget(segment.clone()),
        Command::Save(segment.clone()),
        Command::Summarize(segment),
    ]);
    session.press("esc S").sent(&[Command::Digest {
        channel: "Night Drive".into(),
        minutes: 6,
    }]);
    session.press("esc esc w s").sent(&[
        Command::Save(Target::Current),
        Command::Summarize(Target::Channel("Night Drive".into())),
    ]);
}

#[test]
fn liking_a_liked_song_takes_the_like_back() {
    let mut session = varied();
    session.press("+ -").sent(&[
        Command::Rate(Target::Current, None),
        Command::Rate(Target::Current, Some(Rating::Disliked)),
    ]);
    session.press("3 + j +").sent(&[
        Command::Rate(Target::Song(SongId(0)), None),
        Command::Rate(Target::Song(SongId(1)), Some(Rating::Liked)),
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
            Command::RenameChannel {
                channel: channel(),
                to: "Night Shift".into(),
            },
            Command::SetPaused {
                channel: channel(),
                paused: true,
            },
            Command::PauseOthers,
        ]);
    session
        .press("d")
        .shows("Remove Night Drive?")
        .press("enter")
        .sent(&[]);
    session
        .press("d y")
        .sent(&[Command::RemoveChannel(channel())]);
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
    session.sent(&[Command::AddStation {
        url: "http://me:secret@host/q".into(),
        name: None,
    }]);
    session.press("a").shows("http://me:******@host/q");
    session
        .input(Event::Paste("http://other/b".into()))
        .shows("http://other/b")
        .lacks("host/q");
}

#[test]
fn the_directory_says_when_it_finds_nothing_or_fails() {
    let mut session = varied();
    session
        .press("/")
        .write("porto #jazz")
        .press("enter j enter")
        .shows("added");
    assert!(session.engine.queries.contains(&Query::Directory {
        words: "porto".into(),
        tag: Some("jazz".into())
    }));
    assert!(
        matches!(&session.engine.commands[..], [Command::AddFound(found)] if found.name.contains("Porto"))
    );
    session.engine.directory = Ok(Vec::new());
    session.press("/ x enter").shows("No station matches \"x\"");
    session.engine.directory = Err("the directory answered 503".into());
    session
        .press("/ x enter")
        .shows("503")
        .shows("to search again");
}

#[test]
fn songs_can_be_sorted_by_taste_and_narrowed_to_a_cluster() {
    let mut session = varied();
    session
        .press("2 j c o o")
        .shows("103 songs in cluster #2, closest to your taste first");
    assert!(
        session
            .engine
            .queries
            .iter()
            .any(|query| matches!(query, Query::Songs(filter) if filter.order == SongOrder::Taste))
    );
    session.press("esc").shows("412 songs, closest");
}

#[test]
fn the_history_keeps_its_selection_as_new_plays_arrive() {
    let mut session = varied();
    session.press("4 j j enter").engine.songs += 3;
    session
        .wait(4000)
        .exchange()
        .shows("415 plays")
        .press("enter");
    assert_eq!(session.engine.commands[0], session.engine.commands[1]);
}

#[test]
fn a_summary_is_played_from_the_chosen_part_and_shows_the_part_being_heard() {
    let mut session = varied();
    session.press("s").engine.commands.clear();
    session.press("H w enter j enter").sent(&[
        Command::PlaySummary(1..2),
        Command::SaveSummary,
        Command::PlaySummary(0..3),
        Command::PlaySummary(1..3),
    ]);
    let playback = &mut session.engine.playback;
    (playback.clip, playback.clip_seconds) = (Some("Summary".into()), 13.0);
    session.exchange().shows("▶ 3");
}

#[test]
fn among_the_hooks_of_several_songs_the_selected_one_plays_alone() {
    let mut session = varied();
    session.press("S j j").engine.commands.clear();
    session.press("H").sent(&[Command::PlaySummary(2..3)]);
}

#[test]
fn a_summary_that_ends_in_the_background_does_not_take_the_screen() {
    let mut session = varied();
    session.app.input(key("s"));
    session
        .shows("Summarising")
        .press("esc")
        .shows("[1 Channels]")
        .shows("The summary is ready; 5 shows it");
}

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
        .shows("W goes there")
        .shows("dead air for 20 s");
    session.press("W").sent(&[Command::GoToWatched]);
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
    session.exchange().shows("-0:12").engine.playback.follow = true;
    session.exchange().shows("live  follow");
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
        .sent(&[Command::Jump]);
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
