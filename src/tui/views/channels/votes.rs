//! What the selected channel sounds like: the named bars, and beside each its votes over time,
//! as in the timbre paper's Figures 3 to 9.

use crate::model::{Kind, VoteShare};
use crate::protocol::{CastVote, ChannelDetail, ChannelRow, ChannelState};
use crate::tui::keys::Action;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Column, columns, take_bottom, take_left, take_right};
use crate::tui::words;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;

pub const FEW_BARS: u16 = 5;
pub const MOST_BARS: u16 = 8;
/// A column of the plot is one second.
const VOTES_PER_COLUMN: usize = 2;
/// The engine keeps votes for this long.
const MOST_SECONDS: usize = 120;

pub fn draw(canvas: &mut Canvas, mut area: Rect, detail: &ChannelDetail) {
    let channel = &detail.row;
    if let Some(note) = &detail.note {
        let height = words::wrap(note, area.width.saturating_sub(2)).len() as u16;
        let place = take_bottom(&mut area, height).inner(Margin::new(1, 0));
        canvas.paragraph(place, note, canvas.theme.warning);
    }
    if area.height <= canvas.frame_height() {
        return;
    }
    if channel.state != ChannelState::Live || channel.votes.is_empty() {
        let inside = canvas.panel(area, &channel.name, &detail.source);
        return draw_why_none(canvas, inside, channel);
    }
    let half = area.width * 11 / 20;
    let title = format!("{} sounds like", channel.name);
    let bars = canvas.panel(
        take_left(&mut area, half),
        &title,
        &words::cluster(channel.cluster),
    );
    let seconds =
        usize::from(area.width.saturating_sub(2 * canvas.frame_height())).min(MOST_SECONDS);
    let plot = canvas.panel(area, "Votes over time", &format!("last {seconds} s"));
    let shown = largest(&channel.votes, bars.height.into());
    for (vote, line) in shown.iter().zip(bars.rows()) {
        draw_bar(canvas, line, vote);
    }
    draw_plot(canvas, plot, detail, &shown);
}

/// The `count` largest bars, in their order. "Nothing close" comes last and may be the largest.
fn largest(votes: &[VoteShare], count: usize) -> Vec<&VoteShare> {
    let mut shown: Vec<_> = votes.iter().enumerate().collect();
    shown.sort_by(|(_, a), (_, b)| b.share.total_cmp(&a.share));
    shown.truncate(count);
    shown.sort_by_key(|&(place, _)| place);
    shown.into_iter().map(|(_, vote)| vote).collect()
}

fn draw_why_none(canvas: &mut Canvas, area: Rect, channel: &ChannelRow) {
    let theme = canvas.theme;
    let pause = canvas.key(Action::PauseStation);
    let (heading, advice) = match (channel.state, channel.kind) {
        (ChannelState::Offline, _) => {
            let advice = format!(
                "It is tried again by itself. {pause} pauses it, {} removes it.",
                canvas.key(Action::Remove)
            );
            return canvas.state(
                area,
                channel.error.as_deref().unwrap_or("Offline"),
                theme.warning,
                &advice,
            );
        }
        (ChannelState::Paused, _) => (
            "Paused",
            format!("It costs no bandwidth. Press {pause} to resume it."),
        ),
        (ChannelState::Resting, _) => (
            "Resting",
            format!(
                "It returns by itself, or when you press {} to play it.",
                canvas.key(Action::Play)
            ),
        ),
        (ChannelState::Connecting, _) => (
            "Connecting…",
            format!("Wait a moment, or press {pause} to pause it."),
        ),
        (_, None | Some(Kind::Music)) => (
            "Listening…",
            "Bars come within seconds, once there are other songs.".into(),
        ),
        (_, Some(_)) => (
            "No music just now",
            format!(
                "Only music gets votes. {} jumps to some.",
                canvas.key(Action::Jump)
            ),
        ),
    };
    canvas.state(area, heading, theme.text, &advice);
}

fn draw_bar(canvas: &mut Canvas, area: Rect, vote: &VoteShare) {
    let theme = canvas.theme;
    let layout = [
        Column::wide("", 2),
        Column::number("", 3).from(36),
        Column::wide("", 1),
        Column::number("", 4),
    ];
    let [name, cluster, bar, share] = columns(area, layout);
    let (label, style) = match (vote.song, vote.cluster) {
        (None, None) => ("nothing close".to_owned(), theme.faint),
        (None, Some(_)) => (
            format!(
                "others in {}",
                vote.title
                    .clone()
                    .unwrap_or_else(|| words::cluster(vote.cluster))
            ),
            theme.faint,
        ),
        (Some(_), _) => (
            words::title(Kind::Music, vote.song, vote.title.as_deref()),
            theme.text,
        ),
    };
    let colour = colour_of(theme, vote);
    canvas.text(name, words::title_within(&label, name.width), style);
    canvas.right(cluster, words::cluster(vote.cluster), colour);
    canvas.bar(bar, vote.share, colour);
    canvas.right(share, words::percent(vote.share), theme.text);
}

fn colour_of(theme: &Theme, vote: &VoteShare) -> Style {
    match (vote.song, vote.cluster) {
        (None, None) => theme.faint,
        (_, cluster) => theme.cluster(cluster),
    }
}

fn draw_plot(canvas: &mut Canvas, mut area: Rect, detail: &ChannelDetail, shown: &[&VoteShare]) {
    let bars = &detail.row.votes;
    for votes in detail
        .recent_votes
        .rchunks(VOTES_PER_COLUMN)
        .take(area.width.into())
    {
        let column = take_right(&mut area, 1);
        for (&bar, cell) in shown.iter().zip(column.rows()) {
            let symbol = match votes
                .iter()
                .filter(|&&vote| bar_of(vote, bars) == Some(bar))
                .count()
            {
                0 => continue,
                won if won == votes.len() => "■",
                _ => "·",
            };
            canvas.fill(cell, symbol, colour_of(canvas.theme, bar));
        }
    }
}

/// The bar that a vote went to: its song's, or else the one that gathers the rest of its cluster.
fn bar_of(vote: Option<CastVote>, bars: &[VoteShare]) -> Option<&VoteShare> {
    let gathering = |cluster| {
        bars.iter()
            .find(|bar| bar.song.is_none() && bar.cluster == cluster)
    };
    match vote {
        None => gathering(None),
        Some(CastVote(song, cluster)) => {
            let named = bars.iter().find(|bar| bar.song == Some(song));
            named.or_else(|| cluster.and_then(|_| gathering(cluster)))
        }
    }
}
