//! The screen and `listen` through a real sshd.

#[path = "support/binary.rs"]
mod binary;
#[path = "support/marked.rs"]
mod marked;
#[path = "support/pulse.rs"]
mod pulse;
#[path = "support/sshd.rs"]
mod sshd;
#[path = "support/terminal.rs"]
mod terminal;
#[path = "support/wav_station.rs"]
mod wav_station;

use binary::{PROGRAM, Tunewatch, wait_until};
use marked::{Ear, Mark};
use pulse::Pulse;
use sshd::Sshd;
use terminal::Terminal;

/// A machine with two stations and a sound card.
struct Machine {
    tunewatch: Tunewatch,
    sshd: Sshd,
    pulse: Pulse,
}

impl Machine {
    fn new() -> Self {
        let (tunewatch, pulse) = (Tunewatch::new(), Pulse::start());
        for (name, mark) in [("Rock FM", Mark::First), ("Dance FM", Mark::Second)] {
            let url = wav_station::serve(&mark.song(60.0), 25.0);
            tunewatch.run(&["add-station", &url, "--name", name]);
        }
        let [(variable, server)] = pulse.env();
        let sshd = Sshd::start(&[
            ("TUNEWATCH_HOME", tunewatch.home().to_str().unwrap()),
            ("NO_PROXY", "*"),
            (variable, server.to_str().unwrap()),
        ]);
        Self {
            tunewatch,
            sshd,
            pulse,
        }
    }

    fn log_in(&self) -> Terminal {
        let terminal = Terminal::open(100, 24);
        terminal.enter(&self.sshd.line(PROGRAM));
        terminal.wait_for("Dance FM");
        terminal
    }

    fn wait_until_playing(&self, name: &str) {
        self.tunewatch
            .channel_when(name, "plays", |row| row["playing"] == true);
    }

    fn listen_for(&self, mark: Mark) {
        let mut listen = self.sshd.spawn(&format!("{PROGRAM} listen"));
        Ear::new(listen.0.stdout.take().unwrap()).until(mark);
    }
}

#[test]
fn a_jump_outlasts_a_dropped_connection_and_is_heard_through_listen() {
    let machine = Machine::new();
    let mut serve = machine.sshd.spawn(&format!("{PROGRAM} serve --detach"));
    assert!(serve.0.wait().unwrap().success());
    for name in ["Rock FM", "Dance FM"] {
        machine
            .tunewatch
            .channel_when(name, "has a song", |row| row["song"].is_u64());
    }

    let terminal = machine.log_in();
    terminal.press("Enter");
    machine.wait_until_playing("Rock FM");
    machine.listen_for(Mark::First);
    terminal.press("J");
    machine.wait_until_playing("Dance FM");
    terminal.hang_up();

    let terminal = machine.log_in();
    machine.listen_for(Mark::Second);
    terminal.press("b");
    machine.listen_for(Mark::First);
    terminal.press("q");
    terminal.wait_until("the shell", |screen| !screen.contains("Dance FM"));
    assert!(machine.tunewatch.is_serving());
}

#[test]
fn a_screen_over_ssh_opens_no_device_and_takes_its_engine_with_it() {
    let machine = Machine::new();
    let terminal = machine.log_in();
    terminal.press("Enter");
    machine.listen_for(Mark::First);
    terminal.wait_for("tunewatch listen");
    assert_eq!(machine.pulse.streams(), 0);

    terminal.hang_up();
    wait_until("the engine stops", || {
        (!machine.tunewatch.is_serving()).then_some(())
    });
}

#[test]
fn one_key_leaves_the_engine_running_after_the_login_ends() {
    let machine = Machine::new();
    let terminal = machine.log_in();
    terminal.press("Enter D");
    terminal.wait_for("The engine runs on");
    terminal.hang_up();
    machine.listen_for(Mark::First);
}

#[test]
fn serve_saves_everything_when_its_connection_drops() {
    let (machine, terminal) = (Machine::new(), Terminal::open(100, 24));
    terminal.enter(&machine.sshd.line(&format!("{PROGRAM} serve")));
    terminal.wait_for("Rock FM: live");
    terminal.hang_up();
    wait_until("the engine has stopped in good order", || {
        let log = std::fs::read_to_string(machine.tunewatch.path("tunewatch.log")).ok()?;
        log.ends_with("stopped\n").then_some(())
    });
}
