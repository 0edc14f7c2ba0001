//! What an address is, or why it does not play.

use super::hls::Finished;
use super::http::Client;
use super::open::open;
use super::{Endpoint, Network, SourceError, StationEvent, Traffic, Transport};
use crate::codec::{Codec, Decoder, Format, Purpose};
use crate::model::Ticks;
use crate::text::Charset;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;

/// A day of songs.
const MAX_TITLES: usize = 1000;
/// Audio of which nothing decodes for this long is refused.
const UNDECODABLE: Ticks = Ticks::of_seconds(2.0);

/// What one connection brought. The format is the last one that was heard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub name: Option<String>,
    pub genre: Option<String>,
    pub transport: Transport,
    /// The codec, rate and channels in words.
    pub format: String,
    pub codec: Codec,
    pub sample_rate: u32,
    pub channels: usize,
    /// Of the audio alone, without what its container adds.
    pub kbps: f64,
    pub audio_seconds: f64,
    /// Each change once.
    pub titles: Vec<String>,
}

/// Decodes one connection until it has given `seconds` of audio or ends.
pub async fn probe(
    network: &Network,
    endpoint: impl Into<Endpoint>,
    charset: Option<Charset>,
    seconds: f64,
) -> Result<Probe, SourceError> {
    let client = Client::new(network.clone(), endpoint.into(), Traffic::default());
    let mut connection = Box::pin(open(client, charset, Finished::Play)).await?;
    let mut run: Option<(Arc<Format>, Decoder)> = None;
    let (mut length, mut bytes, mut decodes) = (Ticks::ZERO, 0, false);
    let (mut titles, mut samples) = (Vec::new(), Vec::new());
    let done = |length: Ticks, decodes| {
        if decodes {
            length.seconds() >= seconds
        } else {
            length >= UNDECODABLE
        }
    };
    while !done(length, decodes) {
        let event = match connection.next().await {
            Ok(Some(event)) => event,
            // Servers often end a stream by just dropping the connection.
            Ok(None) | Err(SourceError::Broken(_)) => break,
            Err(error) => return Err(error),
        };
        match (event, &mut run) {
            (StationEvent::Format(format), _) => {
                run = Some((
                    Arc::clone(&format),
                    Decoder::new(&format, Purpose::Analysis)?,
                ))
            }
            (StationEvent::Packets(packets), Some((_, decoder))) => {
                for packet in packets {
                    samples.clear();
                    decoder.decode(&packet, &mut samples);
                    decodes |= decoder.has_decoded();
                    length += packet.duration;
                    bytes += packet.bytes.len();
                    if done(length, decodes) {
                        break;
                    }
                }
            }
            (StationEvent::Title(title), _)
                if !title.text.is_empty()
                    && titles.last() != Some(&title.text)
                    && titles.len() < MAX_TITLES =>
            {
                titles.push(title.text);
            }
            _ => {}
        }
    }
    let (format, _) = run
        .filter(|_| decodes && length > Ticks::ZERO)
        .ok_or_else(|| connection.no_audio())?;
    Ok(Probe {
        name: connection.info.name,
        genre: connection.info.genre,
        transport: connection.info.transport,
        format: format.to_string(),
        codec: format.codec,
        sample_rate: format.sample_rate,
        channels: format.channels,
        kbps: (bytes as f64 * 0.008 / length.seconds()).round(),
        audio_seconds: length.seconds(),
        titles,
    })
}

/// What listening without a break downloads, such as "1.4 GB a day".
pub fn daily_cost(kbps: f64) -> String {
    match kbps * 1000.0 / 8.0 * 86_400.0 / 1e6 {
        megabytes @ ..995.0 => format!("{megabytes:.0} MB a day"),
        megabytes => format!("{:.1} GB a day", megabytes / 1000.0),
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, value) in [("Name", &self.name), ("Genre", &self.genre)] {
            if let Some(value) = value {
                writeln!(f, "{label:8}{value}")?;
            }
        }
        writeln!(f, "Audio   {}, over {}", self.format, self.transport)?;
        writeln!(f, "Cost    {} kbit/s, {}", self.kbps, daily_cost(self.kbps))?;
        write!(f, "Heard   {:.1} s", self.audio_seconds)?;
        for title in &self.titles {
            write!(f, "\nTitle   {title}")?;
        }
        Ok(())
    }
}
