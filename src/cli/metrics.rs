//! `metrics`: prints the engine's state for Prometheus, or serves it.

use super::output;
use crate::config::Home;
use crate::metrics;
use anyhow::{Context, Result};
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};

#[derive(clap::Args)]
pub struct Args {
    /// Serve them at http://ADDRESS/metrics until stopped, such as on 127.0.0.1:9477
    #[arg(long, value_name = "ADDRESS", value_parser = host_and_port)]
    listen: Option<SocketAddr>,
}

pub fn run(args: Args, home: &Home, json: bool) -> Result<()> {
    let Some(address) = args.listen else {
        // A script that saves the output for a collector should save that the engine is down.
        let engine = metrics::snapshot(&home.socket());
        output::done(metrics::render(engine.as_ref().ok()).trim_end(), json)?;
        return Ok(engine.map(drop)?);
    };
    let listener =
        TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    let mut message = format!("Serving http://{}/metrics", listener.local_addr()?);
    if !address.ip().is_loopback() {
        message += " to anyone who can reach that address";
    }
    output::done(&message, json)?;
    metrics::serve(&listener, &home.socket());
    Ok(())
}

/// A port alone is refused, so that nobody opens one to the whole network by accident.
fn host_and_port(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().into_iter().flatten();
    let address = found.min_by_key(SocketAddr::is_ipv6);
    address.ok_or("give a host and a port, such as 127.0.0.1:9477")
}
