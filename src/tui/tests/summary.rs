//! The Summary view.

use super::{key, varied};
use crate::protocol::request;

#[test]
fn a_summary_is_played_from_the_chosen_part_and_shows_the_part_being_heard() {
    let mut session = varied();
    session.press("s").engine.commands.clear();
    session.press("H w enter j enter").sent(&[
        request::PlaySummary(1..2).into(),
        request::SaveSummary.into(),
        request::PlaySummary(0..3).into(),
        request::PlaySummary(1..3).into(),
    ]);
    let playback = &mut session.engine.playback;
    (playback.clip, playback.clip_seconds) = (Some("Summary".into()), 13.0);
    session.exchange().shows("▶ 3");
}

#[test]
fn among_the_hooks_of_several_songs_the_selected_one_plays_alone() {
    let mut session = varied();
    session.press("S j j").engine.commands.clear();
    session
        .press("H")
        .sent(&[request::PlaySummary(2..3).into()]);
}

#[test]
fn a_summary_that_ends_in_the_background_does_not_take_the_screen() {
    let mut session = varied();
    session.app.input(key("s"));
    session
        .shows("Summarising")
        .press("esc")
        .shows("[1 Channels]")
        .shows("The summary is ready: press 5");
}
