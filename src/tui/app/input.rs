//! Keys, the mouse and pasted text.

use super::{App, Overlay};
use crate::tui::Exit;
use crate::tui::keys::{Action, Key, View};
use crate::tui::views::Question;
use crate::tui::widgets::Hit;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, MouseButton, MouseEventKind};
use jiff::SignedDuration;
use ratatui::layout::Position;

const DOUBLE_CLICK: SignedDuration = SignedDuration::from_millis(400);

impl App {
    pub fn input(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key),
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollUp => self.choose(Action::Up),
                MouseEventKind::ScrollDown => self.choose(Action::Down),
                MouseEventKind::Down(MouseButton::Left) => {
                    self.click(Position::new(mouse.column, mouse.row))
                }
                _ => {}
            },
            _ => {}
        }
        self.settle();
    }

    fn press(&mut self, event: KeyEvent) {
        self.notice = None;
        let key = Key::from(event);
        if key == Key::INTERRUPT {
            self.exit = Some(Exit::Quit);
            return;
        }
        let action = self.look.keys.action(self.view, key);
        match self.overlay.take() {
            overlay if action == Some(Action::Suspend) && !key.is_text() => {
                self.overlay = overlay;
                self.act(Action::Suspend);
            }
            Some(Overlay::Prompt(prompt)) => self.type_into(prompt, event),
            Some(Overlay::Confirm(_, command)) => {
                if matches!(event.code, KeyCode::Char('y' | 'Y')) {
                    self.send(command);
                }
            }
            help_or_none => {
                self.overlay = help_or_none;
                if let Some(action) = action {
                    self.choose(action);
                }
            }
        }
    }

    /// An action from a key or the mouse. The help scrolls, or else makes way for it.
    fn choose(&mut self, action: Action) {
        match &mut self.overlay {
            None => self.act(action),
            Some(Overlay::Help(help)) => {
                if !help.scroll(action) {
                    self.overlay = None;
                    if !matches!(
                        action,
                        Action::Help | Action::Cancel | Action::Quit | Action::Play
                    ) {
                        self.act(action);
                    }
                }
            }
            Some(_) => {}
        }
    }

    fn click(&mut self, position: Position) {
        self.notice = None;
        let Some(&(_, hit)) = self.hits.iter().rfind(|(area, _)| area.contains(position)) else {
            return;
        };
        let now = self.link.now;
        let again = self
            .last_click
            .take()
            .is_some_and(|(last, then)| last == hit && now.duration_since(then) < DOUBLE_CLICK);
        let pane = self.views.pane(self.view);
        match hit {
            Hit::Action(action) => return self.choose(action),
            _ if self.overlay.is_some() => return,
            _ if again => return self.act(Action::Play),
            Hit::Row(index) => pane.cursor().select(index),
            _ => pane.pick(hit, &self.link),
        }
        self.last_click = Some((hit, now));
    }

    /// Pasted text is never taken for keys. On the channels, it is a station to add.
    fn paste(&mut self, text: &str) {
        match self.overlay.take() {
            Some(Overlay::Prompt(prompt)) => self.paste_into(prompt, text),
            None if self.view == View::Channels => self.ask(Question::StationAddress, text.trim()),
            other => self.overlay = other,
        }
    }
}
