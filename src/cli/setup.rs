//! The commands that install, check and back up tunewatch.

use super::session::{Session, message_of};
use super::{Cli, doctor, output};
use crate::config::{self, Home};
use crate::protocol;
use anyhow::{Context, Result};
use clap::CommandFactory;
use std::io::{self, Write};
use std::path::PathBuf;

const SYSTEMD_UNIT: &str = include_str!("../../scripts/tunewatch.service");
/// Where the shipped unit expects the program.
const UNIT_PROGRAM: &str = "%h/.cargo/bin/tunewatch";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check the settings, the library, sound, certificates and each station
    Doctor,
    /// Copy the library to a new file, also while the engine runs
    Backup { file: PathBuf },
    /// Print a settings file with every default and a comment on each
    #[command(after_help = "Example:\n  tunewatch settings > \"$(tunewatch settings --path)\"")]
    Settings {
        /// Print where the settings file belongs instead
        #[arg(long)]
        path: bool,
    },
    /// Print a systemd user unit that runs this program's engine
    SystemdUnit,
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  tunewatch completions bash > ~/.local/share/bash-completion/completions/tunewatch"
    )]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(
        after_help = "Examples:\n  tunewatch man | man -l -\n  tunewatch man ~/.local/share/man/man1"
    )]
    Man {
        /// Write a page for every command into this folder instead
        folder: Option<PathBuf>,
    },
}

pub fn run(command: Command, home: &Home, json: bool) -> Result<()> {
    let mut text = Vec::new();
    match command {
        Command::Doctor => doctor::run(home, json)?,
        Command::Backup { file } => {
            let reply =
                Session::new(home).call(protocol::Command::Backup(std::path::absolute(file)?))?;
            output::done(&message_of(reply)?, json)?;
        }
        Command::Settings { path: true } => {
            // The example in the help writes there straight away.
            home.settings()
                .parent()
                .map(std::fs::create_dir_all)
                .transpose()?;
            output::line(home.settings().display())?;
        }
        Command::Settings { path: false } => text = config::SAMPLE.into(),
        Command::SystemdUnit => {
            let program = format!("{:?}", std::env::current_exe()?).replace('%', "%%");
            text = SYSTEMD_UNIT.replace(UNIT_PROGRAM, &program).into();
        }
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "tunewatch", &mut text)
        }
        Command::Man { folder: None } => clap_mangen::Man::new(Cli::command()).render(&mut text)?,
        Command::Man {
            folder: Some(folder),
        } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
    }
    Ok(io::stdout().write_all(&text)?)
}
