//! A channel's day as a grid: a row for each hour, and the minutes from left to right.

use crate::model::{Kind, PlayRow, Span};
use crate::tui::widgets::{Canvas, Column, Cursor, glyphs, table, take_bottom, take_left};
use crate::tui::words;
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Rect;

const HOUR: f64 = 3600.0;

/// `lines` are in order of time. A day has 23 or 25 hours when the clocks change.
pub fn draw(
    canvas: &mut Canvas,
    mut area: Rect,
    lines: &[PlayRow],
    [since, until]: [Timestamp; 2],
    cursor: &mut Cursor,
) {
    let theme = canvas.theme;
    let mut legend = take_bottom(&mut area, 1);
    for kind in Kind::ALL {
        legend = canvas.text(
            legend,
            format!(" {} {kind} ", glyphs::fill(kind)),
            theme.kind(kind, None),
        );
    }
    let span = |line: &PlayRow| {
        let start = line.start.duration_since(since).as_secs_f64();
        (
            line.kind,
            Span {
                start,
                end: start + line.seconds,
            },
        )
    };
    let spans: Vec<(Kind, Span)> = lines.iter().map(span).collect();
    // The hours before the history begins and after it ends are left out.
    let first = spans
        .first()
        .map_or(0, |first| (first.1.start / HOUR) as usize);
    let end = spans
        .last()
        .map_or(0.0, |last| last.1.end)
        .min(until.duration_since(since).as_secs_f64());
    cursor.set_total(((end / HOUR).ceil() as usize).saturating_sub(first));
    let layout = [
        Column::fixed("Hour", 5),
        Column::number("Talk", 5).from(70),
        Column::number("Spots", 5).from(70),
        Column::wide("Minutes", 1),
    ];
    table(
        canvas,
        area,
        layout,
        cursor,
        |canvas, index, [label, talk, spots, mut grid]| {
            let start = (first + index) as f64 * HOUR;
            let time = since + SignedDuration::from_secs_f64(start);
            let time = time.to_zoned_datetime(canvas.now.time_zone().clone());
            canvas.text(label, time.strftime("%R").to_string(), theme.text);
            let hour = Span {
                start,
                end: start + HOUR,
            };
            let own: Vec<(Kind, Span)> = spans
                .iter()
                .copied()
                .filter(|own| own.1.overlap(hour) > 0.0)
                .collect();
            for (place, kind) in [(talk, Kind::Talk), (spots, Kind::Spot)] {
                canvas.right(
                    place,
                    words::short_clock(seconds(&own, kind, hour)),
                    theme.faint,
                );
            }
            let step = HOUR / f64::from(grid.width);
            for column in 0..grid.width {
                let start = start + f64::from(column) * step;
                let cell = Span {
                    start,
                    end: start + step,
                };
                let kinds = Kind::ALL.map(|kind| (kind, seconds(&own, kind, cell)));
                let most = kinds.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
                let place = take_left(&mut grid, 1);
                if let Some((kind, _)) = most.filter(|most| most.1 > 0.0) {
                    canvas.fill(place, glyphs::fill(kind), theme.kind(kind, None));
                }
            }
        },
    );
}

fn seconds(spans: &[(Kind, Span)], kind: Kind, within: Span) -> f64 {
    let own = spans.iter().filter(|own| own.0 == kind);
    own.map(|own| own.1.overlap(within)).sum()
}
