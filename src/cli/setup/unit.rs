//! `systemd-unit`. systemd does not pass on the shell's variables, and the engine must find the
//! same home, proxy, certificates and sound server as this command did.

use crate::cli::output;
use crate::config::{Home, write_private};
use anyhow::Result;
use std::env;

const UNIT: &str = include_str!("../../../scripts/tunewatch.service");
/// Where the shipped unit expects the program.
const UNIT_PROGRAM: &str = "%h/.cargo/bin/tunewatch";

const PATHS: [&str; 6] = [
    Home::VARIABLE,
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "SSL_CERT_FILE",
    "PULSE_COOKIE",
    "PULSE_RUNTIME_PATH",
];
const TEXTS: [&str; 10] = [
    "SSL_CERT_DIR",
    "PULSE_SERVER",
    "http_proxy",
    "HTTP_PROXY",
    "https_proxy",
    "HTTPS_PROXY",
    "all_proxy",
    "ALL_PROXY",
    "no_proxy",
    "NO_PROXY",
];

pub fn text(home: &Home) -> Result<String> {
    let quoted = |text: String| format!("{text:?}").replace('%', "%%");
    let (mut service, mut private) = ("[Service]\n".to_owned(), String::new());
    for name in PATHS {
        if let Some(path) = env::var_os(name).filter(|path| !path.is_empty()) {
            let setting = format!("{name}={}", std::path::absolute(path)?.display());
            service += &format!("Environment={}\n", quoted(setting));
        }
    }
    for name in TEXTS {
        match env::var(name) {
            // Anyone may read a unit, and `systemctl show` prints its variables.
            Ok(value) if value.contains('@') => private += &format!("{name}={value:?}\n"),
            Ok(value) if !value.is_empty() => {
                service += &format!("Environment={}\n", quoted(format!("{name}={value}")));
            }
            _ => {}
        }
    }
    if !private.is_empty() {
        let file = home.settings().with_file_name("proxy.env");
        write_private(&file, private.as_bytes())?;
        let file = file.display().to_string();
        service += &format!("EnvironmentFile={}\n", file.replace('%', "%%"));
        output::remark(format_args!(
            "the proxy's password is in {file}, which only you can read"
        ));
    }
    let program = quoted(env::current_exe()?.display().to_string());
    Ok(UNIT
        .replace(UNIT_PROGRAM, &program)
        .replace("[Service]\n", &service))
}
