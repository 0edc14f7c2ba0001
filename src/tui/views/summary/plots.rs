//! The self-similarity matrix and the tempo curve, each over a strip of the chosen parts.

use crate::protocol::SummaryView;
use crate::tui::widgets::{Canvas, glyphs, row, take_bottom, take_left, take_top};
use ratatui::layout::Rect;
use ratatui::style::Style;
use std::ops::Range;

/// The tempo axis spans at least this, so that a steady beat looks steady.
const LEAST_TEMPO_RANGE_BPM: f32 = 40.0;
const TEMPO_LABEL_ROWS: usize = 3;

/// The items that the `index`th of `count` cells covers; at least one.
fn covered(index: u16, count: u16, items: usize) -> Range<usize> {
    let edge = |index: u16| usize::from(index) * items / usize::from(count);
    edge(index)..edge(index + 1).max(edge(index) + 1)
}

pub fn draw_matrix(
    canvas: &mut Canvas,
    mut area: Rect,
    summary: &SummaryView,
    playhead: Option<f64>,
) {
    let height = area.height.saturating_sub(1).min(area.width.div_ceil(2));
    let square = take_top(&mut area, height);
    let (theme, matrix) = (canvas.theme, &summary.matrix);
    // The mean over a pixel, as one of `steps` levels.
    let level = |x: u16, y: u16, rows: u16, steps: usize| {
        let columns = covered(x, square.width, matrix.len());
        let lines = matrix[covered(y, rows, matrix.len())].iter();
        let cells = lines.flat_map(|line| line.get(columns.clone()).unwrap_or_default());
        let (sum, count) = cells.fold((0, 0), |(sum, count), &cell| {
            (sum + usize::from(cell), count + 1)
        });
        sum / count.max(1) * steps / 256
    };
    for position in square.positions() {
        let (x, y) = (position.x - square.x, position.y - square.y);
        let cell = &mut canvas.buffer[position];
        if theme.heat.is_empty() {
            cell.set_symbol(glyphs::SHADES[level(x, y, height, glyphs::SHADES.len())]);
        } else {
            let [upper, lower] =
                [2 * y, 2 * y + 1].map(|y| theme.heat[level(x, y, 2 * height, theme.heat.len())]);
            cell.set_symbol("▀")
                .set_style(Style::new().fg(upper).bg(lower));
        }
    }
    draw_parts(canvas, area, summary, playhead);
}

pub fn draw_tempo(
    canvas: &mut Canvas,
    mut area: Rect,
    summary: &SummaryView,
    playhead: Option<f64>,
) {
    let theme = canvas.theme;
    let beats = || summary.tempo.iter().flatten().copied();
    let (Some(slowest), Some(fastest)) = (beats().reduce(f32::min), beats().reduce(f32::max))
    else {
        canvas.paragraph(
            area,
            "No steady beat was found, so there is no tempo to show.",
            theme.faint,
        );
        return;
    };
    let margin = (LEAST_TEMPO_RANGE_BPM - (fastest - slowest)).max(0.0) / 2.0;
    let (low, high) = (
        ((slowest - margin) / 10.0).floor() * 10.0,
        ((fastest + margin) / 10.0).ceil() * 10.0,
    );
    let axis = take_left(&mut area, 4);
    let parts = take_bottom(&mut area, 1);
    let last_row = area.height.saturating_sub(1);
    canvas.text(row(axis, last_row), format!("{low:3.0}"), theme.faint);
    for y in (0..last_row.saturating_sub(1).max(1)).step_by(TEMPO_LABEL_ROWS) {
        let bpm = high - (high - low) * f32::from(y) / f32::from(last_row.max(1));
        canvas.text(row(axis, y), format!("{bpm:3.0}"), theme.faint);
    }
    for (x, column) in (0..).zip(area.columns()) {
        if let Some(bpm) = summary.tempo[covered(x, area.width, summary.tempo.len()).start] {
            let y = ((high - bpm) / (high - low) * f32::from(last_row)).round() as u16;
            canvas.fill(row(column, y), "━", theme.accent);
        }
    }
    draw_parts(canvas, parts, summary, playhead);
}

pub fn draw_parts(canvas: &mut Canvas, area: Rect, summary: &SummaryView, playhead: Option<f64>) {
    let (theme, strip) = (canvas.theme, row(area, 0));
    let x_of = |seconds: f64| {
        ((seconds / summary.seconds * f64::from(strip.width)) as u16)
            .min(strip.width.saturating_sub(1))
    };
    let between = |start: f64, end: f64| {
        let width = x_of(end).saturating_sub(x_of(start)).max(1);
        Rect {
            x: strip.x + x_of(start),
            width,
            ..strip
        }
        .intersection(strip)
    };
    canvas.fill(strip, "─", theme.border);
    for part in &summary.parts {
        let (symbol, style) = if part.hook {
            ("▇", theme.warning)
        } else {
            ("▅", theme.accent)
        };
        canvas.fill(between(part.start, part.end), symbol, style);
    }
    if let Some(at) = playhead {
        canvas.fill(between(at, at), glyphs::PLAYING, theme.text.bold());
    }
}
