//! One frame being drawn: text that fits its place, panels, and what a click would hit.

use super::{bidi, glyphs, row, take_bottom, take_left, take_right, take_top};
use crate::model::{ClusterId, Kind, Rating, Ticks};
use crate::tui::keys::{Action, Keymap};
use crate::tui::theme::Theme;
use crate::tui::words;
use jiff::ZonedDateTime;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Borders, Widget};

/// Lines longer than this are hard to read.
const WIDEST_PROSE: u16 = 76;

/// What a click means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hit {
    Action(Action),
    /// Of the view's main list.
    Row(usize),
    Segment(Ticks),
    TypicalSong(usize),
}

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    pub keys: &'a Keymap,
    pub now: &'a ZonedDateTime,
    /// Whether a panel has a frame, or only a rule above it.
    pub framed: bool,
    /// Later ones lie on top.
    pub hits: Vec<(Rect, Hit)>,
    /// Where the user is typing.
    pub caret: Option<Position>,
}

impl Canvas<'_> {
    pub fn clear(&mut self, area: Rect) {
        for position in area.intersection(self.buffer.area).positions() {
            self.buffer[position].reset();
            self.buffer[position].set_style(self.theme.base);
        }
    }

    /// Draws on the first row of `area`, cut with an ellipsis, and returns the rest of that row.
    pub fn line<'t>(&mut self, area: Rect, line: impl Into<Line<'t>>) -> Rect {
        let mut area = row(area, 0).intersection(self.buffer.area);
        if area.is_empty() {
            return area;
        }
        let line = line.into();
        let too_long = line.width() > area.width.into();
        let (mut end, _) =
            self.buffer
                .set_line(area.x, area.y, &line, area.width - u16::from(too_long));
        if too_long {
            let style = line.spans.last().map_or(line.style, |span| span.style);
            (end, _) = self.buffer.set_stringn(end, area.y, "…", 1, style);
        }
        if line
            .iter()
            .any(|span| span.content.chars().any(bidi::is_right_to_left))
        {
            bidi::end_run(self.buffer, area.x..end, area.y);
        }
        let used = end - area.x;
        take_left(&mut area, used);
        area
    }

    pub fn text(&mut self, area: Rect, text: impl AsRef<str>, style: Style) -> Rect {
        self.line(area, Span::styled(text.as_ref(), style))
    }

    /// Draws at the right end, and returns the part of the row before it.
    pub fn right(&mut self, mut area: Rect, text: impl AsRef<str>, style: Style) -> Rect {
        let span = Span::styled(text.as_ref(), style);
        let place = take_right(&mut area, span.width().try_into().unwrap_or(u16::MAX));
        self.line(place, span);
        row(area, 0)
    }

    pub fn fill(&mut self, area: Rect, symbol: &str, style: Style) {
        for position in area.intersection(self.buffer.area).positions() {
            self.buffer[position].set_symbol(symbol).set_style(style);
        }
    }

    /// A bar over `share` of the row. Anything above zero shows.
    pub fn bar(&mut self, mut area: Rect, share: f32, style: Style) {
        let length = (share * f32::from(area.width)).ceil() as u16;
        self.fill(
            row(take_left(&mut area, length), 0),
            glyphs::VOTE_STEPS[0],
            style,
        );
    }

    /// A song, or another stretch of a channel: its icon in its colour, its rating and its title.
    pub fn item(
        &mut self,
        area: Rect,
        kind: Kind,
        cluster: Option<ClusterId>,
        rating: Option<Rating>,
        title: &str,
    ) -> Rect {
        let theme = self.theme;
        let colour = theme.kind(kind, cluster);
        let mut rest = self.text(area, format!("{} ", glyphs::icon(kind)), colour);
        if let Some(rating) = rating {
            let style = if rating == Rating::Liked {
                theme.good
            } else {
                theme.faint
            };
            rest = self.text(rest, format!("{} ", glyphs::rating(rating)), style);
        }
        self.text(
            rest,
            words::title_within(title, rest.width),
            if kind == Kind::Music {
                theme.text
            } else {
                colour
            },
        )
    }

    /// Wrapped text. Returns the rows below it.
    pub fn paragraph(&mut self, mut area: Rect, text: &str, style: Style) -> Rect {
        for line in words::wrap(text, area.width) {
            self.text(take_top(&mut area, 1), line, style);
        }
        area
    }

    /// Wrapped text that takes its rows off the bottom of `area`, at most half of them.
    pub fn footnote(&mut self, area: &mut Rect, text: &str, style: Style) {
        let lines = words::wrap(text, area.width.saturating_sub(2)).len();
        let place = take_bottom(area, lines.min((area.height / 2).into()) as u16);
        self.paragraph(place.inner(Margin::new(1, 0)), text, style);
    }

    /// The rows that a panel's frame takes.
    pub fn frame_height(&self) -> u16 {
        1 + u16::from(self.framed)
    }

    /// Draws a frame with a title, and a remark if there is room. Returns the inside.
    pub fn panel(&mut self, area: Rect, title: &str, remark: &str) -> Rect {
        let framed = self.framed;
        let block = Block::new()
            .borders(if framed { Borders::ALL } else { Borders::TOP })
            .border_type(BorderType::Rounded)
            .border_style(self.theme.border);
        let inside = block.inner(area).inner(Margin::new(1, 0));
        block.render(area, self.buffer);
        let top = area.inner(Margin::new(u16::from(framed), 0));
        let rest = self.text(top, format!(" {title} "), self.theme.text.bold());
        if !remark.is_empty() && Span::raw(remark).width() + 3 <= rest.width.into() {
            self.right(rest, format!(" {remark} "), self.theme.faint);
        }
        inside
    }

    /// An empty, waiting or failed state: what is so, and what to do next.
    pub fn state(&mut self, area: Rect, heading: &str, style: Style, advice: &str) {
        let area = area.inner(Margin::new(1, 0));
        let styled = |text, style| {
            words::wrap(text, area.width.min(WIDEST_PROSE))
                .into_iter()
                .map(move |line| (line, style))
        };
        let lines: Vec<_> = styled(heading, style.bold())
            .chain(styled(advice, self.theme.faint))
            .collect();
        let top = area.height.saturating_sub(lines.len() as u16) / 2;
        for (y, (line, style)) in (top..).zip(lines) {
            let line = Span::styled(line, style);
            let indent = area.width.saturating_sub(line.width() as u16) / 2;
            self.line(row(area, y).inner(Margin::new(indent, 0)), line);
        }
    }

    /// The key to name for an action.
    pub fn key(&self, action: Action) -> String {
        self.keys.label(action)
    }

    pub fn clickable(&mut self, area: Rect, hit: Hit) {
        self.hits.push((area, hit));
    }
}
