//! One line of typed text, with a shell's editing keys.

use super::Canvas;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Position, Rect};
use unicode_width::UnicodeWidthChar;

/// Longer than any address that a server accepts in practice.
const MOST_CHARACTERS: usize = 2048;

#[derive(Clone, Debug, Default)]
pub struct LineEdit {
    text: Vec<char>,
    caret: usize,
}

impl LineEdit {
    pub fn new(text: &str) -> Self {
        let mut edit = Self::default();
        edit.insert(text);
        edit
    }

    pub fn text(&self) -> String {
        self.text.iter().collect::<String>().trim().to_owned()
    }

    pub fn insert(&mut self, text: &str) {
        let room = MOST_CHARACTERS - self.text.len();
        for character in text.chars().filter(|c| !c.is_control()).take(room) {
            self.text.insert(self.caret, character);
            self.caret += 1;
        }
    }

    pub fn press(&mut self, key: KeyEvent) {
        let (caret, end) = (self.caret, self.text.len());
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Left, _) => self.caret = caret.saturating_sub(1),
            (KeyCode::Right, _) => self.caret = end.min(caret + 1),
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => self.caret = 0,
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => self.caret = end,
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => {
                self.delete(caret.saturating_sub(1), caret)
            }
            (KeyCode::Delete, _) => self.delete(caret, end.min(caret + 1)),
            (KeyCode::Char('u'), true) => self.delete(0, caret),
            (KeyCode::Char('k'), true) => self.delete(caret, end),
            (KeyCode::Char('w'), true) => {
                let starts_word = |pair: &[char]| pair[0] == ' ' && pair[1] != ' ';
                let space = self.text[..caret].windows(2).rposition(starts_word);
                self.delete(space.map_or(0, |space| space + 1), caret);
            }
            (KeyCode::Char(character), false) => self.insert(character.encode_utf8(&mut [0; 4])),
            _ => {}
        }
    }

    fn delete(&mut self, from: usize, to: usize) {
        self.text.drain(from..to);
        self.caret = from;
    }

    /// Scrolls to keep the caret in view.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, is_address: bool) {
        let mut shown = self.text.clone();
        if is_address {
            hide_password(&mut shown);
        }
        let (mut start, mut before_caret) = (self.caret, 0);
        for character in shown[..self.caret].iter().rev() {
            let width = before_caret + character.width().unwrap_or(0) as u16;
            if width + 1 >= area.width {
                break;
            }
            (start, before_caret) = (start - 1, width);
        }
        canvas.text(area, String::from_iter(&shown[start..]), canvas.theme.text);
        canvas.caret = Some(Position::new(area.x + before_caret, area.y));
    }
}

/// A star for each character, so the caret keeps its place. Until the `@` is typed, whatever
/// follows the colon and cannot be a port is taken for a password.
fn hide_password(address: &mut [char]) {
    let scheme = address
        .windows(3)
        .position(|three| three == [':', '/', '/']);
    let authority = &mut address[scheme.map_or(0, |colon| colon + 3)..];
    let Some(colon) = authority
        .iter()
        .position(|&c| c == ':' || c == '/')
        .filter(|&at| authority[at] == ':')
    else {
        return;
    };
    let is_ipv6 = authority[0] == '[';
    let rest = &mut authority[colon + 1..];
    let is_port = rest
        .iter()
        .take_while(|&&c| c != '/')
        .all(char::is_ascii_digit);
    let end = match rest.iter().rposition(|&c| c == '@') {
        Some(at) => at,
        None if is_port || is_ipv6 => 0,
        None => rest.len(),
    };
    rest[..end].fill('*');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_hidden_while_it_is_typed_and_a_port_is_not() {
        for (typed, shown) in [
            (
                "http://me:secret@host:8000/a",
                "http://me:******@host:8000/a",
            ),
            ("http://me:sec", "http://me:***"),
            ("me:p@ss@host", "me:****@host"),
            ("http://host:8000/a:b", "http://host:8000/a:b"),
            ("http://[::1]:8000/", "http://[::1]:8000/"),
            ("http:/", "http:/"),
        ] {
            let mut address: Vec<char> = typed.chars().collect();
            hide_password(&mut address);
            assert_eq!(String::from_iter(address), shown);
        }
    }

    #[test]
    fn editing_works_on_characters_and_words() {
        let mut edit = LineEdit::new("夜に 駆ける\r\n fm");
        edit.press(KeyEvent::new(KeyCode::Char('w'), KeyModifiers::CONTROL));
        for code in [
            KeyCode::Home,
            KeyCode::Delete,
            KeyCode::Right,
            KeyCode::Char('é'),
        ] {
            edit.press(code.into());
        }
        assert_eq!(edit.text(), "にé 駆ける");
    }
}
