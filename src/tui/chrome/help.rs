//! Every key of the view, and what the symbols mean.

use crate::model::{Kind, Rating};
use crate::tui::keys::{Action, Key, TABLE, View};
use crate::tui::widgets::{Canvas, glyphs, row, take_left};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

const KEYS_WIDTH: usize = 15;
const COLUMN_WIDTH: u16 = 60;

#[derive(Default)]
pub struct Help {
    top: usize,
    page: usize,
}

impl Help {
    /// Returns whether `action` scrolls.
    pub fn scroll(&mut self, action: Action) -> bool {
        self.top = match action {
            Action::Up => self.top.saturating_sub(1),
            Action::Down => self.top.saturating_add(1),
            Action::PageUp => self.top.saturating_sub(self.page),
            Action::PageDown | Action::Pause => self.top.saturating_add(self.page),
            Action::First => 0,
            Action::Last => usize::MAX,
            _ => return false,
        };
        true
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, view: View) {
        let lines = lines(canvas, view);
        let columns = (area.width / COLUMN_WIDTH).max(1);
        let height = lines.len().div_ceil(columns.into());
        self.page = area.height.saturating_sub(canvas.frame_height()).into();
        let lowest = height.saturating_sub(self.page);
        self.top = self.top.min(lowest);
        let more = if self.top < lowest {
            format!("{} for more", canvas.key(Action::Down))
        } else {
            String::new()
        };
        let mut inside = canvas.panel(area, &format!("Keys in {view:?}"), &more);
        let width = inside.width / columns;
        for column in lines.chunks(height) {
            let place = take_left(&mut inside, width);
            for (y, line) in (0..place.height).zip(column.iter().skip(self.top)) {
                canvas.line(row(place, y), line.clone());
            }
        }
    }
}

fn lines(canvas: &Canvas, view: View) -> Vec<Line<'static>> {
    let theme = canvas.theme;
    let heading = |text: &'static str| Line::from(Span::styled(text, theme.text.bold()));
    let explained = |keys: String, meaning: &'static str| {
        Line::from(vec![
            Span::styled(format!("{keys:KEYS_WIDTH$}"), theme.accent),
            Span::styled(meaning, theme.text),
        ])
    };
    let offered: Vec<_> = TABLE
        .iter()
        .filter(|entry| entry.views.contains(&view))
        .collect();
    let mut lines = Vec::new();
    for group in offered.chunk_by(|a, b| a.group == b.group) {
        lines.push(heading(group[0].group));
        for entry in group {
            let keys: Vec<String> = canvas
                .keys
                .keys(entry.action)
                .iter()
                .map(Key::to_string)
                .collect();
            lines.push(explained(format!(" {} ", keys.join(" ")), entry.help));
        }
        lines.push(Line::default());
    }
    lines.push(heading("Symbols"));
    lines.extend(
        legend().map(|(symbols, meaning)| explained(format!(" {}", symbols.join(" ")), meaning)),
    );
    lines
}

fn legend() -> [(Vec<&'static str>, &'static str); 9] {
    [
        (
            Kind::ALL.map(glyphs::icon).into(),
            "music, talk, advert or jingle, silence, gap",
        ),
        (
            Kind::ALL.map(glyphs::fill).into(),
            "the same on the timeline",
        ),
        (
            vec![glyphs::MUSIC_GONE],
            "music that has left the rewind buffer",
        ),
        (
            glyphs::VOTE_STEPS.into(),
            "votes for the nearest song, the next, ...",
        ),
        (
            vec![glyphs::NOTHING_CLOSE],
            "votes that found nothing close",
        ),
        (vec!["#3"], "a cluster; songs have its colour"),
        (
            [Rating::Liked, Rating::Disliked].map(glyphs::rating).into(),
            "liked, disliked",
        ),
        (vec![glyphs::PLAYING], "what you hear"),
        (vec![glyphs::JUMP_TARGET], "where a jump would go"),
    ]
}
