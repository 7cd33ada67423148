//! Waits on loopback for the browser extension.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::companion::Post;
use super::http::{self, Refusal};

pub const DEFAULT_PORT: u16 = 10043;
/// The extension tries this one too without being set up.
const SPARE_PORT: u16 = 10045;
const TIME_FOR_A_REQUEST: Duration = Duration::from_secs(10);
const MOST_CONNECTIONS: usize = 128;
const PAUSE_WHEN_FULL: Duration = Duration::from_millis(20);

pub enum Arrival {
    /// The sender gets its reply when this is dropped.
    Post(Box<Post>, Reply),
    Refused(String),
}

pub struct Reply {
    stream: TcpStream,
    pub is_imported: bool,
}

impl Drop for Reply {
    fn drop(&mut self) {
        let status = if self.is_imported {
            "200 OK"
        } else {
            "500 Internal Server Error"
        };
        http::respond(&mut self.stream, status, "");
    }
}

/// Gives the port, which is a free one if 0 was asked for.
pub fn listen(port: u16) -> Result<(u16, Receiver<Arrival>)> {
    let ipv4 = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| explain(&error, port))?;
    let port = ipv4.local_addr()?.port();
    let mut listeners = vec![ipv4];
    // A browser may take `localhost` for either, but a machine need not have IPv6.
    match TcpListener::bind((Ipv6Addr::LOCALHOST, port)) {
        Ok(ipv6) => listeners.push(ipv6),
        Err(error) if error.kind() == io::ErrorKind::AddrInUse => return Err(explain(&error, port)),
        Err(_) => {}
    }

    let (sender, arrivals) = mpsc::sync_channel(0);
    for listener in listeners {
        let sender = sender.clone();
        thread::Builder::new()
            .spawn(move || accept(&listener, &sender))
            .context("cannot start a thread")?;
    }
    Ok((port, arrivals))
}

fn explain(error: &io::Error, port: u16) -> anyhow::Error {
    if error.kind() != io::ErrorKind::AddrInUse {
        return anyhow!("cannot listen on port {port}: {error}");
    }
    let other = if port == DEFAULT_PORT { SPARE_PORT } else { DEFAULT_PORT };
    anyhow!("port {port} is taken\nstop what listens there, or use --port {other}, which the extension also tries")
}

/// Each connection gets a thread, so that a stalled one holds up no other.
fn accept(listener: &TcpListener, arrivals: &SyncSender<Arrival>) {
    let connections = AtomicUsize::new(0);
    thread::scope(|scope| {
        loop {
            if connections.load(Ordering::SeqCst) < MOST_CONNECTIONS
                && let Ok((stream, _)) = listener.accept()
            {
                connections.fetch_add(1, Ordering::SeqCst);
                let _ = thread::Builder::new().spawn_scoped(scope, || {
                    serve(stream, arrivals);
                    connections.fetch_sub(1, Ordering::SeqCst);
                });
            } else {
                thread::sleep(PAUSE_WHEN_FULL);
            }
        }
    })
}

fn serve(stream: TcpStream, arrivals: &SyncSender<Arrival>) {
    let mut timed = Timed {
        stream,
        deadline: Instant::now() + TIME_FOR_A_REQUEST,
    };
    match receive(&mut timed) {
        Ok(post) => {
            let reply = Reply {
                stream: timed.stream,
                is_imported: false,
            };
            let _ = arrivals.send(Arrival::Post(Box::new(post), reply));
        }
        Err(Refusal { status, reason }) => {
            http::respond(&mut timed, status, &reason);
            let _ = timed.stream.shutdown(Shutdown::Write);
            let _ = arrivals.send(Arrival::Refused(reason));
            // Closing with unread data would reset the connection, and lose the reply.
            let _ = io::copy(&mut timed, &mut io::sink());
        }
    }
}

fn receive(stream: &mut Timed) -> Result<Post, Refusal> {
    let body = http::read_post(stream)?;
    let post = Post::parse(&body).map_err(|error| Refusal::bad_request(format!("it is not a problem: {error:#}")))?;
    post.check_limits()
        .map_err(|error| Refusal::bad_request(error.to_string()))?;
    Ok(post)
}

/// A stream with one deadline for all reads, so that trickling gains nothing.
struct Timed {
    stream: TcpStream,
    deadline: Instant,
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self
            .deadline
            .checked_duration_since(Instant::now())
            .ok_or(io::ErrorKind::TimedOut)?;
        self.stream.set_read_timeout(Some(left))?;
        self.stream.read(buffer)
    }
}

impl Write for Timed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
