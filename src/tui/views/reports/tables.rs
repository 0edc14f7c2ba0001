//! The reports that are lists.

use crate::model::Kind;
use crate::reports::{ChartRow, OverlapRow, Ranked, UptimeRow};
use crate::tui::widgets::{Canvas, Column, Cursor, glyphs, table, take_left};
use crate::tui::words;
use ratatui::layout::Rect;

pub fn chart(
    canvas: &mut Canvas,
    area: Rect,
    rows: &[ChartRow],
    ranked: Ranked,
    cursor: &mut Cursor,
) {
    let theme = canvas.theme;
    let (kind, what) = match ranked {
        Ranked::Songs => (Kind::Music, "Song"),
        Ranked::Artists => (Kind::Music, "Artist"),
        Ranked::Spots => (Kind::Spot, "Spot"),
    };
    let layout = [
        Column::number("#", 3),
        Column::number("Move", 5),
        Column::wide(what, 3),
        Column::number("Plays", 6),
        Column::wide("", 1).from(60),
    ];
    let most = rows.first().map_or(1, |first| first.plays);
    cursor.set_total(rows.len());
    table(
        canvas,
        area,
        layout,
        cursor,
        |canvas, index, [rank, movement, name, plays, bar]| {
            let row = &rows[index];
            let style = match row.previous_rank {
                None => theme.accent,
                Some(before) if before > row.rank => theme.good,
                Some(before) if before < row.rank => theme.warning,
                Some(_) => theme.faint,
            };
            let shown = match (ranked, &row.title) {
                (Ranked::Artists, _) => row.artist.clone().unwrap_or_default(),
                (Ranked::Spots, None) => format!("Spot {}", row.song),
                (_, title) => words::title(kind, Some(row.song), title.as_deref()),
            };
            canvas.right(rank, row.rank.to_string(), theme.text);
            canvas.right(movement, row.movement(), style);
            canvas.text(name, shown, theme.text);
            canvas.right(plays, row.plays.to_string(), theme.text);
            canvas.bar(bar, row.plays as f32 / most as f32, theme.kind(kind, None));
        },
    );
}

pub fn channels(canvas: &mut Canvas, area: Rect, rows: &[UptimeRow], cursor: &mut Cursor) {
    let theme = canvas.theme;
    let layout = [
        Column::wide("Channel", 1),
        Column::number("Uptime", 6),
        Column::number("Gaps", 4),
        Column::number("Music", 5),
        Column::number("Talk", 4),
        Column::number("Spots", 5),
        Column::wide("", 1).from(60),
    ];
    cursor.set_total(rows.len());
    table(
        canvas,
        area,
        layout,
        cursor,
        |canvas, index, [name, uptime, gaps, music, talk, spots, bar]| {
            let row = &rows[index];
            let share = |kind| (row.seconds.of(kind) / row.seconds.total()) as f32;
            canvas.text(name, &row.channel, theme.text);
            // Rounded down, so that 100% means no gap at all.
            canvas.right(
                uptime,
                format!("{:.1}%", (row.uptime * 1e3).floor() / 10.0),
                theme.text,
            );
            canvas.right(gaps, row.gaps.to_string(), theme.faint);
            for (place, kind) in [
                (music, Kind::Music),
                (talk, Kind::Talk),
                (spots, Kind::Spot),
            ] {
                canvas.right(place, words::percent(share(kind)), theme.kind(kind, None));
            }
            let (mut rest, mut so_far) = (bar, 0.0);
            for kind in Kind::ALL {
                so_far += share(kind);
                let cells =
                    ((so_far * f32::from(bar.width)).round() as u16).saturating_sub(rest.x - bar.x);
                canvas.fill(
                    take_left(&mut rest, cells),
                    glyphs::fill(kind),
                    theme.kind(kind, None),
                );
            }
        },
    );
}

pub fn overlap(canvas: &mut Canvas, area: Rect, rows: &[OverlapRow], cursor: &mut Cursor) {
    let theme = canvas.theme;
    let layout = [
        Column::wide("Shares with", 1),
        Column::number("Songs", 5),
        Column::number("Of theirs", 9),
        Column::number("Of its plays", 12),
        Column::wide("", 1).from(60),
    ];
    cursor.set_total(rows.len());
    table(
        canvas,
        area,
        layout,
        cursor,
        |canvas, index, [name, songs, theirs, own, bar]| {
            let row = &rows[index];
            canvas.text(name, &row.other, theme.text);
            canvas.right(songs, row.shared_songs.to_string(), theme.text);
            canvas.right(theirs, words::percent(row.other_share as f32), theme.faint);
            canvas.right(own, words::percent(row.share as f32), theme.text);
            canvas.bar(bar, row.share as f32, theme.kind(Kind::Music, None));
        },
    );
}
