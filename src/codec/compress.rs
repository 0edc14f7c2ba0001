//! Plain samples to FLAC, which keeps every bit of them in about half the room.

use super::{Format, Packet, flac};
use crate::model::Ticks;
use flac_codec::encode::{FlacStreamWriter, Options};

/// FLAC's usual block.
const MOST_BLOCK_FRAMES: usize = 4096;

/// The same audio as FLAC packets. `None` unless it is 16-bit PCM at a rate that FLAC can state.
pub fn compress(format: &Format, packets: &[Packet]) -> Option<(Format, Vec<Packet>)> {
    let (rate, channels) = (format.sample_rate, format.channels);
    if *format != Format::pcm16(rate, channels) {
        return None;
    }
    let pairs = packets.iter().flat_map(|packet| packet.bytes.as_chunks().0);
    let samples: Vec<i32> = pairs.map(|&pair| i16::from_le_bytes(pair).into()).collect();
    // Blocks of one size, so that the last is no scrap.
    let frames = (samples.len() / channels).max(1);
    let block_frames = frames.div_ceil(frames.div_ceil(MOST_BLOCK_FRAMES));
    let encode = |block: &[i32]| {
        let mut bytes = Vec::new();
        let options = Options::default().fast_channel_correlation(true);
        let mut writer = FlacStreamWriter::new(&mut bytes, options);
        writer.write(rate, channels as u8, 16, block).ok()?;
        Some(Packet {
            bytes: bytes.into(),
            duration: Ticks::of_samples(block.len() / channels, rate),
        })
    };
    let packets = samples.chunks(block_frames * channels).map(encode);
    let packets = packets.collect::<Option<_>>()?;
    Some((flac::format_of_16_bits(rate, channels).ok()?, packets))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::{Decoder, Demuxer, Item, Purpose, write};

    #[test]
    fn any_length_comes_back_from_a_file_bit_for_bit() {
        let mut random = fastrand::Rng::with_seed(1);
        for frames in (1..40).chain([4095, 4096, 4097, 10_001]) {
            let (channels, loudest) = (random.usize(1..=2), [0, 3, i16::MAX][frames % 3]);
            let samples = (0..frames * channels).map(|_| random.i16(-loudest..=loudest));
            let samples: Vec<i16> = samples.collect();
            let plain = Packet {
                bytes: samples.iter().flat_map(|s| s.to_le_bytes()).collect(),
                duration: Ticks::of_samples(frames, 48_000),
            };
            let (format, packets) = compress(&Format::pcm16(48_000, channels), &[plain]).unwrap();
            let file = write(&format, packets.iter().map(|p| (&p.bytes[..], p.duration)));

            let (mut demuxer, mut items, mut back) = (Demuxer::default(), Vec::new(), Vec::new());
            demuxer.push(&file.bytes, &mut items).unwrap();
            demuxer.finish(&mut items).unwrap();
            let mut decoder = Decoder::new(&format, Purpose::Listening).unwrap();
            for item in items {
                if let Item::Packets(packets) = item {
                    for packet in &packets {
                        decoder.decode(packet, &mut back);
                    }
                }
            }
            let back: Vec<i16> = back.iter().map(|s| (s * 32_768.0) as i16).collect();
            assert_eq!(back, samples, "{frames} frames");
        }
    }
}
