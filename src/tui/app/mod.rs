//! The screen's state. Input and the engine's messages go in; frames and requests come out.
//! It does no I/O and reads no clock, so tests drive it just as the terminal does.

mod actions;
mod discover;
mod frame;
mod input;
mod prompt;
mod replies;

use super::Exit;
use super::chrome::help::Help;
use super::keys::View;
use super::link::Link;
use super::look::Look;
use super::views::{Pane, Views};
use super::widgets::Hit;
use crate::protocol::{self, Ask, Request, request};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use prompt::Prompt;
use ratatui::layout::Rect;

/// The engine's figures change twice a second; asking twice as often keeps the clocks even.
const SNAPSHOT_INTERVAL_MS: u32 = 250;
const LOW_BANDWIDTH_INTERVAL_MS: u32 = 1000;
/// A plain notice stays this long, and for each character the time to read it.
const NOTICE_TIME: SignedDuration = SignedDuration::from_millis(2500);
const READING_TIME: SignedDuration = SignedDuration::from_millis(50);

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
    Confirm(String, Request),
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
            let reading = NOTICE_TIME + READING_TIME * notice.text.chars().count() as i32;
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
            self.link.want(request::Song(song));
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
}
