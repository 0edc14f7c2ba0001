//! The real terminal: taken over, written only where it changed, and always given back.

use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::style::Print;
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue};
use parking_lot::Mutex;
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use rustix::process::{Signal, kill_current_process_group};
use std::io::{self, Write, stdout};
use std::sync::Once;
use std::thread::{self, ThreadId};

// Clicks and the wheel only. crossterm's own command also reports every movement, which would
// flood a slow link.
const REPORT_MOUSE: &str = "\x1b[?1000h\x1b[?1006h";
const IGNORE_MOUSE: &str = "\x1b[?1006l\x1b[?1000l";

/// The thread that draws, while the terminal is taken over.
static OWNER: Mutex<Option<ThreadId>> = Mutex::new(None);

/// Gives the terminal back when it is dropped.
pub struct Terminal {
    screen: Screen,
    mouse: bool,
}

impl Terminal {
    pub fn take_over(mouse: bool) -> io::Result<Self> {
        static PANIC_HOOK: Once = Once::new();
        PANIC_HOOK.call_once(install_panic_hook);
        terminal::enable_raw_mode()?;
        *OWNER.lock() = Some(thread::current().id());
        let terminal = Self {
            screen: Screen::default(),
            mouse,
        };
        // Without line wrap, a title that the terminal takes to be wider cannot push rows down.
        execute!(
            stdout(),
            EnterAlternateScreen,
            DisableLineWrap,
            EnableBracketedPaste,
            Print(if mouse { REPORT_MOUSE } else { "" })
        )?;
        Ok(terminal)
    }

    /// Returns the number of bytes written.
    pub fn draw(
        &mut self,
        paint: impl FnOnce(&mut Buffer) -> Option<Position>,
    ) -> io::Result<usize> {
        let (width, height) = terminal::size()?;
        let bytes = self.screen.update(Rect::new(0, 0, width, height), paint)?;
        let mut out = stdout().lock();
        out.write_all(&bytes)?;
        out.flush()?;
        Ok(bytes.len())
    }

    /// Makes the next frame a whole one.
    pub fn wipe(&mut self) {
        self.screen = Screen::default();
    }

    /// Hands the terminal to the shell, and returns when the job is in the foreground again.
    pub fn suspend(self) -> io::Result<Self> {
        let mouse = self.mouse;
        drop(self);
        // The whole job, or a script that started us would keep the shell waiting.
        kill_current_process_group(Signal::TSTP)?;
        Self::take_over(mouse)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

/// What the terminal shows. Unlike ratatui's own terminal it writes nothing for an unchanged
/// frame, tells how much it wrote, and does not panic when dropped after a hang-up.
#[derive(Default)]
pub struct Screen {
    shown: Buffer,
    caret: Option<Position>,
}

impl Screen {
    /// The bytes that turn the last frame into the one that `paint` draws.
    pub fn update(
        &mut self,
        area: Rect,
        paint: impl FnOnce(&mut Buffer) -> Option<Position>,
    ) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.shown.area != area {
            queue!(bytes, Clear(ClearType::All))?;
            self.shown = Buffer::empty(area);
        }
        let mut frame = Buffer::empty(area);
        let caret = paint(&mut frame);
        let changes = self.shown.diff(&frame);
        if !changes.is_empty() || caret != self.caret {
            queue!(bytes, cursor::Hide)?;
            CrosstermBackend::new(&mut bytes).draw(changes.into_iter())?;
            if let Some(Position { x, y }) = caret {
                queue!(bytes, cursor::MoveTo(x, y), cursor::Show)?;
            }
        }
        (self.shown, self.caret) = (frame, caret);
        Ok(bytes)
    }
}

fn give_back() {
    if OWNER.lock().take().is_some() {
        // After a hang-up these fail, and there is nobody left to tell.
        let _ = execute!(
            stdout(),
            Print(IGNORE_MOUSE),
            DisableBracketedPaste,
            EnableLineWrap,
            // Else a console with one screen keeps the last frame, and so does tmux after a resize.
            Clear(ClearType::All),
            cursor::MoveTo(0, 0),
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}

/// A panic while drawing is printed on the restored terminal. One on another thread does not end
/// the screen, so it must not write over it.
fn install_panic_hook() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let owner = *OWNER.lock();
        if owner.is_some_and(|owner| owner != thread::current().id()) {
            tracing::error!("{panic}");
        } else {
            give_back();
            print(panic);
        }
    }));
}
