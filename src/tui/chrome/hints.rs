//! The bottom line: the keys that matter most just now.

use crate::tui::keys::Action;
use crate::tui::views::Hint;
use crate::tui::widgets::{Canvas, Hit, take_left, take_right};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

/// Help and quit always show; of `hints`, as many as fit.
pub fn draw(canvas: &mut Canvas, mut area: Rect, hints: Vec<Hint>) {
    for action in [Action::Quit, Action::Help] {
        draw_one(canvas, &mut area, action.into(), take_right);
    }
    for hint in hints {
        if !draw_one(canvas, &mut area, hint, take_left) {
            break;
        }
    }
}

/// Returns false if there was no room.
pub fn draw_one(
    canvas: &mut Canvas,
    area: &mut Rect,
    Hint(action, word): Hint,
    take: fn(&mut Rect, u16) -> Rect,
) -> bool {
    let Some(key) = canvas.keys.keys(action).first() else {
        return true;
    };
    let theme = canvas.theme;
    let line = Line::from(vec![
        Span::styled(format!(" {key}"), theme.accent.bold()),
        Span::styled(format!(" {word} "), theme.faint),
    ]);
    let width = line.width() as u16;
    let fits = width <= area.width;
    if fits {
        let place = take(area, width);
        canvas.line(place, line);
        canvas.clickable(place, Hit::Action(action));
    }
    fits
}
