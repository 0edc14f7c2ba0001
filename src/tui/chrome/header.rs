//! The top line: the views, and what the stations cost.

use crate::protocol::Totals;
use crate::tui::keys::View;
use crate::tui::widgets::{Canvas, Hit};
use crate::tui::words;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

pub fn draw(canvas: &mut Canvas, mut area: Rect, view: View, totals: &Totals, demo: bool) {
    let theme = canvas.theme;
    // The figures keep their place: the program's name and the later views' names give way.
    let (named, branded) = match area.width {
        130.. => (View::TABS.len(), true),
        98.. => (4, true),
        80.. => (
            if matches!(view, View::Summary | View::Alerts) {
                3
            } else {
                4
            },
            false,
        ),
        _ => (0, false),
    };
    if branded {
        area = canvas.text(area, " tunewatch ", theme.accent.bold());
    }
    for (index, (tab, action)) in View::TABS.into_iter().enumerate() {
        let (key, name) = (
            canvas
                .keys
                .keys(action)
                .first()
                .map(ToString::to_string)
                .unwrap_or_default(),
            action.entry().hint,
        );
        let style = if tab == View::Alerts && totals.alerts > 0 {
            theme.warning
        } else {
            theme.faint
        };
        let rest = if tab == view {
            canvas.text(area, format!("[{key} {name}]"), theme.text.bold())
        } else if index < named {
            canvas.text(area, format!(" {key} {name} "), style)
        } else {
            canvas.text(area, format!(" {key} "), style)
        };
        canvas.clickable(
            Rect {
                width: area.width - rest.width,
                ..area
            },
            Hit::Action(action),
        );
        area = rest;
    }
    canvas.right(area, figures(totals, demo, area.width), theme.faint);
}

/// As many as fit, the rate and the total before all others.
fn figures(totals: &Totals, demo: bool, width: u16) -> String {
    let some = |count: usize, state: &str| (count > 0).then(|| format!("{count} {state}"));
    let by_importance = [
        (5, demo.then(|| "demo".to_owned())),
        (2, Some(format!("{} live", totals.live))),
        (3, some(totals.offline, "offline")),
        (6, some(totals.paused, "paused")),
        (0, Some(words::bit_rate(totals.bits_per_second))),
        (1, Some(words::bytes(totals.bytes))),
        (4, Some(words::count(totals.songs, "song"))),
    ];
    let line = |kept: usize| {
        let shown = by_importance.iter().filter(|(rank, _)| *rank < kept);
        shown
            .filter_map(|(_, figure)| figure.as_deref())
            .collect::<Vec<_>>()
            .join(" · ")
            + " "
    };
    let mut lines = (1..=by_importance.len()).rev().map(line);
    // The gap keeps the first figure apart from the last view's number.
    lines
        .find(|line| line.width() + 2 <= width.into())
        .unwrap_or_default()
}
