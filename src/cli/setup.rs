//! The commands that install, check and back up tunewatch.

mod unit;

use super::{Cli, backup, doctor, output};
use crate::config::{self, Home};
use anyhow::{Context, Result};
use clap::CommandFactory;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check the settings, the library, sound, certificates and each station
    Doctor,
    /// Copy the library, kept summaries, stations and settings to a new file, also while the engine runs
    #[command(after_help = "Example:\n  tunewatch backup \"library-$(date +%F).db\"")]
    Backup {
        /// The copy, which must not exist yet
        file: PathBuf,
    },
    /// Put a backup in place, and keep what it replaces
    #[command(after_help = "Example:\n  tunewatch stop\n  tunewatch restore library-2026-05-01.db")]
    Restore {
        /// A backup, or a folder that an earlier restore kept
        file: PathBuf,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Print a settings file with every default and a comment on each
    #[command(after_help = "Example:\n  tunewatch settings > \"$(tunewatch settings --path)\"")]
    Settings {
        /// Print where the settings file belongs instead
        #[arg(long)]
        path: bool,
    },
    /// Print a systemd user unit that runs this program's engine
    #[command(
        after_help = "Example:\n  mkdir -p ~/.config/systemd/user\n  tunewatch systemd-unit > ~/.config/systemd/user/tunewatch.service\n  systemctl --user enable --now tunewatch"
    )]
    SystemdUnit,
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  tunewatch completions bash > ~/.local/share/bash-completion/completions/tunewatch"
    )]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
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
    let text = match command {
        Command::Doctor => return doctor::run(home, json),
        Command::Backup { file } => backup::backup(home, &file)?,
        Command::Restore { file, yes } => backup::restore(home, &file, yes)?,
        Command::Settings { path: true } => {
            // The example in the help writes there straight away.
            home.make_settings_folder()?;
            home.settings().display().to_string()
        }
        Command::Settings { path: false } => config::SAMPLE.into(),
        Command::SystemdUnit => unit::text(home)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tunewatch", &mut script);
            String::from_utf8(script)?
        }
        Command::Man { folder: None } => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page)?;
            String::from_utf8(page)?
        }
        Command::Man {
            folder: Some(folder),
        } => {
            std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
                .with_context(|| format!("cannot write to {}", folder.display()))?;
            format!("Wrote a page for each command to {}.", folder.display())
        }
    };
    Ok(output::done(text.trim_end(), json)?)
}
