//! The Reports view.

use super::world::{self, NAMES};
use super::{Session, varied};
use crate::model::SongId;
use crate::protocol::request::{self, Stored};
use crate::protocol::{Reply, Target};
use crate::reports::{ChartRow, OverlapRow, Seconds, UptimeRow};

/// What the made-up engine answers to the view's requests.
pub fn answer(request: &Stored) -> Option<Reply> {
    Some(match request {
        Stored::Chart(chart) => {
            let row = |(rank, previous_rank): (usize, _)| ChartRow {
                rank,
                previous_rank,
                plays: (40 - 30 * chart.scope.channels.len() - rank) as u32,
                artist: Some(format!("Artist {rank}")),
                title: Some(format!("Artist {rank} - Hit")),
                song: SongId(rank as u32),
            };
            Reply::Chart(
                (1..)
                    .zip([Some(4), None, Some(3), Some(1)])
                    .map(row)
                    .collect(),
            )
        }
        Stored::Uptime(_) => {
            let row = |name: &&str| UptimeRow {
                channel: (*name).into(),
                uptime: 0.99999,
                gaps: 1,
                longest_gap: 1.0,
                seconds: Seconds {
                    music: 7000.0,
                    talk: 2000.0,
                    spot: 1000.0,
                    ..Seconds::default()
                },
            };
            Reply::Uptime(NAMES[..2].iter().map(row).collect())
        }
        Stored::Overlap(overlap) => Reply::Overlap(vec![OverlapRow {
            channel: overlap.channel.clone(),
            other: NAMES[2].into(),
            shared_songs: 57,
            share: 0.25,
            other_share: 0.6,
        }]),
        Stored::Plays(plays) => {
            let mut rows = Vec::from_iter((0..420).map(world::play));
            rows.retain(|row| Some(row.start) >= plays.0.since && Some(row.start) < plays.0.until);
            Reply::Plays(rows)
        }
        _ => return None,
    })
}

fn reports() -> Session {
    let mut session = varied();
    session.press("7");
    session
}

#[test]
fn the_chart_shows_its_movers_and_plays_a_song() {
    let mut session = reports();
    session
        .shows("[7 Reports]")
        .shows("+3 Artist 1 - Hit")
        .shows("new Artist 2")
        .shows("-3 Artist 4");
    session
        .press("j enter")
        .sent(&[request::PlayTarget(Target::Song(SongId(2))).into()]);
}

#[test]
fn a_picked_channel_narrows_every_report_until_it_is_dropped() {
    let mut session = reports();
    session
        .shows(" 39 ")
        .press("c")
        .shows("99.9%")
        .press("j enter");
    session
        .shows("[Day]")
        .shows(&format!("{}, ", NAMES[1]))
        .shows("█")
        .shows("░")
        .shows("▒");
    session.press("o").shows("57").shows("25%").shows("60%");
    session.press("o").shows("[Songs]").lacks(" 39 ");
    session.press("esc").shows("All channels").shows(" 39 ");
}

#[test]
fn a_day_with_no_history_says_so() {
    let mut session = reports();
    session
        .press("o o o o [ [")
        .shows("The history has nothing");
    session.press("] ] ]").lacks("The history has nothing");
}
