//! Carries the bytes between a solution and an interactor.

use std::io::{
    PipeReader, PipeWriter, Read, Write, {self},
};
use std::sync::Arc;
use std::thread::{
    JoinHandle, {self},
};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::transcript::{Speaker, Transcript};
use crate::process;

/// The two ends of one direction, for the programs.
pub struct Ends {
    pub speaker: PipeWriter,
    pub listener: PipeReader,
}

/// The harness's part in one direction. Neither form lets the speaker meet a closed pipe.
pub enum Wire {
    /// Through a thread that records all, which more than doubles the time of a turn.
    Relayed(JoinHandle<()>),
    /// One pipe from program to program. This is a spare reading end, while the listener lives.
    Direct(Option<PipeReader>),
}

/// A direction that is ready for use.
pub struct Laid {
    pub wire: Wire,
    pub ends: Ends,
    /// As long as this is open, the listener does not see the end of its input.
    pub spare_writer: PipeWriter,
}

impl Wire {
    /// Relayed if there is a transcript to keep.
    pub fn lay(speaker: Speaker, transcript: Option<&Arc<Mutex<Transcript>>>) -> io::Result<Laid> {
        let (listener, to_listener) = process::pipe()?;
        let spare_writer = to_listener.try_clone()?;
        let (wire, speakers_end) = match transcript.cloned() {
            None => (Self::Direct(Some(listener.try_clone()?)), to_listener),
            Some(transcript) => {
                let (from_speaker, speakers_end) = process::pipe()?;
                let relaying = move || relay(from_speaker, to_listener, speaker, &transcript);
                (Self::Relayed(thread::Builder::new().spawn(relaying)?), speakers_end)
            }
        };
        let ends = Ends {
            speaker: speakers_end,
            listener,
        };
        Ok(Laid {
            wire,
            ends,
            spare_writer,
        })
    }

    /// From now on, what the speaker says is thrown away, so that it never waits for room.
    pub fn listener_has_ended(&mut self) -> io::Result<()> {
        if let Self::Direct(spare) = self
            && let Some(mut reader) = spare.take()
        {
            thread::Builder::new().spawn(move || io::copy(&mut reader, &mut io::sink()))?;
        }
        Ok(())
    }

    /// Whether the speaker has closed its end, and all has been passed on. Only a relay can tell.
    pub fn has_delivered_all(&self) -> Option<bool> {
        match self {
            Self::Relayed(thread) => Some(thread.is_finished()),
            Self::Direct(_) => None,
        }
    }

    /// Waits for the last words to be recorded, but not for a stray process that holds the pipe.
    pub fn finish(self) {
        let started = Instant::now();
        while self.has_delivered_all() == Some(false) && started.elapsed() < Duration::from_secs(2) {
            thread::sleep(Duration::from_micros(100));
        }
    }
}

fn relay(mut from: PipeReader, mut to: PipeWriter, speaker: Speaker, transcript: &Mutex<Transcript>) {
    let mut buffer = [0; 16 * 1024];
    loop {
        let words = match from.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(length) => &buffer[..length],
        };
        transcript.lock().record(speaker, words);
        // The listener may have gone.
        let _ = to.write_all(words);
    }
}
