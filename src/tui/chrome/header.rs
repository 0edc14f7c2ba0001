//! The top line: the views, and what the stations cost.

use super::hints;
use crate::protocol::Totals;
use crate::tui::keys::{Action, View};
use crate::tui::widgets::{Canvas, Hit, take_left};
use crate::tui::words;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

// The rate and the total always keep their place; the rest comes as the width allows.
const ALL_VIEWS_FROM_WIDTH: u16 = 80;
const SPACED_FROM_WIDTH: u16 = 86;
const NAME_FROM_WIDTH: u16 = 104;
/// On a narrower screen, Reports takes the place of Summary while it is shown.
const REPORTS_FROM_WIDTH: u16 = 128;

pub fn draw(canvas: &mut Canvas, mut area: Rect, view: View, totals: &Totals, demo: bool) {
    let (theme, width) = (canvas.theme, area.width);
    if width >= NAME_FROM_WIDTH {
        area = canvas.text(area, " tunewatch ", theme.accent.bold());
    }
    let left_out = if view == View::Reports {
        View::Summary
    } else {
        View::Reports
    };
    let has_room = |tab| {
        width
            >= if tab == left_out {
                REPORTS_FROM_WIDTH
            } else {
                ALL_VIEWS_FROM_WIDTH
            }
    };
    let shown = |&(tab, _): &(View, _)| tab == view || has_room(tab);
    for (tab, action) in View::TABS.into_iter().filter(shown) {
        let style = match tab {
            _ if tab == view => theme.text.bold(),
            View::Alerts if totals.alerts > 0 => theme.warning,
            _ => theme.faint,
        };
        let key = canvas.keys.keys(action).first();
        let label = Line::from(vec![
            Span::styled(
                key.map(|key| format!("{key} ")).unwrap_or_default(),
                theme.accent,
            ),
            Span::styled(action.entry().hint, style),
        ]);
        let place = take_left(&mut { area }, label.width() as u16 + 2);
        if tab == view {
            canvas.text(place, "[", style);
            canvas.right(place, "]", style);
        }
        canvas.line(place.inner(Margin::new(1, 0)), label);
        canvas.clickable(place, Hit::Action(action));
        // Unless there is room, neighbours share the cell for a bracket.
        let shared = u16::from(width < SPACED_FROM_WIDTH);
        take_left(&mut area, place.width.saturating_sub(shared));
    }
    if width < ALL_VIEWS_FROM_WIDTH {
        take_left(&mut area, 1);
        hints::draw_one(canvas, &mut area, Action::NextView.into(), take_left);
    }
    canvas.right(area, figures(totals, demo, area.width), theme.faint);
}

/// As many as fit, the rate and the total before all others. Under a budget the total leads.
fn figures(totals: &Totals, demo: bool, width: u16) -> String {
    let some = |count: usize, state: &str| (count > 0).then(|| format!("{count} {state}"));
    let (rate_rank, amount) = match totals.data {
        Some(data) => (
            1,
            format!(
                "{} of {}",
                words::bytes(data.spent),
                words::bytes(data.limit)
            ),
        ),
        None => (0, words::bytes(totals.bytes)),
    };
    let by_importance = [
        (5, demo.then(|| "demo".to_owned())),
        (2, Some(format!("{} live", totals.live))),
        (3, some(totals.offline, "offline")),
        (4, some(totals.resting, "resting")),
        (6, some(totals.paused, "paused")),
        (rate_rank, Some(words::bit_rate(totals.bits_per_second))),
        (1 - rate_rank, Some(amount)),
        (4, Some(words::count(totals.songs, "song"))),
    ];
    let line = |kept: usize| {
        let shown = by_importance.iter().filter(|(rank, _)| *rank < kept);
        shown
            .filter_map(|(_, figure)| figure.as_deref())
            .collect::<Vec<_>>()
            .join(", ")
            + " "
    };
    let mut lines = (1..=by_importance.len()).rev().map(line);
    // The gap keeps the first figure apart from the last view's name.
    lines
        .find(|line| line.width() + 2 <= width.into())
        .unwrap_or_default()
}
