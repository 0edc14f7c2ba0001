//! Pasted addresses, and where a server may send us from one.

#![no_main]

use tunewatch::source::{Address, mask};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    mask(&text);
    let home = Address::parse("http://user:%53ECRET@home.test/a").unwrap();
    for address in [Address::parse(&text), home.follow(&text)]
        .into_iter()
        .flatten()
    {
        assert!(address.with_password().starts_with("http"));
        if address.with_password().contains("%53ECRET")
            && !text.replace(['\t', '\r', '\n'], "").contains("CRET")
        {
            assert!(address.with_password().contains("@home.test/"));
            assert!(!address.to_string().contains("ECRET"));
        }
    }
});
