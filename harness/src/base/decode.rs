//! Turns files as people save them into text as a judge has it.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs::{Encoding, GBK, UTF_8};

use super::files::cannot;
use super::{Size, files, text};

/// How many bytes are looked at to tell the encoding.
const HEAD: u64 = 64;

/// How the files of cases are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoding {
    Text,
    Raw,
}

impl Decoding {
    pub fn apply<'a>(self, source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        match self {
            Self::Text => Ok(Box::new(stream(source)?)),
            Self::Raw => Ok(Box::new(source)),
        }
    }
}

/// Without a BOM, with UTF-16 as UTF-8, and with every line end as LF. Other bytes stay as they are.
fn stream<'a>(source: impl Read + 'a) -> io::Result<impl Read + 'a> {
    Ok(LineEnds {
        source: unmarked(source)?,
        after_cr: false,
    })
}

/// The same for bytes in memory.
pub fn whole(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    stream(bytes)?.read_to_end(&mut text)?;
    Ok(text)
}

/// A settings file or a package's metadata, where a comment in a legacy encoding does no harm.
pub fn file(path: &Path, limit: Size) -> Result<String> {
    let bytes = whole(&files::read(path, limit)?).with_context(cannot("read", path))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// Chinese Windows saves sources, pages and the names in a zip as GBK.
pub fn utf8_or_gbk(bytes: &[u8]) -> Option<Cow<'_, str>> {
    match str::from_utf8(bytes) {
        Ok(text) => Some(text.into()),
        Err(_) => GBK.decode_without_bom_handling_and_without_replacement(bytes),
    }
}

/// The same, with a mark for each byte of any other encoding.
pub fn lossy(bytes: &[u8]) -> String {
    let text = utf8_or_gbk(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes));
    text.into()
}

fn unmarked<'a>(mut source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let refusal = |what: &str| io::Error::other(format!("{what}; save it as UTF-8, or use --raw if it is binary"));
    let mut head = Vec::new();
    source.by_ref().take(HEAD).read_to_end(&mut head)?;
    if let [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] = head[..] {
        return Err(refusal("it looks like UTF-32"));
    }
    match Encoding::for_bom(&head) {
        None if looks_like_utf16(&head) => Err(refusal("it looks like UTF-16 without a BOM")),
        Some((utf16, mark)) if utf16 != UTF_8 => {
            let mut bytes = head.split_off(mark);
            source.read_to_end(&mut bytes)?;
            let text = utf16.decode_without_bom_handling_and_without_replacement(&bytes);
            let text = text.ok_or_else(|| refusal("it starts as UTF-16 but does not go on so"))?;
            Ok(Box::new(io::Cursor::new(text.into_owned())))
        }
        _ => Ok(Box::new(
            io::Cursor::new(text::without_bom(&head).to_vec()).chain(source),
        )),
    }
}

/// Whether most pairs of bytes are an ASCII character with a zero on the same side.
fn looks_like_utf16(head: &[u8]) -> bool {
    let (pairs, _) = head.as_chunks::<2>();
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let little_endian = pairs.iter().filter(|[low, high]| is_text(low) && *high == 0).count();
    let big_endian = pairs.iter().filter(|[high, low]| is_text(low) && *high == 0).count();
    2 * little_endian.max(big_endian) > pairs.len()
}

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

/// Turns each CRLF into LF and each other CR into `lone_cr`. Returns the length that is left.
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
        stream(Chunked::new(bytes, cuts))?.read_to_end(&mut text).map(|_| text)
    }

    #[test]
    fn other_bytes_pass_unchanged() {
        let gbk = b"\xC6\xEF\xCA\xBF\0\x1A\n";
        assert_eq!(decoded(gbk, &[3]).unwrap(), gbk);
    }

    #[test]
    fn doubtful_encodings_are_named() {
        for (bytes, cause) in [
            (&b"1\0\n\0"[..], "without a BOM"),
            (b"\x001\0\n", "without a BOM"),
            (b"\xFF\xFE\0\x001\0\0\0", "UTF-32"),
            (b"\xFF\xFE1\0\n", "does not go on so"),
            (b"\xFF\xFE\0\xD81\0", "does not go on so"),
            (b"\xFF\xFE1\0\0\xD8", "does not go on so"),
        ] {
            assert!(
                decoded(bytes, &[1]).unwrap_err().to_string().contains(cause),
                "{bytes:?}"
            );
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
