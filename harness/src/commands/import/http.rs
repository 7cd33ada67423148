//! Just enough HTTP to take one POST.

use std::io::{self, Read, Write};

use anyhow::Result;

use super::companion::LARGEST;
use crate::base::Size;

/// The request line and the headers, with the empty line that ends them.
const LARGEST_HEAD: Size = Size::kib(16);
const SHORTEST_HEADER: &str = "a:\n";
const EXTENSION_SCHEMES: [&str; 3] = ["chrome-extension://", "moz-extension://", "safari-web-extension://"];

#[derive(Debug)]
pub struct Refusal {
    pub status: &'static str,
    pub reason: String,
}

impl Refusal {
    pub fn new(status: &'static str, reason: impl Into<String>) -> Self {
        Self {
            status,
            reason: reason.into(),
        }
    }

    pub fn bad_request(reason: impl Into<String>) -> Self {
        Self::new("400 Bad Request", reason)
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => Self::new("408 Request Timeout", "it stalled"),
            _ => Self::bad_request(format!("it broke off: {error}")),
        }
    }
}

/// What the headers of an admitted request say.
struct Head {
    length: usize,
    body_length: u64,
    /// The sender waits to be asked for the body.
    is_waiting: bool,
}

/// Reads a request, and gives its body.
pub fn read_post(stream: &mut (impl Read + Write)) -> Result<Vec<u8>, Refusal> {
    let mut received = Vec::new();
    let head = read_head(stream, &mut received)?;
    if head.is_waiting {
        stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    let mut body = Vec::new();
    let rest = received[head.length..].chain(stream);
    rest.take(head.body_length).read_to_end(&mut body)?;
    if (body.len() as u64) < head.body_length {
        return Err(Refusal::bad_request("it broke off"));
    }
    Ok(body)
}

/// `received` gets all that was read, which may include the start of the body.
fn read_head(stream: &mut impl Read, received: &mut Vec<u8>) -> Result<Head, Refusal> {
    let mut stream = stream.take(LARGEST_HEAD.0);
    loop {
        let mut chunk = [0; 4096];
        let length = stream.read(&mut chunk)?;
        received.extend(&chunk[..length]);
        if let Some(head) = parse_head(received)? {
            return Ok(head);
        }
        if stream.limit() == 0 {
            let reason = format!("its headers are over the limit of {LARGEST_HEAD}");
            return Err(Refusal::new("431 Request Header Fields Too Large", reason));
        }
        if length == 0 {
            return Err(Refusal::bad_request("it broke off"));
        }
    }
}

/// None while more is to come.
fn parse_head(received: &[u8]) -> Result<Option<Head>, Refusal> {
    let mut headers = vec![httparse::EMPTY_HEADER; received.len() / SHORTEST_HEADER.len()];
    let mut request = httparse::Request::new(&mut headers);
    match request.parse(received) {
        Ok(httparse::Status::Partial) => Ok(None),
        Ok(httparse::Status::Complete(length)) => Ok(Some(Head {
            length,
            body_length: admit(&request)?,
            is_waiting: values(&request, "expect").next().is_some(),
        })),
        Err(error) => Err(Refusal::bad_request(format!("it is not HTTP: {error}"))),
    }
}

/// Decides from the headers alone, and gives the body's length.
fn admit(request: &httparse::Request) -> Result<u64, Refusal> {
    // Any web page can make a browser post to this port, but cannot hide that it did.
    if !values(request, "origin").all(is_extension) {
        let reason = "it came from a web page, not from an extension";
        return Err(Refusal::new("403 Forbidden", reason));
    }
    if request.method != Some("POST") {
        return Err(Refusal::new("405 Method Not Allowed", "it is not a POST"));
    }
    let stated = values(request, "content-length").next().unwrap_or_default();
    let Ok(length) = stated.parse() else {
        return Err(Refusal::new("411 Length Required", "it has no valid Content-Length"));
    };
    if length > LARGEST.0 {
        let reason = format!("it is over the limit of {LARGEST}");
        return Err(Refusal::new("413 Content Too Large", reason));
    }
    Ok(length)
}

fn is_extension(origin: &str) -> bool {
    EXTENSION_SCHEMES.iter().any(|scheme| origin.starts_with(scheme))
}

/// The value of each header called `name`.
fn values<'a>(request: &'a httparse::Request, name: &'a str) -> impl Iterator<Item = &'a str> {
    request
        .headers
        .iter()
        .filter(move |header| header.name.eq_ignore_ascii_case(name))
        .map(|header| str::from_utf8(header.value).unwrap_or_default())
}

pub fn respond(stream: &mut impl Write, status: &str, message: &str) {
    let length = message.len();
    let response = format!(
        "HTTP/1.1 {status}\r\n\
         Content-Type: text/plain; charset=utf-8\r\n\
         Content-Length: {length}\r\n\
         Connection: close\r\n\r\n\
         {message}"
    );
    // The extension does not wait for it.
    let _ = stream.write_all(response.as_bytes());
}
