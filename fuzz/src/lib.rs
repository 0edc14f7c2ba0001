//! What the fuzz targets share.

use tunewatch::codec::{self, Decoder, Demuxer, Item, Packet, Purpose};

/// Decoding is slow, and a few packets of each run reach all that the bytes can choose.
const PACKETS_DECODED: usize = 8;

/// Reads a stream whole and in pieces, which must give the same, and plays it.
pub fn check_stream(bytes: &[u8]) {
    let whole = demux(bytes, usize::MAX);
    let piece = 1 + usize::from(bytes.last().copied().unwrap_or(0));
    assert!(packets(&whole).eq(packets(&demux(bytes, piece))));
    play(&whole);
}

/// Decodes and saves the start of each run.
pub fn play(items: &[Item]) {
    for pair in items.windows(2) {
        if let [Item::Format(format), Item::Packets(packets)] = pair {
            let packets = packets.iter().take(PACKETS_DECODED);
            for purpose in [Purpose::Analysis, Purpose::Listening] {
                let Ok(mut decoder) = Decoder::new(format, purpose) else {
                    return;
                };
                let mut samples = Vec::new();
                for packet in packets.clone() {
                    decoder.decode(packet, &mut samples);
                }
                assert!(samples.iter().all(|sample| sample.is_finite()));
            }
            codec::write(
                format,
                packets.map(|packet| (&packet.bytes[..], packet.duration)),
            );
        }
    }
}

fn demux(bytes: &[u8], piece: usize) -> Vec<Item> {
    let (mut demuxer, mut items) = (Demuxer::default(), Vec::new());
    let pushed = bytes
        .chunks(piece)
        .try_for_each(|chunk| demuxer.push(chunk, &mut items));
    pushed.and_then(|()| demuxer.finish(&mut items)).ok();
    items
}

fn packets(items: &[Item]) -> impl Iterator<Item = &Packet> {
    items.iter().flat_map(|item| match item {
        Item::Packets(packets) => &packets[..],
        _ => &[],
    })
}
