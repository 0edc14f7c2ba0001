//! The command line. Each group of commands has a file, with its arguments and what it prints.

mod backup;
mod borrowed;
mod discover;
mod doctor;
mod library;
mod likes;
mod lists;
mod live;
mod log;
mod metrics;
mod output;
mod panics;
mod player;
mod recorder;
mod screen;
mod serve;
mod session;
mod setup;
mod stations;
mod summarize;

use crate::config::Home;
use crate::protocol::request;
use anyhow::Result;
use clap::Parser;
use session::Session;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  tunewatch demo                      try it, with no network
  tunewatch search --tag jazz         find stations
  tunewatch discover --like ~/Music   find those that sound like your music
  tunewatch add-station URL           add one
  tunewatch                           see them all; ? lists the keys
  tunewatch serve --detach            monitor without a screen
  ssh box tunewatch listen | mpv -    hear a distant engine

TUNEWATCH_HOME=DIR keeps the settings, library and socket under DIR.";

/// Listens to many radio stations at once, learns their songs from the air, and jumps to the one
/// that sounds like yours.
///
/// With no command it opens the screen, on the running engine or on one that stops when you quit.
#[derive(Parser)]
#[command(name = "tunewatch", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    /// Print JSON Lines
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Open the screen on stations of its own, with no network and no trace in your library
    Demo {
        /// Broadcast the audio files under this folder, in place of synthesised songs
        #[arg(long, value_name = "DIR")]
        music: Option<PathBuf>,
    },
    #[command(flatten)]
    Stations(stations::Command),
    Discover(discover::Args),
    #[command(flatten)]
    Likes(likes::Command),
    #[command(flatten)]
    Live(live::Command),
    /// Print the engine's state for Prometheus, or serve it
    #[command(after_help = "Example:\n  tunewatch metrics --listen 127.0.0.1:9477")]
    Metrics(metrics::Args),
    #[command(flatten)]
    Player(player::Command),
    #[command(flatten)]
    Library(library::Command),
    #[command(flatten)]
    Recorder(recorder::Command),
    Summarize(summarize::Args),
    #[command(flatten)]
    Setup(setup::Command),
}

pub fn main() -> ExitCode {
    if let Some(server) = crate::sound::respelled_pulse_server() {
        restart_with("PULSE_SERVER", &server);
    }
    match panics::as_errors(|| run(Cli::try_parse().unwrap_or_else(|error| usage(&error)))) {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::remark(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Changes a variable for this process, which cannot be done safely in place. It returns if it fails.
fn restart_with(variable: &str, value: &str) {
    use std::os::unix::process::CommandExt;
    let mut args = std::env::args_os();
    if let (Ok(program), Some(name)) = (std::env::current_exe(), args.next()) {
        let mut same = std::process::Command::new(program);
        let _ = same.arg0(name).args(args).env(variable, value).exec();
    }
}

/// Ends as clap does, except that an address which it quotes loses its secrets.
fn usage(error: &clap::Error) -> ! {
    let text = error.to_string();
    if error.use_stderr() && text.contains("://") {
        output::remark(text.trim_end().trim_start_matches("error: "));
        std::process::exit(error.exit_code());
    }
    error.exit()
}

fn run(Cli { json, command }: Cli) -> Result<ExitCode> {
    let home = Home::find()?;
    home.make_private();
    let mut session = Session::new(&home);
    let mut status = ExitCode::SUCCESS;
    match command {
        None => screen::run(&home)?,
        Some(Command::Demo { music }) => screen::demo(&home, music.as_deref())?,
        Some(Command::Stations(command)) => stations::run(command, &home, json)?,
        Some(Command::Discover(args)) => discover::run(args, &home, json)?,
        Some(Command::Likes(command)) => status = likes::run(command, &home, json, &mut session)?,
        Some(Command::Live(command)) => live::run(command, &home, json)?,
        Some(Command::Player(command)) => player::run(command, &home, json)?,
        Some(Command::Recorder(command)) => recorder::run(command, &home, json)?,
        Some(Command::Metrics(args)) => metrics::run(args, &home, json)?,
        Some(Command::Setup(command)) => setup::run(command, &home, json)?,
        Some(Command::Library(command)) => {
            status = library::run(command, json, &mut session)?;
        }
        Some(Command::Summarize(args)) => {
            status = summarize::run(args, json, &mut |song, options| {
                session.call(request::SummarizeSong { song, options })
            })?;
        }
    }
    Ok(status)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;

    #[test]
    fn the_arguments_are_consistent_and_all_are_described() {
        Cli::command().debug_assert();
        let mut bare = Vec::new();
        for command in Cli::command().get_subcommands() {
            assert!(command.get_about().is_some(), "{}", command.get_name());
            let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
            bare.extend(
                shown
                    .filter(|arg| arg.get_help().is_none())
                    .map(|arg| format!("{} {}", command.get_name(), arg.get_id())),
            );
        }
        assert!(bare.is_empty(), "no help for {bare:?}");
    }

    #[test]
    fn the_manual_names_every_command() {
        let manual = include_str!("../../docs/commands.md");
        for command in Cli::command().get_subcommands() {
            assert!(
                manual.contains(&format!("`{}", command.get_name())),
                "{}",
                command.get_name()
            );
        }
    }
}
