//! The `backup` and `restore` commands.

use super::output;
use super::session::{Writer, running_engine};
use crate::backup;
use crate::config::Home;
use crate::files::shown;
use crate::protocol::request;
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;

const ENGINE_RUNS: &str = "an engine is running; end it with `tunewatch stop`, then restore";

pub fn backup(home: &Home, file: &Path) -> Result<String> {
    let file = std::path::absolute(file)?;
    Ok(match running_engine(home)? {
        Some(mut engine) => engine.call(request::Backup(file))?,
        None => backup::write(home, None, &file)?,
    })
}

pub fn restore(home: &Home, file: &Path, yes: bool) -> Result<String> {
    let name = shown(file);
    (file
        .metadata()
        .map_err(|error| anyhow::anyhow!(error.kind())))
    .with_context(|| format!("cannot read {name}"))?;
    ensure!(running_engine(home)?.is_none(), ENGINE_RUNS);
    let question = format!("Replace the library, the stations and the settings with {name}?");
    if !yes && !output::confirms(&question)? {
        bail!("nothing was changed. Answer y, or pass --yes, to restore");
    }
    let Writer::Us(lock) = Writer::find(home)? else {
        bail!(ENGINE_RUNS);
    };
    let restored = backup::restore(home, &lock, file)?;
    let mut message = format!("Restored {name}.");
    if !restored.configuration {
        message += " It held no stations or settings, so yours are unchanged.";
    }
    if let Some(folder) = restored.kept {
        let folder = shown(&folder);
        message += &format!(" What it replaced is in {folder}; restore that folder to go back.");
    }
    Ok(message)
}
