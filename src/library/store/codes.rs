//! A recording's codes are stored in two parts. A start reads only their keys, and a match both.

use crate::analysis::recognition::Code;

const KEY_BYTES: usize = size_of::<u32>();
const REST_BYTES: usize = size_of::<Code>() - KEY_BYTES;

/// All of each code but its key.
pub fn rests(codes: &[Code]) -> Vec<u8> {
    let rests = codes
        .iter()
        .map(|code| &bytemuck::bytes_of(code)[KEY_BYTES..]);
    rests.flatten().copied().collect()
}

/// The codes again. Format 1 stored each key in front of its rest too.
pub fn joined(keys: &[u8], rests: &[u8]) -> impl ExactSizeIterator<Item = Code> {
    let keys = keys.as_chunks::<KEY_BYTES>().0;
    let stride = (rests.len() / keys.len().max(1)).max(REST_BYTES);
    let pairs = keys.iter().zip(rests.chunks_exact(stride));
    pairs.map(move |(key, rest)| {
        let mut bytes = [0; size_of::<Code>()];
        bytes[..KEY_BYTES].copy_from_slice(key);
        bytes[KEY_BYTES..].copy_from_slice(&rest[stride - REST_BYTES..]);
        bytemuck::cast(bytes)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::index::stored_keys;

    #[test]
    fn codes_come_back_whole_from_either_format() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [0, 1, 4, 700] {
            let code = |_| bytemuck::cast(random.u128(..));
            let codes: Vec<Code> = (0..count).map(code).collect();
            for stored in [&rests(&codes)[..], bytemuck::cast_slice(&codes)] {
                assert_eq!(Vec::from_iter(joined(&stored_keys(&codes), stored)), codes);
            }
        }
    }
}
