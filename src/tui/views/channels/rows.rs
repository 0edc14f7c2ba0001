//! The list of channels.

use crate::model::{Kind, VoteShare};
use crate::protocol::{Alert, ChannelRow, ChannelState, Snapshot};
use crate::tui::keys::Action;
use crate::tui::widgets::{Canvas, Column, Cursor, glyphs, table, take_left, take_right};
use crate::tui::words;
use ratatui::layout::Rect;

/// Where each step of the level meter lights, in dB: broadcast sound lies from -25 to -8.
const LEVEL_THRESHOLDS_DB: [f32; 5] = [-55.0, -36.0, -26.0, -19.0, -13.0];

pub fn draw(canvas: &mut Canvas, area: Rect, snapshot: &Snapshot, cursor: &mut Cursor) {
    let width = area.width;
    let columns = [
        Column::fixed("  Channel", (width / 6 + 2).clamp(13, 28)),
        Column::fixed("Level", 5),
        Column::wide("Now", 1),
        Column::number("For", 5).from(68),
        Column::number("Heard", 5).from(104),
        Column::fixed("Votes", (width / 7).min(40)),
        if !snapshot.fits.is_empty() {
            Column::fixed("Fit", (width / 7).clamp(7, 24))
        } else if width < 70 {
            Column::fixed("Like", 7)
        } else {
            Column::fixed("Like yours", (width / 7).clamp(12, 24))
        },
        Column::number("kbit/s", 6).from(124),
    ];
    table(canvas, area, columns, cursor, |canvas, index, cells| {
        let [name, level, now, time, heard, votes, likeness, rate] = cells;
        let theme = canvas.theme;
        let place = index.checked_sub(snapshot.first);
        let Some(row) = place.and_then(|place| snapshot.channels.get(place)) else {
            canvas.text(name, "  …", theme.faint);
            return;
        };
        match (row.playing, row.state) {
            (true, _) => canvas.text(
                name,
                format!("{} {}", glyphs::PLAYING, row.name),
                theme.accent.bold(),
            ),
            (_, ChannelState::Paused | ChannelState::Resting) => {
                canvas.text(name, format!("  {}", row.name), theme.faint)
            }
            _ => canvas.text(name, format!("  {}", row.name), theme.text),
        };
        if let Some(&Some(fit)) = place.and_then(|place| snapshot.fits.get(place)) {
            let mut bar = likeness;
            canvas.right(take_right(&mut bar, 5), words::percent(fit), theme.text);
            canvas.bar(bar, fit, theme.accent);
        }
        let last = if snapshot.fits.is_empty() {
            likeness
        } else {
            votes
        };
        if row.state != ChannelState::Live {
            return draw_state(canvas, now.union(last), row);
        }
        draw_level(canvas, level, row.level_db);
        draw_now(canvas, now, row);
        if row.kind.is_some() {
            canvas.right(time, words::short_clock(row.seconds), theme.faint);
        }
        if row.plays > 1 {
            canvas.right(heard, format!("{}×", row.plays), theme.faint);
        }
        if !row.input {
            canvas.right(rate, (row.bits_per_second / 1000).to_string(), theme.faint);
        }
        match &row.relay_of {
            Some(origin) => {
                canvas.text(
                    votes.union(last),
                    row.delay_in_words()
                        .unwrap_or_else(|| format!("relay of {origin}")),
                    theme.faint,
                );
            }
            None => {
                draw_votes(canvas, votes, &row.votes);
                if snapshot.fits.is_empty() {
                    draw_likeness(canvas, likeness, row, snapshot);
                }
            }
        }
    });
}

fn draw_state(canvas: &mut Canvas, area: Rect, row: &ChannelRow) {
    let theme = canvas.theme;
    match (row.state, &row.error) {
        (ChannelState::Offline, Some(error)) => {
            canvas.text(area, format!("! offline: {error}"), theme.warning)
        }
        (ChannelState::Offline, None) => canvas.text(area, "! offline", theme.warning),
        (ChannelState::Paused, _) => canvas.text(area, "  paused", theme.faint),
        (ChannelState::Resting, Some(why)) => {
            canvas.text(area, format!("  resting: {why}"), theme.faint)
        }
        _ => canvas.text(area, "  connecting…", theme.faint),
    };
}

fn draw_level(canvas: &mut Canvas, area: Rect, level_db: Option<f32>) {
    let lit = LEVEL_THRESHOLDS_DB
        .iter()
        .filter(|&&threshold| level_db >= Some(threshold))
        .count();
    canvas.text(area, glyphs::LEVEL_STEPS[..lit].concat(), canvas.theme.good);
}

fn draw_now(canvas: &mut Canvas, area: Rect, row: &ChannelRow) {
    let theme = canvas.theme;
    let announced = row
        .announced
        .as_deref()
        .filter(|announced| !announced.is_empty());
    let fault = row.alerts.iter().find_map(|alert| match alert {
        Alert::DeadAir => Some("! dead air"),
        Alert::Loop => Some("! stuck in a loop"),
        Alert::OneSide => Some("! one side is dead"),
        Alert::Phase => Some("! in antiphase"),
        Alert::Clipping => Some("! clipping"),
        Alert::LowLevel => Some("! low level"),
        Alert::Mismatch => Some("! not its programme"),
        Alert::Offline | Alert::Network | Alert::Watch => None,
    });
    if let Some(fault) = fault {
        canvas.text(area, fault, theme.error);
    } else if let Some(kind) = row.kind {
        // Until the song has a title, the station's words are quoted: they may be a slogan.
        let quoted = announced
            .filter(|_| kind == Kind::Music)
            .map(|words| format!("\"{words}\""));
        let title = row.title.as_deref().or(quoted.as_deref());
        canvas.item(
            area,
            kind,
            row.cluster,
            row.rating,
            &words::title(kind, row.song, title),
        );
    } else {
        canvas.text(
            area,
            format!("  {}", announced.unwrap_or("listening…")),
            theme.faint,
        );
    }
}

fn draw_votes(canvas: &mut Canvas, mut area: Rect, votes: &[VoteShare]) {
    let (width, mut so_far, mut drawn) = (f32::from(area.width), 0.0, 0);
    let close = votes
        .iter()
        .filter(|vote| vote.song.is_some() || vote.cluster.is_some());
    for (rank, vote) in close.enumerate() {
        so_far += vote.share;
        let length = ((so_far * width).round() as u16).saturating_sub(drawn);
        drawn += length;
        let step = glyphs::VOTE_STEPS[if rank < 2 { rank } else { 2 + rank % 2 }];
        canvas.fill(
            take_left(&mut area, length),
            step,
            canvas.theme.cluster(vote.cluster),
        );
    }
    if !votes.is_empty() {
        canvas.fill(area, glyphs::NOTHING_CLOSE, canvas.theme.faint);
    }
}

fn draw_likeness(canvas: &mut Canvas, mut area: Rect, row: &ChannelRow, snapshot: &Snapshot) {
    let theme = canvas.theme;
    if let Some(current) = snapshot.current.as_ref().filter(|_| !row.playing) {
        if current.channel == row.name {
            canvas.text(area, "yours", theme.faint);
            return;
        }
        if current.song.is_some() && current.song == row.song {
            canvas.text(
                area,
                if area.width < 9 { "same" } else { "same song" },
                theme.faint,
            );
            return;
        }
    }
    if row.playing {
        canvas.text(area, "playing", theme.accent);
    } else if let Some(likeness) = row.likeness {
        let is_target = snapshot.jump_target == Some(row.id);
        let style = if is_target {
            theme.accent.bold()
        } else {
            theme.faint
        };
        let marker = take_right(&mut area, 3);
        canvas.right(take_right(&mut area, 4), words::percent(likeness), style);
        canvas.bar(
            area,
            likeness,
            if is_target { theme.accent } else { theme.faint },
        );
        if is_target {
            let key = Some(canvas.key(Action::Jump)).filter(|key| key.chars().count() == 1);
            canvas.text(
                marker,
                format!(" {}{}", glyphs::JUMP_TARGET, key.unwrap_or_default()),
                style,
            );
        }
    }
}
