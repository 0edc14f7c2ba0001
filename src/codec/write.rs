//! Packets, as they were received, back into a file that any player reads.

use super::{Codec, Format, aac, flac, mpeg, pcm, vorbis};
use crate::model::Ticks;
use ogg::{PacketWriteEndInfo, PacketWriter};

/// A vendor string of no bytes, and no comments.
const NO_COMMENTS: [u8; 8] = [0; 8];
/// Short pages let a player seek closely.
const PACKETS_PER_PAGE: usize = 32;

pub struct Written {
    pub bytes: Vec<u8>,
    /// The file name's ending, without the dot.
    pub ending: &'static str,
}

/// Wraps packets of one format in its usual container. Nothing is encoded again.
pub fn write<'a>(format: &Format, packets: impl IntoIterator<Item = (&'a [u8], Ticks)>) -> Written {
    let (packets, durations): (Vec<_>, Vec<_>) = packets.into_iter().unzip();
    let ogg = |headers: &[&[u8]], lead_in| ogg(format, headers, &packets, &durations, lead_in);
    let setup = &format.setup[..];
    let (bytes, ending) = match format.codec {
        Codec::Mp2 => (packets.concat(), "mp2"),
        Codec::Mp3 => {
            let count = packets.len() as u32;
            let length = packets
                .first()
                .and_then(|first| mpeg::length_frame(first, count));
            (
                [length.unwrap_or_default(), packets.concat()].concat(),
                "mp3",
            )
        }
        Codec::Aac => (adts(format, &packets), "aac"),
        Codec::Pcm => {
            let data = packets.concat();
            let size = data.len().try_into().unwrap_or(u32::MAX);
            ([pcm::wav_header(format, size), data].concat(), "wav")
        }
        Codec::Vorbis => {
            let (identification, books) = setup.split_at(vorbis::IDENTIFICATION_BYTES);
            let comments = [b"\x03vorbis", &NO_COMMENTS[..], &[1]].concat();
            // The first packet only primes a decoder, whatever it gave in mid-stream.
            (ogg(&[identification, &comments, books], Some(0)), "ogg")
        }
        Codec::Opus => {
            let first = packets
                .first()
                .and_then(|first| super::opus::packet_samples(first));
            (
                ogg(&[setup, &[*b"OpusTags", NO_COMMENTS].concat()], first),
                "opus",
            )
        }
        Codec::Flac => {
            let head = [b"\x7fFLAC\x01\x00\x00\x01fLaC\x00\x00\x00\x22", setup].concat();
            let comments = [&[0x80 | flac::COMMENT_BLOCK, 0, 0, 8], &NO_COMMENTS[..]].concat();
            (ogg(&[&head, &comments], None), "oga")
        }
    };
    Written { bytes, ending }
}

fn adts(format: &Format, blocks: &[&[u8]]) -> Vec<u8> {
    let (core, _) = aac::Core::parse_config(&format.setup).expect("the setup was made from a core");
    let mut bytes = Vec::new();
    for block in blocks {
        bytes.extend(core.adts_header(block.len()));
        bytes.extend_from_slice(block);
    }
    bytes
}

/// `first_samples` is what the first packet counts for, where that is not its duration.
fn ogg(
    format: &Format,
    headers: &[&[u8]],
    packets: &[&[u8]],
    durations: &[Ticks],
    first_samples: Option<usize>,
) -> Vec<u8> {
    let serial = fastrand::u32(..);
    let mut writer = PacketWriter::new(Vec::new());
    let mut put = |packet: &[u8], end, position: usize| {
        (writer.write_packet(packet.to_vec(), serial, end, position as u64))
            .expect("writing to memory cannot fail");
    };
    for header in headers {
        put(header, PacketWriteEndInfo::EndPage, 0);
    }
    let mut position = 0;
    for (index, (packet, &duration)) in packets.iter().zip(durations).enumerate() {
        position += (first_samples.filter(|_| index == 0)).unwrap_or(format.samples_in(duration));
        let end = match index + 1 {
            count if count == packets.len() => PacketWriteEndInfo::EndStream,
            count if count % PACKETS_PER_PAGE == 0 => PacketWriteEndInfo::EndPage,
            _ => PacketWriteEndInfo::NormalPacket,
        };
        put(packet, end, position);
    }
    writer.into_inner()
}
