//! Pasted addresses and headers, where a server may send us from one, and what is shown of them.

#![no_main]

use tunewatch::source::secrets::{cleaned_name, mask, mask_text, public_name};
use tunewatch::source::{Address, Headers};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    mask(&text);
    mask_text(&text);
    cleaned_name(&text);
    assert!(!public_name(&text).contains(char::is_control));
    if let Ok(headers) = Headers::parse(text.split('\0')) {
        let mut values = headers.with_secrets().map(|(_, value)| value);
        assert!(!values.any(|value| value.contains(['\r', '\n'])));
    }
    // The fuzzer learns the secret from the comparisons, and may plant it in the open.
    if text.replace(['\t', '\r', '\n'], "").contains("CRET") {
        return;
    }
    let home = Address::parse("http://user:%53ECRET@home.test/a?key=%53ECRET").unwrap();
    let planted = Address::parse(&format!("{}?key=%53ECRET", text.trim()));
    for address in [planted, home.follow(&text)].into_iter().flatten() {
        let whole = address.with_password();
        assert!(whole.starts_with("http"));
        assert!(!whole.contains("%53ECRET@") || whole.contains("@home.test/"));
        let (public, name) = (address.without_password(), address.name_from(whole));
        assert!(!format!("{address} {address:?} {public} {name}").contains("%53ECRET"));
    }
});
