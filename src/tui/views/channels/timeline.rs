//! What the selected channel has carried: a coloured strip, and below it the same as a list.

use crate::model::{Kind, Ticks};
use crate::protocol::{ChannelDetail, TimelineEntry};
use crate::tui::widgets::{Canvas, Column, Hit, columns, glyphs, row, take_left, take_top};
use crate::tui::words;
use ratatui::layout::Rect;

/// The strip, and its labels.
pub const HEIGHT: u16 = 2;
/// The strip zooms out in steps, so that the first minutes are not a speck and nothing creeps.
const SPANS_MINUTES: [u64; 5] = [2, 5, 10, 20, 30];

pub fn middle(entry: &TimelineEntry) -> Ticks {
    Ticks(entry.start.0.midpoint(entry.end.0))
}

pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    detail: &ChannelDetail,
    picked: Option<usize>,
    playhead: Option<Ticks>,
) {
    let heard = detail
        .timeline
        .first()
        .map_or(Ticks::ZERO, |first| detail.now - first.start);
    let covering = SPANS_MINUTES
        .into_iter()
        .find(|&minutes| minutes as f64 * 60.0 >= heard.seconds());
    let minutes = covering.unwrap_or(SPANS_MINUTES[SPANS_MINUTES.len() - 1]);
    let mut inside = match picked.map(|place| &detail.timeline[place]) {
        Some(entry) => {
            let title = format!("{} {}", glyphs::icon(entry.kind), title_of(entry));
            let facts = [
                started(canvas, entry),
                length(entry),
                words::cluster(entry.cluster),
                gone(detail, entry).to_owned(),
            ];
            canvas.panel(area, &title, &joined(facts))
        }
        None => canvas.panel(
            area,
            &format!("Last {minutes} min"),
            &facts(detail, area.width),
        ),
    };
    if detail.timeline.is_empty() {
        canvas.text(
            inside,
            "Songs, talk and adverts appear here as they are heard.",
            canvas.theme.faint,
        );
        return;
    }
    let strip = take_top(&mut inside, HEIGHT);
    let seconds_per_cell = minutes as f64 * 60.0 / f64::from(strip.width.max(1));
    let x_of = |at: Ticks| {
        let back = ((detail.now - at).seconds() / seconds_per_cell).round() as u16;
        strip.right() - back.min(strip.width)
    };
    let place_of = |entry: &TimelineEntry| Rect {
        x: x_of(entry.start),
        width: x_of(entry.end).saturating_sub(x_of(entry.start)),
        ..strip
    };
    for entry in &detail.timeline {
        draw_segment(canvas, place_of(entry), entry, x_of(detail.buffered_from));
    }
    let one_cell_at = |x: u16| Rect {
        x: x.min(strip.right().saturating_sub(1)),
        width: 1,
        ..strip
    };
    if let Some(entry) = picked.map(|place| &detail.timeline[place]) {
        let place = place_of(entry);
        let under = row(
            if place.is_empty() {
                one_cell_at(place.x)
            } else {
                place
            },
            1,
        );
        canvas.clear(under);
        canvas.fill(under, "▲", canvas.theme.accent);
    }
    if let Some(at) = playhead {
        canvas.fill(
            row(one_cell_at(x_of(at)), 0),
            glyphs::PLAYING,
            canvas.theme.text.bold(),
        );
    }
    draw_list(canvas, inside, detail, picked);
}

fn draw_segment(canvas: &mut Canvas, area: Rect, entry: &TimelineEntry, buffered_from_x: u16) {
    let colour = canvas.theme.kind(entry.kind, entry.cluster);
    let mut strip = row(area, 0);
    canvas.clickable(area, Hit::Segment(middle(entry)));
    canvas.fill(strip, glyphs::fill(entry.kind), colour);
    if entry.kind == Kind::Music {
        // Half a cell of air parts two songs of one colour.
        canvas.fill(take_left(&mut strip, 1), "▐", colour);
        let gone = buffered_from_x.saturating_sub(strip.x);
        canvas.fill(take_left(&mut strip, gone), glyphs::MUSIC_GONE, colour);
    }
    if area.width > 4 {
        let label = Rect {
            width: area.width - 1,
            ..row(area, 1)
        };
        canvas.text(label, title_of(entry), canvas.theme.faint);
    }
}

/// Newest first, scrolled to the pick.
fn draw_list(canvas: &mut Canvas, area: Rect, detail: &ChannelDetail, picked: Option<usize>) {
    let theme = canvas.theme;
    let from_newest = picked.map_or(0, |place| detail.timeline.len() - place);
    let newest_first = detail.timeline.iter().enumerate().rev();
    let shown = newest_first.skip(from_newest.saturating_sub(area.height.into()));
    for ((place, entry), line) in shown.zip(area.rows()) {
        let layout = [
            Column::fixed("", 1),
            Column::fixed("", 12),
            Column::number("", 5),
            Column::number("", 4),
            Column::wide("", 1),
        ];
        let [marker, time, long, cluster, title] = columns(line, layout);
        canvas.clickable(line, Hit::Segment(middle(entry)));
        if picked == Some(place) {
            canvas.text(marker, glyphs::SELECTED, theme.accent);
        }
        canvas.text(time, started(canvas, entry), theme.faint);
        canvas.right(long, length(entry), theme.faint);
        canvas.right(
            cluster,
            words::cluster(entry.cluster),
            theme.cluster(entry.cluster),
        );
        let rest = canvas.item(title, entry.kind, entry.cluster, None, &title_of(entry));
        canvas.right(rest, gone(detail, entry), theme.faint);
    }
}

/// As much about the stream as the width allows.
fn facts(detail: &ChannelDetail, width: u16) -> String {
    let channel = &detail.row;
    let mut facts = Vec::from_iter(channel.loudness_lufs.map(|lufs| format!("{lufs:.1} LUFS")));
    facts.extend(channel.peak_db.map(|db| format!("peak {db:.1} dB")));
    facts.extend(channel.recorded.then(|| "recorded".to_owned()));
    facts.extend(detail.format.clone());
    if channel.bits_per_second > 0 {
        facts.push(words::bit_rate(channel.bits_per_second));
    }
    if channel.reconnects > 0 {
        facts.push(words::count(channel.reconnects as usize, "reconnect"));
    }
    facts.push(detail.source.clone());
    while joined(facts.clone()).chars().count() + 20 > width.into() && facts.pop().is_some() {}
    joined(facts)
}

fn joined(facts: impl IntoIterator<Item = String>) -> String {
    let facts: Vec<String> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
    facts.join(" · ")
}

fn title_of(entry: &TimelineEntry) -> String {
    words::title(entry.kind, entry.song, entry.title.as_deref())
}

fn started(canvas: &Canvas, entry: &TimelineEntry) -> String {
    entry
        .started
        .map_or_else(String::new, |time| words::when(time, canvas.now))
}

fn length(entry: &TimelineEntry) -> String {
    words::short_clock((entry.end - entry.start).seconds())
}

fn gone(detail: &ChannelDetail, entry: &TimelineEntry) -> &'static str {
    if entry.end <= detail.buffered_from {
        "out of the buffer"
    } else {
        ""
    }
}
