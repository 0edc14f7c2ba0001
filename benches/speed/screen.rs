//! The screen, as a terminal sees it.

use crate::binary::{PROGRAM, Tunewatch};
use crate::measure::wall_seconds;
use anyhow::{Context, Result};
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// The screen in a pseudo-terminal of 80x24, which util-linux's `script` provides.
pub struct Screen {
    script: Child,
    output: mpsc::Receiver<Vec<u8>>,
}

impl Screen {
    pub fn open(home: &Tunewatch) -> Result<Self> {
        let line = format!("stty rows 24 cols 80; echo $$ > screen.pid; exec '{PROGRAM}'");
        let mut command = Command::new("script");
        command
            .args(["-qfc", &line, "/dev/null"])
            .current_dir(home.home());
        command
            .env("TUNEWATCH_HOME", home.home())
            .env("TERM", "xterm-256color")
            .env("COLORTERM", "truecolor");
        let mut script = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (mut terminal, (sender, output)) = (
            script.stdout.take().context("no output")?,
            mpsc::sync_channel(1024),
        );
        thread::spawn(move || {
            let mut bytes = vec![0; 1 << 16];
            while terminal
                .read(&mut bytes)
                .is_ok_and(|count| count > 0 && sender.send(bytes[..count].to_vec()).is_ok())
            {
            }
        });
        let screen = Self { script, output };
        screen.bytes_during(Duration::from_secs(2));
        Ok(screen)
    }

    pub fn pid(&self, home: &Tunewatch) -> Result<u32> {
        Ok(std::fs::read_to_string(home.path("screen.pid"))?
            .trim()
            .parse()?)
    }

    pub fn bytes_during(&self, time: Duration) -> usize {
        let end = Instant::now() + time;
        let next = || {
            self.output
                .recv_timeout(end.checked_duration_since(Instant::now())?)
                .ok()
        };
        std::iter::from_fn(next).map(|bytes| bytes.len()).sum()
    }

    /// From the key of a view, pressed in another, until the first row is drawn anew.
    pub fn answer_seconds(&mut self, view: &str) -> f64 {
        self.press(if view == "1" { "3" } else { "1" });
        self.bytes_during(Duration::from_millis(300));
        wall_seconds(|| {
            self.press(view);
            self.output
                .iter()
                .find(|bytes| bytes.windows(4).any(|start| start == b"\x1b[1;"))
        })
    }

    /// From a key until `text` is drawn.
    pub fn seconds_until(&mut self, key: &str, text: &str) -> Result<f64> {
        let (began, mut drawn) = (Instant::now(), Vec::new());
        self.press(key);
        while !String::from_utf8_lossy(&drawn).contains(text) {
            let more = self.output.recv_timeout(Duration::from_secs(20));
            drawn.extend(more.with_context(|| format!("{key} never drew {text:?}"))?);
        }
        Ok(began.elapsed().as_secs_f64())
    }

    fn press(&mut self, key: &str) {
        self.script
            .stdin
            .as_mut()
            .and_then(|keys| keys.write_all(key.as_bytes()).ok())
            .expect("the screen is open");
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.press("q");
        self.script.wait().ok();
    }
}
