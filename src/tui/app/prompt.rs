//! Asking the user for a line of text.

use super::{App, Overlay};
use crate::protocol::request;
use crate::tui::keys::{Action, View};
use crate::tui::views::Question;
use crate::tui::widgets::{Canvas, LineEdit};
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

pub struct Prompt {
    question: Question,
    edit: LineEdit,
}

impl Prompt {
    pub fn draw(&self, canvas: &mut Canvas, line: Rect) {
        let theme = canvas.theme;
        let (label, example, verb) = match self.question {
            Question::StationAddress => ("Station URL", "a stream or a playlist", "adds"),
            Question::ChannelName(_) => ("New name", "", "renames"),
            Question::SongTitle(_) => ("Title", "Artist - Title", "renames"),
            Question::DirectoryWords => ("Find stations", "a name, a #tag or both", "searches"),
            Question::DiscoverWhere => {
                ("Discover among", "a #tag, a country, or nothing", "goes on")
            }
            Question::LikedFolder { .. } => (
                "Folder of music that you like",
                "such as ~/Music",
                "goes on",
            ),
            Question::Filter => ("Search", "", "keeps it"),
        };
        let mut area = canvas.text(line, format!(" {label}: "), theme.accent.bold());
        if line.width >= 80 {
            area = canvas.right(area, format!(" enter {verb}, esc cancels "), theme.faint);
        }
        if self.edit.text().is_empty() {
            canvas.text(area, example, theme.faint);
        }
        self.edit
            .draw(canvas, area, self.question == Question::StationAddress);
    }
}

impl App {
    pub(super) fn ask(&mut self, question: Question, start: &str) {
        let mut edit = LineEdit::new(start);
        if question == Question::StationAddress && start.is_empty() {
            edit.insert(&std::mem::take(&mut self.refused_address));
        }
        self.overlay = Some(Overlay::Prompt(Prompt { question, edit }));
    }

    pub(super) fn type_into(&mut self, mut prompt: Prompt, key: KeyEvent) {
        match key.code {
            KeyCode::Enter => self.answer(prompt.question, prompt.edit.text()),
            KeyCode::Esc => self.narrow(&prompt.question, String::new()),
            KeyCode::Up | KeyCode::Down if prompt.question == Question::Filter => {
                let up = key.code == KeyCode::Up;
                self.act(if up { Action::Up } else { Action::Down });
                self.keep_asking(prompt);
            }
            _ => {
                prompt.edit.press(key);
                self.keep_asking(prompt);
            }
        }
    }

    pub(super) fn paste_into(&mut self, mut prompt: Prompt, text: &str) {
        if prompt.question == Question::StationAddress && text.contains("://") {
            prompt.edit = LineEdit::new("");
        }
        prompt.edit.insert(text);
        self.keep_asking(prompt);
    }

    fn keep_asking(&mut self, prompt: Prompt) {
        self.narrow(&prompt.question, prompt.edit.text());
        self.overlay = Some(Overlay::Prompt(prompt));
    }

    fn narrow(&mut self, question: &Question, words: String) {
        let pane = self.views.pane(self.view);
        if let Some(filter) = pane
            .filter()
            .filter(|filter| *question == Question::Filter && **filter != words)
        {
            *filter = words;
            pane.cursor().select(0);
        }
    }

    fn answer(&mut self, question: Question, text: String) {
        match question {
            Question::DiscoverWhere => self.plan_discovery(&text),
            Question::LikedFolder { then_discover } => self.like_folder(&text, then_discover),
            _ if text.is_empty() => {}
            Question::Filter => {}
            Question::StationAddress => self.send(
                request::AddStation {
                    url: text,
                    name: None,
                }
                .into(),
            ),
            Question::ChannelName(channel) if channel == text => {}
            Question::ChannelName(channel) => {
                self.send(request::RenameChannel { channel, to: text }.into())
            }
            Question::SongTitle(song) => {
                self.send(request::RenameSong { song, title: text }.into())
            }
            Question::DirectoryWords => {
                self.views.directory.search(text, &mut self.link);
                self.show(View::Directory);
            }
        }
    }
}
