//! Finds PulseAudio's socket as its own programs do.
//!
//! The client inside cpal reads its socket from the environment alone, and knows just one spelling:
//! `PULSE_SERVER=unix:/path`.

use std::env;
use std::path::{Path, PathBuf};

/// What `PULSE_SERVER` must be set to, if the environment names a socket in another way.
pub fn respelled_pulse_server() -> Option<String> {
    if !cfg!(all(feature = "sound", target_os = "linux")) {
        return None;
    }
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let server = variable("PULSE_SERVER");
    let socket = match &server {
        Some(list) => socket_in(list)?,
        None => Path::new(&variable("PULSE_RUNTIME_PATH")?).join("native"),
    };
    let spelled = format!("unix:{}", socket.display());
    (server.as_ref() != Some(&spelled) && socket_in(&spelled) == Some(socket)).then_some(spelled)
}

/// The first local socket in a list of servers that is there, or else the first at all: the server
/// may start later. An entry may begin with a machine's id in braces.
fn socket_in(list: &str) -> Option<PathBuf> {
    let sockets = list.split_whitespace().filter_map(|entry| {
        let address = entry.split_once('}').map_or(entry, |(_, address)| address);
        let path = Path::new(address.strip_prefix("unix:").unwrap_or(address));
        path.is_absolute().then(|| path.to_owned())
    });
    sockets.min_by_key(|socket| !socket.exists())
}
