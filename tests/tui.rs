//! The real binary in a real terminal.

#[path = "support/binary.rs"]
mod binary;
#[path = "support/terminal.rs"]
mod terminal;

use binary::{PROGRAM, Tunewatch, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use std::fs;
use terminal::Terminal;

/// A terminal, and a home that has no stations yet and opens no sound device.
struct User {
    terminal: Terminal,
    tunewatch: Tunewatch,
}

impl User {
    fn new(settings: &str) -> Self {
        let (terminal, tunewatch) = (Terminal::open(80, 24), Tunewatch::new());
        tunewatch.write_settings(&format!("[playback]\noutput = 'none'\n{settings}"));
        terminal.enter(&format!(
            "export TUNEWATCH_HOME='{}'",
            tunewatch.home().display()
        ));
        Self {
            terminal,
            tunewatch,
        }
    }

    /// Starts tunewatch in the terminal, which afterwards prints its exit status.
    fn start(&self) {
        self.terminal.enter(&format!(
            r#"clear; sh -c 'echo $$ >pid; exec "$0"' '{PROGRAM}'; echo "ended with $?""#
        ));
    }

    fn open_screen(&self) {
        self.start();
        self.terminal.wait_for("No stations yet");
        assert!(!self.terminal.is_restored());
    }

    #[track_caller]
    fn wait_for_exit(&self, status: u8) -> String {
        let screen = self.terminal.wait_for(&format!("ended with {status}"));
        assert!(self.terminal.is_restored());
        screen
    }

    fn wait_for_the_engine_to_stop(&self) {
        wait_until("the engine stops", || {
            (!self.tunewatch.is_serving()).then_some(())
        });
    }
}

#[test]
fn a_new_user_goes_from_the_empty_screen_through_the_demo() {
    let user = User::new("");
    let terminal = &user.terminal;
    user.open_screen();
    terminal.press("Enter");
    terminal.wait_for("sounds like");
    terminal.wait_for("◀J");
    terminal.press("Enter");
    let playing = |screen: &str| screen.lines().position(|line| line.starts_with("▌▶"));
    let before = playing(&terminal.wait_for("▌▶"));
    terminal.wait_for("◀J");
    terminal.press("J");
    terminal.wait_until("another channel playing", |screen| {
        playing(screen).is_some_and(|row| Some(row) != before)
    });
    terminal.press("4");
    terminal.wait_for("The station said");
    terminal.click(26, 0);
    terminal.wait_for("[3 Songs]");
    terminal.resize(160, 50);
    terminal.wait_until("a wide frame", |screen| {
        screen
            .lines()
            .nth(49)
            .is_some_and(|line| line.contains("q quit"))
    });
    terminal.press("q");
    user.wait_for_exit(0);
    assert!(
        user.tunewatch.json(&["songs"]).is_empty(),
        "the demo left a trace"
    );
}

#[test]
fn a_station_is_added_renamed_paused_and_removed_without_leaving_the_screen() {
    let demo = tunewatch::demo::serve(None).unwrap();
    let user = User::new("");
    let terminal = &user.terminal;
    user.open_screen();
    terminal.press("a");
    terminal.enter(&demo.stations[0].url);
    terminal.wait_for("♪");
    terminal.press("r C-u");
    terminal.enter("夜のラジオ");
    terminal.wait_for("▌  夜のラジオ");
    terminal.press("p");
    terminal.wait_for("It costs no bandwidth");
    assert!(
        fs::read_to_string(user.tunewatch.path("stations.toml"))
            .unwrap()
            .contains("夜のラジオ")
    );
    terminal.press("d y");
    terminal.wait_for("No stations yet");
}

#[test]
fn signals_restore_the_terminal_and_stop_the_engine() {
    let user = User::new("");
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        user.open_screen();
        let pid = fs::read_to_string(user.terminal.folder().join("pid")).unwrap();
        kill_process(Pid::from_raw(pid.trim().parse().unwrap()).unwrap(), signal).unwrap();
        user.wait_for_exit(0);
        user.wait_for_the_engine_to_stop();
    }
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_and_the_engine_goes_on_until_fg() {
    let user = User::new("");
    let terminal = &user.terminal;
    terminal.enter(&format!("'{PROGRAM}'"));
    terminal.wait_for("No stations yet");
    terminal.press("C-z");
    terminal.wait_for("Stopped");
    assert!(terminal.is_restored());
    let demo = tunewatch::demo::serve(None).unwrap();
    user.tunewatch
        .run(&["add-station", &demo.stations[0].url, "--name", "Meanwhile"]);
    terminal.enter("clear; fg");
    terminal.wait_for("▌  Meanwhile");
    assert!(!terminal.is_restored());
    terminal.press("C-z");
    terminal.wait_for("Stopped");
    terminal.hang_up();
    user.wait_for_the_engine_to_stop();
}

#[test]
fn closing_the_terminal_stops_the_engine() {
    let user = User::new("");
    user.open_screen();
    assert!(user.tunewatch.is_serving());
    user.terminal.hang_up();
    user.wait_for_the_engine_to_stop();
}

#[test]
fn an_engine_left_running_outlives_its_screens_until_it_is_stopped() {
    let user = User::new("");
    for key in ["D", "q"] {
        user.open_screen();
        user.terminal.press(key);
        user.wait_for_exit(0);
        assert!(user.tunewatch.is_serving());
    }
    user.open_screen();
    user.tunewatch.run(&["stop"]);
    assert!(user.wait_for_exit(1).contains("the engine has stopped"));
}

#[test]
fn the_chosen_theme_is_kept() {
    let user = User::new("");
    user.open_screen();
    user.terminal.press("t q");
    user.wait_for_exit(0);
    assert!(
        fs::read_to_string(user.tunewatch.path("settings.toml"))
            .unwrap()
            .contains("light")
    );
}

#[test]
fn a_clash_of_keys_or_an_unknown_theme_is_refused_before_anything_starts() {
    for (settings, cause) in [
        ("[keys]\njump = 'q'", "bound to both `jump` and `quit`"),
        ("[screen]\ntheme = 'sepia'", "high-contrast"),
    ] {
        let user = User::new(settings);
        user.start();
        let screen = user.wait_for_exit(1);
        assert!(
            screen.contains("settings.toml") && screen.contains(cause),
            "{screen}"
        );
        assert!(!user.tunewatch.is_serving());
    }
}
