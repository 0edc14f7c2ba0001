//! Ogg and the headers inside it. Checksums are mended first, or no changed page would be read.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    let mut rest = &mut bytes[..];
    while let Some(length) = page_length(rest)
        && let Some((page, after)) = rest.split_at_mut_checked(length)
    {
        page[22..26].fill(0);
        let sum = checksum(page);
        page[22..26].copy_from_slice(&sum.to_le_bytes());
        rest = after;
    }
    tunewatch_fuzz::check_stream(&bytes);
});

fn page_length(bytes: &[u8]) -> Option<usize> {
    let lacing = bytes.get(27..27 + usize::from(*bytes.get(26)?))?;
    Some(27 + lacing.len() + lacing.iter().copied().map(usize::from).sum::<usize>())
}

fn checksum(page: &[u8]) -> u32 {
    let shift = |sum: u32, _| (sum << 1) ^ ((sum >> 31) * 0x04c1_1db7);
    page.iter().fold(0, |sum, &byte| {
        (0..8).fold(sum ^ (u32::from(byte) << 24), shift)
    })
}
