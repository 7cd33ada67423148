//! Converts the encodings and line ends of users' files to what a judge has: UTF-8 and LF.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Result;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Size, files};

/// How the files of cases are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoding {
    /// Drops a BOM, converts UTF-16 that has one, and makes every line end LF. Other bytes are not changed.
    Text,
    Raw,
}

impl Decoding {
    pub fn apply<'a>(self, source: impl Read + 'a) -> Box<dyn Read + 'a> {
        if self == Self::Raw {
            return Box::new(source);
        }
        let source = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source);
        Box::new(LineEnds {
            source,
            after_cr: false,
        })
    }
}

/// Decodes a source, a page or a file name. The encoding is taken from the BOM, or else detected.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    text
}

/// Reads a settings file or a package's metadata. These formats are UTF-8, but a comment in another encoding is harmless.
pub fn file(path: &Path, limit: Size) -> Result<String> {
    let mut bytes = Vec::new();
    Decoding::Text
        .apply(files::read(path, limit)?.as_slice())
        .read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// A reader that turns CRLF and CR into LF.
struct LineEnds<R> {
    source: R,
    after_cr: bool,
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let mut length = self.source.read(buffer)?;
            if length == 0 {
                return Ok(0);
            }
            // The CR that ended the last chunk has become an LF already.
            let completes_crlf = self.after_cr && buffer[0] == b'\n';
            self.after_cr = buffer[length - 1] == b'\r';
            if completes_crlf {
                buffer.copy_within(1..length, 0);
                length -= 1;
            }
            if length > 0 {
                return Ok(join_crlf(&mut buffer[..length], b'\n'));
            }
        }
    }
}

/// Turns each CRLF into LF and each other CR into `lone_cr`. Returns the new length.
pub fn join_crlf(text: &mut [u8], lone_cr: u8) -> usize {
    let mut written = 0;
    let mut read = 0;
    while let Some(length) = memchr::memchr(b'\r', &text[read..]) {
        text.copy_within(read..read + length, written);
        written += length;
        read += length;
        if text.get(read + 1) == Some(&b'\n') {
            text[written] = b'\n';
            read += 2;
        } else {
            text[written] = lone_cr;
            read += 1;
        }
        written += 1;
    }
    if written < read {
        text.copy_within(read.., written);
    }
    written + text.len() - read
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::{Chunked, cuts, seeded, text_of};

    fn decoded(bytes: &[u8], cuts: &[usize]) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        Decoding::Text
            .apply(Chunked::new(bytes, cuts))
            .read_to_end(&mut text)
            .map(|_| text)
    }

    #[test]
    fn other_bytes_pass_unchanged() {
        let gbk = b"\xC6\xEF\xCA\xBF\0\x1A\n";
        assert_eq!(decoded(gbk, &[3]).unwrap(), gbk);
    }

    #[test]
    fn legacy_encodings_are_detected() {
        for (encoding, sentence) in [
            (encoding_rs::GBK, "// 计算骑士从起点到终点的最少步数"),
            (encoding_rs::WINDOWS_1251, "// Кратчайший путь коня на шахматной доске"),
            (encoding_rs::SHIFT_JIS, "// ナイトの最短手数を求めます"),
        ] {
            assert_eq!(text(&encoding.encode(sentence).0), sentence);
        }
    }

    const PIECES: &[&[u8]] = &[
        b"1",
        b" ",
        b"\n",
        b"\r",
        b"\r\n",
        "é".as_bytes(),
        "骑".as_bytes(),
        "🐴".as_bytes(),
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn streaming_agrees_with_whole_texts(
            text in text_of(PIECES, 60),
            start in prop_oneof![20 => 0..1usize, 1 => 16_380..16_420usize],
            cuts in cuts(),
        ) {
            let text = "x".repeat(start) + str::from_utf8(&text).unwrap();
            let marked = format!("\u{feff}{text}");
            let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
            let expected = text.replace("\r\n", "\n").replace('\r', "\n");
            for saved in [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
                prop_assert_eq!(decoded(&saved, &cuts).unwrap(), expected.as_bytes());
            }
        }
    }
}
