//! A real terminal with a shell in it: a tmux server on a socket of its own.

// Each test file uses its own part of this.
#![allow(dead_code)]

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// Only a test that fails waits this long.
const DEADLINE: Duration = Duration::from_secs(90);

pub struct Terminal {
    folder: TempDir,
}

impl Terminal {
    /// The shell starts with none of the caller's environment but `PATH`, so no sound server,
    /// proxy or home of the user's is within reach.
    pub fn open(width: u16, height: u16) -> Self {
        let terminal = Self {
            folder: tempfile::tempdir().unwrap(),
        };
        let (width, height) = (width.to_string(), height.to_string());
        terminal.tmux(&["new-session", "-d", "-x", &width, "-y", &height, "exec sh"]);
        terminal
    }

    /// The shell's `HOME` and working folder.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Types a line and presses enter.
    pub fn enter(&self, line: &str) {
        self.tmux(&["send-keys", "-l", "--", line]);
        self.press("Enter");
    }

    /// Keys by tmux's names, with spaces between: "j Down C-c".
    pub fn press(&self, keys: &str) {
        for key in keys.split_whitespace() {
            self.tmux(&["send-keys", "--", key]);
        }
    }

    /// Reports a click as a terminal does. The top left cell is (0, 0).
    pub fn click(&self, x: u16, y: u16) {
        self.tmux(&["send-keys", "-l", &format!("\x1b[<0;{};{}M", x + 1, y + 1)]);
    }

    pub fn resize(&self, width: u16, height: u16) {
        self.tmux(&[
            "resize-window",
            "-x",
            &width.to_string(),
            "-y",
            &height.to_string(),
        ]);
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-J"])
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contains(text))
    }

    /// Returns the screen on which `holds` came true.
    #[track_caller]
    pub fn wait_until(&self, what: &str, holds: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let screen = self.screen();
            if holds(&screen) {
                return screen;
            }
            assert!(
                start.elapsed() < DEADLINE,
                "waited in vain for {what:?} on\n{screen}"
            );
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Whether the terminal is as a shell needs it: main screen, cursor, line wrap, no mouse
    /// reports, whole lines and echo.
    pub fn is_restored(&self) -> bool {
        let flags = self.ask("#{alternate_on} #{cursor_flag} #{wrap_flag} #{mouse_any_flag}");
        let modes = Command::new("stty")
            .args(["-a", "-F", &self.ask("#{pane_tty}")])
            .output()
            .unwrap();
        let modes = String::from_utf8_lossy(&modes.stdout);
        let is_on = |wanted| modes.split_whitespace().any(|mode| mode == wanted);
        flags == "0 1 1 0" && is_on("icanon") && is_on("echo")
    }

    /// Closes the terminal under whatever runs in it.
    pub fn hang_up(&self) {
        // It may be closed already.
        let _ = self.command().arg("kill-server").output();
    }

    fn ask(&self, format: &str) -> String {
        self.tmux(&["display-message", "-p", format])
            .trim()
            .to_owned()
    }

    fn command(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default());
        tmux.env("LANG", "C.UTF-8")
            .env("HOME", self.folder())
            .current_dir(self.folder());
        tmux.args(["-f", "/dev/null", "-S"])
            .arg(self.folder().join("tmux"));
        tmux
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let output = self
            .command()
            .args(arguments)
            .output()
            .expect("these tests need tmux");
        assert!(
            output.status.success(),
            "tmux {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.hang_up();
    }
}
