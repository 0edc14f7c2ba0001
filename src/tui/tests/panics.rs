//! Panics in a real terminal. The test runs itself there, since the binary has no way to panic.

#[path = "../../../tests/support/terminal.rs"]
mod tmux;

use crate::tui::terminal::Terminal;
use ratatui::style::Style;

const INSIDE: &str = "TUNEWATCH_TEST_INSIDE_TERMINAL";

#[test]
fn a_panic_while_drawing_restores_the_terminal_and_one_on_a_worker_leaves_it_alone() {
    if std::env::var_os(INSIDE).is_some() {
        let mut terminal = Terminal::take_over(true).unwrap();
        assert!(std::thread::spawn(|| panic!("in a worker")).join().is_err());
        let paint = |buffer: &mut ratatui::buffer::Buffer| {
            for y in 0..buffer.area.height {
                buffer.set_string(0, y, "still drawing", Style::new());
            }
            None
        };
        terminal.draw(paint).unwrap();
        while !crossterm::event::read().unwrap().is_key() {}
        terminal.draw(|_| panic!("in a view")).unwrap();
    }
    let terminal = tmux::Terminal::open(100, 60);
    let tests = std::env::current_exe().unwrap();
    terminal.enter(&format!(
        "{INSIDE}=1 '{}' --nocapture tui::tests::panics",
        tests.display()
    ));
    terminal.wait_for("still drawing");
    assert!(!terminal.is_restored());
    terminal.resize(120, 70);
    terminal.press("x");
    let screen = terminal.wait_for("test result");
    assert!(
        screen.contains("in a view") && !screen.contains("in a worker"),
        "{screen}"
    );
    assert!(
        terminal.is_restored() && !screen.contains("still drawing"),
        "{screen}"
    );
}
