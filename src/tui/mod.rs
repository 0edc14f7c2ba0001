//! The screen. It is a client of the engine like any other, so it is the same attached or not.
//!
//! `app` holds the state and does no I/O. This module runs it: `inputs` queues what happens,
//! `pace` says when to draw, and `terminal` writes what changed.

mod app;
mod chrome;
mod inputs;
mod keys;
mod link;
mod look;
mod pace;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod views;
mod widgets;
mod words;

use crate::config::{self, Home, ScreenSettings};
use crate::remote::Client;
use anyhow::{Context, Result, bail};
use app::{App, BeforeFrame, Circumstances};
use inputs::{Input, Inputs};
use jiff::ZonedDateTime;
use look::Look;
use pace::Pace;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};
use terminal::Terminal;

/// With nothing happening, the screen still wakes this often for notices and a lost terminal.
const IDLE_TICK: Duration = Duration::from_secs(1);
/// A burst of input is taken in one go up to here, so that a frame still gets its turn.
const MOST_INPUTS_A_FRAME: usize = 64;
const LISTEN_COMMAND: &str = "tunewatch listen | mpv -";
const NO_TERMINAL: &str = "cannot use the terminal";

pub struct Options {
    /// Where the user's choice of theme is saved.
    home: Home,
    look: Look,
    mouse: bool,
    circumstances: Circumstances,
}

impl Options {
    /// Fails if the keys or the themes are wrong.
    pub fn new(home: &Home, settings: &ScreenSettings) -> Result<Self> {
        let named_home = Some(home).filter(|_| !variable(Home::VARIABLE).is_empty());
        Ok(Self {
            home: home.clone(),
            look: Look::new(home, settings, variable)?,
            mouse: settings.mouse,
            circumstances: Circumstances {
                listen_command: listen_command(named_home),
                ..Circumstances::default()
            },
        })
    }

    /// Whether the engine stops with this screen unless it is left running.
    pub fn owning_engine(mut self, owns: bool) -> Self {
        self.circumstances.owns_engine = owns;
        self
    }

    pub fn for_demo(mut self, demo_home: &Home) -> Self {
        self.circumstances.demo = true;
        self.circumstances.listen_command = listen_command(Some(demo_home));
        self
    }
}

/// How the user left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// By a key, a signal or a hang-up.
    Quit,
    LeaveRunning,
    /// The user has no stations and chose the demo.
    Demo,
}

/// Shows the engine until the user leaves. The terminal is restored on every way out.
pub fn run(client: Client, options: Options) -> Result<Exit> {
    let first_theme = options.look.theme().name.clone();
    let mut app = App::new(options.look, options.circumstances, ZonedDateTime::now());
    let inputs = Inputs::start(client)?;
    let terminal = Terminal::take_over(options.mouse).context(NO_TERMINAL)?;
    let exit = match show(&mut app, &inputs, terminal) {
        // A terminal that was closed fails whatever is done to it.
        Err(_) if !io::stdout().is_terminal() => Ok(Exit::Quit),
        exit => exit,
    };
    inputs.finish();
    let theme = &app.look.theme().name;
    if *theme != first_theme
        && let Err(error) = config::save_theme(&options.home, theme)
    {
        let _ = writeln!(io::stderr(), "The theme was not saved: {error}");
    }
    exit
}

fn show(app: &mut App, inputs: &Inputs, mut terminal: Terminal) -> Result<Exit> {
    let mut pace = Pace::new(app.look.low_bandwidth, Instant::now());
    loop {
        // A hang-up brings no signal to a process that has left its session.
        if !io::stdout().is_terminal() {
            return Ok(Exit::Quit);
        }
        match app.before_frame.take() {
            Some(BeforeFrame::Wipe) => terminal.wipe(),
            Some(BeforeFrame::Suspend) => terminal = terminal.suspend().context(NO_TERMINAL)?,
            None => {}
        }
        let mut wait = pace.wait(Instant::now());
        if wait.is_zero() {
            let mut cells = 0;
            let drawn = terminal.draw(|buffer| {
                cells = buffer.area.area();
                app.draw(buffer)
            });
            pace.drew(drawn.context(NO_TERMINAL)?, cells, Instant::now());
            wait = IDLE_TICK;
        }
        app.take_asks().into_iter().for_each(|ask| inputs.send(ask));
        let first = inputs.queue.recv_timeout(wait.min(IDLE_TICK)).ok();
        app.tick(ZonedDateTime::now());
        for input in first
            .into_iter()
            .chain(inputs.queue.try_iter().take(MOST_INPUTS_A_FRAME))
        {
            match input {
                Input::Terminal(event) => {
                    pace.user_acted(Instant::now());
                    app.input(event);
                }
                Input::Engine(message) => app.receive(message),
                Input::EngineGone(error) => bail!("{error}; run `tunewatch` to start again"),
                Input::Stop => app.exit = Some(Exit::Quit),
            }
            if let Some(exit) = app.exit {
                app.take_asks().into_iter().for_each(|ask| inputs.send(ask));
                return Ok(exit);
            }
        }
    }
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

/// The command for the machine that the user sits at. `home` is given if it is not the usual one.
fn listen_command(home: Option<&Home>) -> String {
    let settings = home.map(Home::settings);
    let folder = settings.as_ref().and_then(|settings| settings.parent());
    let home = folder.map(|folder| format!("{}={} ", Home::VARIABLE, folder.display()));
    let ssh = (!variable("SSH_CONNECTION").is_empty()).then(|| {
        format!(
            "ssh {} ",
            rustix::system::uname().nodename().to_string_lossy()
        )
    });
    format!(
        "{}{}{LISTEN_COMMAND}",
        ssh.unwrap_or_default(),
        home.unwrap_or_default()
    )
}
