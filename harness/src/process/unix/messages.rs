//! Messages between the harness and its helper: a length, then JSON, with descriptors attached.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::{Errno, FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::process::invocation::{Bounds, Invocation};
use crate::process::outcome::Outcome;
use crate::process::watchdog::Sample;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Names a scratch folder. The helper removes it, because a harness that is killed cannot.
    RemoveAtEnd(OsString),
    /// Comes with the program's stdin and stdout, and gets one `Reply::Ended`.
    Start(Box<Invocation>, Bounds),
    /// Gets a `Reply::Running`, unless the program has ended.
    Sample,
    /// Keeps the program on one core, or lets it use all of them again.
    Pin(Option<usize>),
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Running(Sample),
    Ended(Result<Outcome, String>),
}

/// Room for three descriptors.
const SPACE: usize = rustix::cmsg_space!(ScmRights(3));

pub fn send(socket: &UnixStream, message: &impl Serialize, streams: &[BorrowedFd]) -> io::Result<()> {
    send_bytes(socket, &serde_json::to_vec(message)?, streams)
}

pub fn send_bytes(mut socket: &UnixStream, body: &[u8], streams: &[BorrowedFd]) -> io::Result<()> {
    let frame = [&body.len().to_ne_bytes(), body].concat();
    let mut space = [MaybeUninit::uninit(); SPACE];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    if !streams.is_empty() {
        attached.push(SendAncillaryMessage::ScmRights(streams));
    }
    let sent = retry_on_intr(|| sendmsg(socket, &[IoSlice::new(&frame)], &mut attached, SendFlags::empty()))?;
    socket.write_all(&frame[sent..])
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; size_of::<usize>()];
    let mut space = [MaybeUninit::uninit(); SPACE];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    let received = retry_on_intr(|| {
        recvmsg(
            socket,
            &mut [IoSliceMut::new(&mut length)],
            &mut attached,
            RecvFlags::empty(),
        )
    })?;
    socket.read_exact(&mut length[received.bytes..])?;
    let mut body = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut body)?;

    let mut streams = Vec::new();
    for message in attached.drain() {
        if let RecvAncillaryMessage::ScmRights(descriptors) = message {
            streams.extend(descriptors);
        }
    }
    for stream in &streams {
        fcntl_setfd(stream, FdFlags::CLOEXEC)?;
    }
    Ok((serde_json::from_slice(&body)?, streams))
}

/// Waits up to `timeout`, and returns which streams can be read without blocking.
pub fn readable<const N: usize>(streams: [BorrowedFd; N], timeout: Duration) -> io::Result<[bool; N]> {
    let mut polled = streams.map(|stream| PollFd::from_borrowed_fd(stream, PollFlags::IN));
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    match rustix::event::poll(&mut polled, Some(&timeout)) {
        Ok(_) | Err(Errno::INTR) => Ok(polled.map(|stream| !stream.revents().is_empty())),
        Err(error) => Err(error.into()),
    }
}

pub fn is_readable(stream: impl AsFd, timeout: Duration) -> io::Result<bool> {
    let [is_readable] = readable([stream.as_fd()], timeout)?;
    Ok(is_readable)
}
