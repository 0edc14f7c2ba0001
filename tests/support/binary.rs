//! The real binary, in a home of its own.

// Each test file uses part of this.
#![allow(dead_code)]

use serde_json::Value;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_tunewatch");

/// Polls until `check` gives something. The deadline allows for a very busy machine.
#[track_caller]
pub fn wait_until<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(
            began.elapsed() < Duration::from_secs(120),
            "gave up waiting until {what}"
        );
        std::thread::sleep(
            (began.elapsed() / 4).clamp(Duration::from_millis(20), Duration::from_millis(500)),
        );
    }
}

/// The complete lines of JSON Lines.
pub fn rows(text: &str) -> Vec<Value> {
    let lines = text
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'));
    lines
        .map(|line| serde_json::from_str(line).expect(line))
        .collect()
}

/// Dropping it stops any engine that still runs there.
pub struct Tunewatch {
    folder: TempDir,
}

impl Tunewatch {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
        }
    }

    pub fn home(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home().join(name)
    }

    pub fn write_settings(&self, toml: &str) {
        fs::write(self.path("settings.toml"), toml).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command
            .args(args)
            .env("TUNEWATCH_HOME", self.home())
            .env("DBUS_SESSION_BUS_ADDRESS", "disabled:")
            .env("NO_PROXY", "*");
        command.current_dir(self.home()).stdin(Stdio::null());
        command
    }

    pub fn attempt(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        let output = self.attempt(args);
        assert!(
            output.status.success(),
            "{args:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The one line on standard error of a command that must fail.
    #[track_caller]
    pub fn refusal(&self, args: &[&str]) -> String {
        let output = self.attempt(args);
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            (output.status.code(), said.lines().count()),
            (Some(1), 1),
            "{args:?}: {said}"
        );
        said
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Vec<Value> {
        rows(&self.run(&[args, &["--json"]].concat()))
    }

    /// Runs `serve` and waits until it answers. Its events collect for [`Self::events`].
    pub fn serve(&self) -> Running {
        self.serve_with(|_| {})
    }

    pub fn serve_with(&self, adjust: impl FnOnce(&mut Command)) -> Running {
        let events = File::options()
            .create(true)
            .append(true)
            .open(self.path("events.jsonl"));
        let mut command = self.command(&["serve", "--json"]);
        adjust(command.stdout(events.unwrap()));
        let mut engine = Running(command.spawn().unwrap());
        wait_until("the engine answers", || {
            assert_eq!(engine.0.try_wait().unwrap(), None, "the engine ended");
            self.is_serving().then_some(())
        });
        engine
    }

    pub fn is_serving(&self) -> bool {
        self.attempt(&["status"]).status.success()
    }

    pub fn events(&self) -> Vec<Value> {
        rows(&fs::read_to_string(self.path("events.jsonl")).unwrap())
    }

    /// Waits until a channel's row of `status` satisfies `check`, and gives the row.
    #[track_caller]
    pub fn channel_when(&self, name: &str, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        wait_until(&format!("{name} {what}"), || {
            self.json(&["status"])
                .into_iter()
                .find(|row| row["name"] == name && check(row))
        })
    }
}

impl Drop for Tunewatch {
    fn drop(&mut self) {
        self.attempt(&["stop"]);
    }
}

/// Dropping it is `kill -9`.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
