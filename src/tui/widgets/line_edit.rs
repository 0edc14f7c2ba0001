//! One line of typed text. tui-input does the editing, with a shell's keys. This bounds the line,
//! keeps control codes out of it, and draws it with any password hidden.

use super::Canvas;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Position, Rect};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};
use unicode_width::UnicodeWidthChar;

/// Longer than any address that a server accepts in practice.
const MOST_CHARACTERS: usize = 2048;

#[derive(Clone, Debug, Default)]
pub struct LineEdit(Input);

impl LineEdit {
    pub fn new(text: &str) -> Self {
        let mut edit = Self::default();
        edit.insert(text);
        edit
    }

    pub fn text(&self) -> String {
        self.0.value().trim().to_owned()
    }

    pub fn insert(&mut self, text: &str) {
        let room = MOST_CHARACTERS.saturating_sub(self.0.value().chars().count());
        for character in text.chars().filter(|c| !c.is_control()).take(room) {
            self.0.handle(InputRequest::InsertChar(character));
        }
    }

    pub fn press(&mut self, key: KeyEvent) {
        let before = self.0.clone();
        match to_input_request(&Event::Key(key)) {
            Some(InputRequest::InsertChar(typed)) => self.insert(typed.encode_utf8(&mut [0; 4])),
            // As in a shell, what follows the caret stays.
            _ if (key.code, key.modifiers) == (KeyCode::Char('u'), KeyModifiers::CONTROL) => {
                let kept = before.value().chars().skip(before.cursor());
                self.0 = Input::new(kept.collect()).with_cursor(0);
            }
            Some(request) => drop(self.0.handle(request)),
            None => {}
        }
        // Pasting back what was deleted can double the line again and again.
        if self.0.value().chars().count() > MOST_CHARACTERS {
            self.0 = before;
        }
    }

    /// Scrolls to keep the caret in view.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, is_address: bool) {
        let (mut shown, caret): (Vec<char>, _) =
            (self.0.value().chars().collect(), self.0.cursor());
        if is_address {
            hide_secrets(&mut shown);
        }
        let (mut start, mut before_caret) = (caret, 0);
        for character in shown[..caret].iter().rev() {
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

/// A star for each character, so the caret keeps its place. Tokens come after a `?` or a `;`.
fn hide_secrets(address: &mut [char]) {
    hide_password(address);
    if let Some(mark) = address.iter().position(|&c| c == '?' || c == ';') {
        address[mark + 1..].fill('*');
    }
}

/// Until the `@` is typed, whatever follows the colon and cannot be a port is taken for a password.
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
            ("http://host/a?key=1", "http://host/a?*****"),
        ] {
            let mut address: Vec<char> = typed.chars().collect();
            hide_secrets(&mut address);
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
        edit.press(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL));
        assert_eq!(edit.text(), "駆ける");
    }

    #[test]
    fn the_line_is_bounded_however_it_grows() {
        let mut edit = LineEdit::new(&"a".repeat(MOST_CHARACTERS + 5));
        for key in ['a', 'k', 'y', 'y'] {
            edit.press(KeyEvent::new(KeyCode::Char(key), KeyModifiers::CONTROL));
        }
        edit.press(KeyCode::Char('b').into());
        assert_eq!(edit.text(), "a".repeat(MOST_CHARACTERS));
    }
}
