//! One frame: the header, the view, the banners, the player's line, and the bottom line.

use super::{App, Notice, Overlay, Tone};
use crate::tui::chrome::{banners, header, hints, player};
use crate::tui::keys::Action;
use crate::tui::views::Hint;
use crate::tui::widgets::{Canvas, bidi, glyphs, take_bottom, take_top};
use jiff::SignedDuration;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect, Size};

const SMALLEST: Size = Size::new(40, 10);
/// On a lower screen, panels cannot spare the row that a frame takes.
const FRAMED_FROM_HEIGHT: u16 = 22;
/// Snapshots come at least every second, so after this long the figures on screen are stale.
const ENGINE_SILENT_AFTER: SignedDuration = SignedDuration::from_secs(5);

impl App {
    /// Returns where the caret is if the user is typing.
    pub fn draw(&mut self, buffer: &mut Buffer) -> Option<Position> {
        let mut area = buffer.area;
        let canvas = &mut Canvas {
            buffer,
            theme: self.look.theme(),
            keys: &self.look.keys,
            now: &self.now,
            framed: area.height >= FRAMED_FROM_HEIGHT,
            hits: Vec::new(),
            caret: None,
        };
        let (theme, snapshot) = (canvas.theme, &self.link.snapshot);
        canvas.clear(area);
        if area.width < SMALLEST.width || area.height < SMALLEST.height {
            let advice = format!("Make it {}x{} or larger.", SMALLEST.width, SMALLEST.height);
            canvas.state(area, "The window is too small", theme.warning, &advice);
            self.hits.clear();
            return None;
        }
        let (pane, demo) = (self.views.pane(self.view), self.circumstances.demo);
        header::draw(
            canvas,
            take_top(&mut area, 1),
            self.view,
            &snapshot.totals,
            demo,
        );
        let (overlay, notice) = (self.overlay.as_ref(), self.notice.as_ref());
        draw_bottom(canvas, &mut area, overlay, notice, pane.hints(&self.link));
        player::draw(canvas, take_bottom(&mut area, 1), snapshot);
        if self.link.now.duration_since(self.last_snapshot) > ENGINE_SILENT_AFTER {
            let warning = "! The engine does not answer. Wait, or run `tunewatch stop`.";
            canvas.footnote(&mut area, warning, theme.error);
        }
        if let Some(Overlay::Help(help)) = &mut self.overlay {
            help.draw(canvas, area, self.view);
        } else if self.link.connected {
            let listen_command = &self.circumstances.listen_command;
            banners::draw(canvas, &mut area, self.view, snapshot, listen_command);
            pane.draw(canvas, area, &self.link);
        } else {
            canvas.state(area, "Waiting for the engine…", theme.faint, "");
        }
        self.hits = std::mem::take(&mut canvas.hits);
        if self.look.ascii {
            glyphs::to_ascii(canvas.buffer);
        }
        bidi::start_rows(canvas.buffer);
        canvas.caret
    }
}

/// A question or a notice takes the hints' place, and as many rows of `area` as it needs.
fn draw_bottom(
    canvas: &mut Canvas,
    area: &mut Rect,
    overlay: Option<&Overlay>,
    notice: Option<&Notice>,
    hints: Vec<Hint>,
) {
    let theme = canvas.theme;
    match (overlay, notice) {
        (Some(Overlay::Prompt(prompt)), _) => prompt.draw(canvas, take_bottom(area, 1)),
        (Some(Overlay::Confirm(question, _)), _) => {
            let text = format!("{question} Press y for yes, any other key for no.");
            canvas.footnote(area, &text, theme.warning.bold());
        }
        (Some(Overlay::Help(_)), _) => {
            let hints = vec![Hint(Action::Down, "scroll"), Hint(Action::Cancel, "close")];
            hints::draw(canvas, take_bottom(area, 1), hints);
        }
        (None, Some(notice)) if notice.tone == Tone::Refusal => {
            canvas.footnote(area, &format!("! {}", notice.text), theme.warning)
        }
        (None, Some(notice)) => canvas.footnote(area, &notice.text, theme.text),
        (None, None) => hints::draw(canvas, take_bottom(area, 1), hints),
    }
}
