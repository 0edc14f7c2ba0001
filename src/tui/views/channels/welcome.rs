//! What a user with no stations sees.

use crate::tui::keys::Action;
use crate::tui::widgets::{Canvas, Hit, take_left, take_top};
use ratatui::layout::{Constraint, Rect};

const CHOICES: [(Action, &str); 5] = [
    (
        Action::Discover,
        "discover stations that sound like your music",
    ),
    (Action::Play, "try the demo, which needs no network"),
    (
        Action::AddStation,
        "add a station by its URL, or just paste one",
    ),
    (Action::FindStations, "find stations in the directory"),
    (Action::AddInput, "watch what this machine plays"),
];

pub fn draw(canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    let mut area = area.centered(Constraint::Length(56), Constraint::Length(11));
    canvas.text(take_top(&mut area, 1), "No stations yet", theme.text.bold());
    area = canvas.paragraph(area, "tunewatch listens to all of yours at once, learns their songs, and jumps to the one that sounds like yours.", theme.faint);
    take_top(&mut area, 1);
    for (action, words) in CHOICES {
        let mut line = take_top(&mut area, 1);
        canvas.clickable(line, Hit::Action(action));
        canvas.text(
            take_left(&mut line, 7),
            canvas.key(action),
            theme.accent.bold(),
        );
        canvas.text(line, words, theme.text);
    }
    take_top(&mut area, 1);
    canvas.text(
        area,
        "`tunewatch import FILE` reads a list of stations.",
        theme.faint,
    );
}
