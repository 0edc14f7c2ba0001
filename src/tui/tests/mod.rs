//! Presses keys in the real app, and reads its frames.

mod channels;
mod chrome;
mod discover;
mod engine;
mod lists;
mod panics;
mod queries;
mod reports;
mod robustness;
mod summary;
mod views;
mod world;

use super::app::{App, Circumstances};
use super::keys::Key;
use super::look::Look;
use crate::config::{Home, ScreenSettings};
use crate::protocol::{Message, Request, request};
use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use engine::Engine;
use jiff::{SignedDuration, ZonedDateTime, tz::TimeZone};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;
use world::NOW;

struct Session {
    app: App,
    engine: Engine,
    area: Rect,
    now: ZonedDateTime,
}

impl Session {
    fn new(engine: Engine) -> Self {
        Self::with(
            engine,
            &ScreenSettings::default(),
            ("COLORTERM", "truecolor"),
        )
    }

    fn with(engine: Engine, settings: &ScreenSettings, variable: (&str, &str)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let environment = |name: &str| {
            if name == variable.0 {
                variable.1.into()
            } else {
                String::new()
            }
        };
        let look = Look::new(&Home::at(folder.path()), settings, environment).unwrap();
        let circumstances = Circumstances {
            owns_engine: true,
            demo: false,
            listen_command: "ssh box tunewatch listen | mpv -".into(),
        };
        let now = NOW.to_zoned_datetime(TimeZone::UTC);
        let mut session = Self {
            app: App::new(look, circumstances, now.clone()),
            engine,
            area: Rect::new(0, 0, 80, 24),
            now,
        };
        session.exchange();
        session
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.area = Rect::new(0, 0, width, height);
        self.exchange()
    }

    fn frame(&mut self) -> Buffer {
        let mut buffer = Buffer::empty(self.area);
        self.app.draw(&mut buffer);
        buffer
    }

    /// Lets the app and the engine talk until the app has nothing more to ask.
    fn exchange(&mut self) -> &mut Self {
        for round in 0..10 {
            self.frame();
            let asks = self.app.take_asks();
            if asks.is_empty() && round > 0 {
                return self;
            }
            for reply in asks.into_iter().filter_map(|ask| self.engine.answer(ask)) {
                self.app.receive(reply);
            }
            self.app
                .receive(Message::Snapshot(Box::new(self.engine.snapshot())));
        }
        panic!("the screen never stops asking");
    }

    /// Time passes with no word from the engine.
    fn wait(&mut self, milliseconds: i64) -> &mut Self {
        self.now += SignedDuration::from_millis(milliseconds);
        self.app.tick(self.now.clone());
        self
    }

    fn input(&mut self, event: Event) -> &mut Self {
        self.app.input(event);
        self.exchange()
    }

    /// Keys as the settings write them, with spaces between.
    fn press(&mut self, keys: &str) -> &mut Self {
        for name in keys.split_whitespace() {
            self.input(key(name));
        }
        self
    }

    fn write(&mut self, text: &str) -> &mut Self {
        for character in text.chars() {
            self.input(Event::Key(KeyCode::Char(character).into()));
        }
        self
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.input(Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }))
    }

    fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.text();
        let found = (0..)
            .zip(screen.lines())
            .find_map(|(y, line)| Some((line[..line.find(text)?].width(), y)));
        let (x, y) = found.unwrap_or_else(|| panic!("no {text:?} in\n{screen}"));
        self.mouse(MouseEventKind::Down(MouseButton::Left), x as u16, y)
    }

    fn text(&mut self) -> String {
        let frame = self.frame();
        let mut text = String::new();
        for y in 0..frame.area.height {
            let (mut line, mut x) = (String::new(), 0);
            while let Some(cell) = frame.cell((x, y)) {
                line += cell.symbol();
                x += cell.symbol().width().max(1) as u16;
            }
            text += line.trim_end();
            text.push('\n');
        }
        text
    }

    #[track_caller]
    fn shows(&mut self, wanted: &str) -> &mut Self {
        let screen = self.text();
        assert!(screen.contains(wanted), "no {wanted:?} in\n{screen}");
        self
    }

    #[track_caller]
    fn lacks(&mut self, unwanted: &str) -> &mut Self {
        let screen = self.text();
        assert!(!screen.contains(unwanted), "{unwanted:?} in\n{screen}");
        self
    }

    /// Checks all the commands since the last such check.
    #[track_caller]
    fn sent(&mut self, commands: &[Request]) -> &mut Self {
        assert_eq!(std::mem::take(&mut self.engine.commands), commands);
        self
    }
}

fn key(name: &str) -> Event {
    Event::Key(Key::parse(name).unwrap().event())
}

fn varied() -> Session {
    Session::new(Engine::varied())
}

fn play(channel: &str) -> Request {
    request::Play(channel.into()).into()
}
