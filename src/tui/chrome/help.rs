//! Every key of the view, and what the symbols mean.

use crate::model::{Kind, Rating};
use crate::tui::keys::{Action, Entry, Key, TABLE, View};
use crate::tui::widgets::{Canvas, glyphs, row, take_left};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

/// Wider only in a group whose keys need it.
const KEYS_WIDTH: usize = 14;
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
        let count = (area.width / COLUMN_WIDTH).max(1);
        let columns = in_columns(groups(canvas, view), count.into());
        let height = columns.iter().map(Vec::len).max().unwrap_or(0);
        self.page = area.height.saturating_sub(canvas.frame_height()).into();
        let lowest = height.saturating_sub(self.page);
        self.top = self.top.min(lowest);
        let more = if self.top < lowest { "more below" } else { "" };
        let mut inside = canvas.panel(area, &format!("Keys in {view:?}"), more);
        let width = inside.width / count;
        for column in columns {
            let place = take_left(&mut inside, width);
            for (y, line) in (0..place.height).zip(column.into_iter().skip(self.top)) {
                canvas.line(row(place, y), line);
            }
        }
    }
}

type Lines = Vec<Line<'static>>;

/// About equally long, and no group is split.
fn in_columns(groups: Vec<Lines>, count: usize) -> Vec<Lines> {
    let (total, mut before) = (groups.iter().map(Vec::len).sum::<usize>(), 0);
    let mut columns = vec![Lines::new(); count];
    for group in groups {
        let column = &mut columns[(before + group.len() / 2) * count / total];
        before += group.len();
        if !column.is_empty() {
            column.push(Line::default());
        }
        column.extend(group);
    }
    columns
}

fn groups(canvas: &Canvas, view: View) -> Vec<Lines> {
    let offered: Vec<_> = TABLE
        .iter()
        .filter(|entry| entry.views.contains(&view))
        .collect();
    let explained = |entry: &&Entry| {
        let keys = canvas.keys.keys(entry.action).iter().map(Key::to_string);
        (keys.collect::<Vec<_>>().join(" "), entry.help)
    };
    let symbols = legend().map(|(symbols, meaning)| (symbols.join(" "), meaning));
    offered
        .chunk_by(|a, b| a.group == b.group)
        .map(|entries| {
            group(
                canvas,
                entries[0].group,
                entries.iter().map(explained).collect(),
            )
        })
        .chain([group(canvas, "Symbols", symbols.into())])
        .collect()
}

fn group(canvas: &Canvas, heading: &'static str, rows: Vec<(String, &'static str)>) -> Lines {
    let theme = canvas.theme;
    let widths = rows.iter().map(|(keys, _)| keys.chars().count() + 1);
    let width = widths.fold(KEYS_WIDTH, usize::max);
    let lines = rows.into_iter().map(|(keys, meaning)| {
        Line::from(vec![
            Span::styled(format!(" {keys:width$}"), theme.accent),
            Span::styled(meaning, theme.text),
        ])
    });
    let heading = Line::from(Span::styled(heading, theme.text.bold()));
    [heading].into_iter().chain(lines).collect()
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
