//! Turns the bytes of a user's file into text. No other code decodes such a file.

use encoding_rs::{Encoding, UTF_8};

pub struct Decoded {
    /// The text, without a byte-order mark.
    pub text: String,
    /// Whether some bytes could not be decoded. Each run of them is U+FFFD in `text`.
    pub is_malformed: bool,
}

/// Decodes UTF-8, or UTF-16 if a byte-order mark says so.
pub fn decode(bytes: &[u8]) -> Decoded {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let bytes = &bytes[mark_length..];
    // `encoding_rs` gives the same text, but it is very slow in the build that the tests run.
    if encoding == UTF_8 {
        let text = String::from_utf8_lossy(bytes).into_owned();
        return Decoded { text, is_malformed: str::from_utf8(bytes).is_err() };
    }
    let (text, is_malformed) = encoding.decode_without_bom_handling(bytes);
    Decoded { text: text.into_owned(), is_malformed }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_names_the_encoding_and_is_no_part_of_the_text() {
        for bytes in
            [&b"\xc3\xa9"[..], b"\xef\xbb\xbf\xc3\xa9", b"\xff\xfe\xe9\0", b"\xfe\xff\0\xe9"]
        {
            let decoded = decode(bytes);
            assert_eq!((decoded.text.as_str(), decoded.is_malformed), ("é", false), "{bytes:?}");
        }
    }

    #[test]
    fn a_replaced_byte_is_told_from_a_replacement_character_in_the_file() {
        let latin_1 = decode(b"caf\xe9");
        assert_eq!((latin_1.text.as_str(), latin_1.is_malformed), ("caf\u{fffd}", true));
        assert!(!decode("caf\u{fffd}".as_bytes()).is_malformed);
    }
}
