//! The screen's state. Input and the engine's messages go in; frames and requests come out.
//! It does no I/O and reads no clock, so tests drive it just as the terminal does.

mod actions;
mod input;
mod prompt;
mod replies;

use super::Exit;
use super::chrome::{banners, header, help::Help, hints, player};
use super::keys::{Action, View};
use super::link::Link;
use super::look::Look;
use super::views::{Hint, Pane, Views};
use super::widgets::{Canvas, Hit, glyphs, take_bottom, take_top};
use super::words;
use crate::protocol::{self, Ask, Command, Query};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use prompt::Prompt;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect, Size};

const SMALLEST: Size = Size::new(40, 10);
/// The engine's figures change twice a second; asking twice as often keeps the clocks even.
const SNAPSHOT_INTERVAL_MS: u32 = 250;
const LOW_BANDWIDTH_INTERVAL_MS: u32 = 1000;
/// Snapshots come at least every second, so after this long the figures on screen are stale.
const ENGINE_SILENT_AFTER: SignedDuration = SignedDuration::from_secs(5);

/// How this screen stands to its engine.
#[derive(Clone, Default)]
pub struct Circumstances {
    /// Whether quitting stops the engine.
    pub owns_engine: bool,
    pub demo: bool,
    /// The shell command that makes playback audible where the user sits.
    pub listen_command: String,
}

/// What the user wants done to the terminal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BeforeFrame {
    Wipe,
    Suspend,
}

/// What has the keyboard in the view's place.
enum Overlay {
    Help(Help),
    Prompt(Prompt),
    Confirm(String, Command),
}

#[derive(Clone, Copy, PartialEq)]
enum Tone {
    Plain,
    /// Stays until the next key.
    Lasting,
    Refusal,
}

/// A message in the hint bar's place.
struct Notice {
    text: String,
    tone: Tone,
    since: Timestamp,
}

pub struct App {
    pub look: Look,
    pub exit: Option<Exit>,
    pub before_frame: Option<BeforeFrame>,
    circumstances: Circumstances,
    link: Link,
    views: Views,
    view: View,
    /// Where leaving a summary goes back to.
    previous_view: View,
    overlay: Option<Overlay>,
    notice: Option<Notice>,
    now: ZonedDateTime,
    last_snapshot: Timestamp,
    hits: Vec<(Rect, Hit)>,
    last_click: Option<(Hit, Timestamp)>,
    /// The last address that was refused, so that a typing error can be mended.
    refused_address: String,
    told_of_no_sound: bool,
}

impl App {
    pub fn new(look: Look, circumstances: Circumstances, now: ZonedDateTime) -> Self {
        let mut app = Self {
            look,
            exit: None,
            before_frame: None,
            circumstances,
            link: Link::default(),
            views: Views::default(),
            view: View::Channels,
            previous_view: View::Channels,
            overlay: None,
            notice: None,
            last_snapshot: now.timestamp(),
            now: now.clone(),
            hits: Vec::new(),
            last_click: None,
            refused_address: String::new(),
            told_of_no_sound: false,
        };
        app.tick(now);
        app
    }

    /// Lets time pass.
    pub fn tick(&mut self, now: ZonedDateTime) {
        self.link.now = now.timestamp();
        self.now = now;
        self.notice.take_if(|notice| {
            // Time to read it, at twenty characters a second.
            let reading = SignedDuration::from_millis(2500 + 50 * notice.text.len() as i64);
            notice.tone == Tone::Plain && self.link.now.duration_since(notice.since) > reading
        });
        self.settle();
    }

    /// What to send to the engine.
    pub fn take_asks(&mut self) -> Vec<Ask> {
        // Drawing tells the lists their heights, and so which rows they need.
        self.settle();
        self.link.watch(protocol::View {
            trails: self.view == View::Clusters,
            interval_ms: if self.look.low_bandwidth {
                LOW_BANDWIDTH_INTERVAL_MS
            } else {
                SNAPSHOT_INTERVAL_MS
            },
            ..self.views.channels.watched()
        });
        self.link.take_outbox()
    }

    fn settle(&mut self) {
        self.views.channels.settle(&mut self.link);
        let pane = self.views.pane(self.view);
        pane.settle(&mut self.link);
        if let Some(song) = pane.subject(&self.link).and_then(|subject| subject.song) {
            self.link.want(Query::Song(song));
        }
    }

    fn say(&mut self, tone: Tone, text: impl Into<String>) {
        let text = text.into();
        self.notice = (!text.is_empty()).then_some(Notice {
            text,
            tone,
            since: self.link.now,
        });
    }

    /// Draws a whole frame, and returns where the caret is if the user is typing.
    pub fn draw(&mut self, buffer: &mut Buffer) -> Option<Position> {
        let mut area = buffer.area;
        let mut canvas = Canvas {
            buffer,
            theme: self.look.theme(),
            keys: &self.look.keys,
            now: &self.now,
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
        let screen = area;
        header::draw(
            &mut canvas,
            take_top(&mut area, 1),
            self.view,
            &snapshot.totals,
            self.circumstances.demo,
        );
        let bottom = take_bottom(&mut area, 1);
        player::draw(&mut canvas, take_bottom(&mut area, 1), snapshot);
        if self.link.now.duration_since(self.last_snapshot) > ENGINE_SILENT_AFTER {
            let warning = " ! The engine does not answer. Wait, or run `tunewatch stop`.";
            canvas.text(take_bottom(&mut area, 1), warning, theme.error);
        }
        let pane = self.views.pane(self.view);
        if let Some(Overlay::Help(help)) = &mut self.overlay {
            help.draw(&mut canvas, area, self.view);
        } else if self.link.connected {
            banners::draw(
                &mut canvas,
                &mut area,
                self.view,
                snapshot,
                &self.circumstances.listen_command,
            );
            pane.draw(&mut canvas, area, &self.link);
        } else {
            canvas.state(area, "Waiting for the engine…", theme.faint, "");
        }
        match (&self.overlay, &self.notice) {
            (Some(Overlay::Prompt(prompt)), _) => prompt.draw(&mut canvas, bottom),
            (Some(Overlay::Confirm(question, _)), _) => {
                draw_message(
                    &mut canvas,
                    screen,
                    &format!("{question} Press y for yes, any other key for no."),
                    theme.warning.bold(),
                );
            }
            (Some(Overlay::Help(_)), _) => hints::draw(
                &mut canvas,
                bottom,
                vec![Hint(Action::Down, "scroll"), Hint(Action::Cancel, "close")],
            ),
            (None, Some(notice)) if notice.tone == Tone::Refusal => draw_message(
                &mut canvas,
                screen,
                &format!("! {}", notice.text),
                theme.warning,
            ),
            (None, Some(notice)) => draw_message(&mut canvas, screen, &notice.text, theme.text),
            (None, None) => hints::draw(&mut canvas, bottom, pane.hints(&self.link)),
        }
        let Canvas { hits, caret, .. } = canvas;
        self.hits = hits;
        if self.look.ascii {
            glyphs::to_ascii(buffer);
        }
        caret
    }
}

/// On the bottom line, and on as many above it as the whole text needs.
fn draw_message(canvas: &mut Canvas, mut screen: Rect, text: &str, style: ratatui::style::Style) {
    let height = words::wrap(text, screen.width - 2)
        .len()
        .min(usize::from(screen.height / 2));
    let area = take_bottom(&mut screen, height as u16);
    canvas.clear(area);
    canvas.paragraph(area.inner(Margin::new(1, 0)), text, style);
}
