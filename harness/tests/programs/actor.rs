//! Plays a solution, a checker or an interactor, by a script of steps such as `print 1; exit 3`.
//!
//! As a solution it takes the first line of stdin for its script. As a checker or interactor it
//! takes the second line of the input file. It ends by itself within 30 s, whatever the script.

use std::hint::black_box;
use std::io::{self, Write};
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

const LIFETIME: Duration = Duration::from_secs(30);

fn read_line() -> io::Result<String> {
    let mut line = String::new();
    io::stdin().read_line(&mut line).map(|_| line.trim_end().into())
}

fn recurse(depth: usize) -> usize {
    let frame = black_box([1u8; 100]);
    if depth == 0 {
        0
    } else {
        recurse(depth - 1) + usize::from(black_box(&frame)[0])
    }
}

fn print(mut stream: impl Write, text: &str) -> io::Result<()> {
    let text = text
        .replace("\\n", "\n")
        .replace("\\r", "\r")
        .replace("\\s", " ")
        .replace("\\e", "\x1b");
    stream.write_all(&text.split("\\xFF").map(str::as_bytes).collect::<Vec<_>>().join(&0xFF))?;
    stream.flush()
}

/// Starts a copy of itself that shares its stdout.
fn spawn(script: &str, own_group: bool) -> io::Result<process::Child> {
    let mut command = Command::new(env::current_exe()?);
    #[cfg(unix)]
    if own_group {
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    black_box(own_group);
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    child
        .stdin
        .take()
        .map_or(Ok(()), |mut stdin| writeln!(stdin, "{}", script.replace(',', ";")))?;
    Ok(child)
}

fn close_stdout() {
    #[cfg(unix)]
    // SAFETY: no step prints after this one, so nothing uses the descriptor again.
    drop(unsafe { <std::os::fd::OwnedFd as std::os::fd::FromRawFd>::from_raw_fd(1) });
    #[cfg(windows)]
    {
        use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
        // SAFETY: no step prints after this one, so nothing uses the handle again.
        drop(unsafe { OwnedHandle::from_raw_handle(io::stdout().as_raw_handle()) });
    }
}

fn perform(step: &str, args: &[String]) -> io::Result<()> {
    let (verb, text) = step.split_once(' ').unwrap_or((step, ""));
    let number = || text.parse::<usize>().map_err(io::Error::other);
    let duration = number().map_or(LIFETIME, |ms| Duration::from_millis(ms as u64));
    match verb {
        "print" => print(io::stdout(), text)?,
        "say" => print(io::stdout(), &format!("{text}\n"))?,
        "log" => print(io::stderr(), &format!("{text}\n"))?,
        "log-lines" => io::stderr().write_all(&b"noise\n".repeat(number()?))?,
        "echo" => drop(io::copy(&mut io::stdin(), &mut io::stdout())?),
        "read" => drop(read_line()?),
        "flood" => (0..16_384).try_for_each(|_| io::stdout().write_all(&[b'\n'; 1 << 16]))?,
        "flood-file" => fs::write("big", vec![0; number()?.min(64) << 20])?,
        "touch" => black_box(vec![1u8; number()?.min(400) << 20]).leak().reverse(),
        "reserve" => drop(black_box(vec![0u8; number()?.min(1024) << 20])),
        "recurse" => drop(black_box(recurse(number()?.min(3_000_000)))),
        "sleep" => thread::sleep(duration),
        "spin" => {
            let started = Instant::now();
            while started.elapsed() < duration {}
        }
        "exit" => process::exit(number()? as i32),
        // SAFETY: none is wanted. This step is there to crash.
        "crash" => unsafe { black_box(std::ptr::dangling_mut::<u8>()).write_volatile(1) },
        "child" => drop(spawn(text, false)?.wait()?),
        "orphan" | "escapee" => drop(spawn(text, verb == "escapee")?),
        "mark" => {
            // Whoever awaits the file finds it whole.
            let draft = format!("{text}.draft");
            fs::write(&draft, process::id().to_string())?;
            fs::rename(draft, text)?;
        }
        "save" => {
            let (name, content) = text.split_once(' ').unwrap_or((text, ""));
            print(fs::File::create(name)?, content)?;
        }
        "append" => print(fs::File::options().create(true).append(true).open(text)?, "+")?,
        "close" => close_stdout(),
        "ask" => {
            for _ in 0..number()? {
                println!("?");
                read_line()?;
            }
        }
        "await" => {
            while !fs::exists(text)? {
                thread::sleep(Duration::from_millis(5))
            }
        }
        "count-files" => println!("{}", fs::read_dir(".")?.count()),
        "show-peak" => {
            let status = fs::read_to_string("/proc/self/status")?;
            println!(
                "{}",
                status
                    .split_whitespace()
                    .skip_while(|&word| word != "VmHWM:")
                    .nth(1)
                    .unwrap_or("")
            );
        }

        // The steps of a checker or interactor.
        "brief" => println!("{}", fs::read_to_string(&args[0])?.lines().next().unwrap_or("")),
        "want" if read_line()? == text => {}
        "want" => {
            print(io::stderr(), &format!("wanted {text}\n"))?;
            println!("-1");
            process::exit(if args[2].ends_with(['/', '\\']) { 43 } else { 1 });
        }
        "reply" => {
            for _ in 0..number()? {
                read_line()?;
                println!("!");
            }
        }
        "drain" => drop(io::copy(&mut io::stdin(), &mut io::sink())?),
        "show-args" => eprintln!("{:?}", &args[3..]),
        "show" => eprintln!("{:?}", fs::read_to_string(&args[number()?])?),
        "write" => fs::write(&args[number()?], "written")?,
        "feedback" => perform(&format!("leave judgemessage.txt {text}"), args)?,
        "leave" => {
            let (name, content) = text.split_once(' ').unwrap_or((text, ""));
            // The content may be the scripts of a further pass.
            print(
                fs::File::create(format!("{}{name}", args[2]))?,
                &content.replace(',', ";"),
            )?;
        }
        "" => {}
        _ => return Err(io::Error::other(format!("no such step: {step}"))),
    }
    Ok(())
}

fn main() -> io::Result<()> {
    thread::spawn(|| {
        thread::sleep(LIFETIME);
        process::exit(99);
    });
    let args: Vec<String> = env::args().skip(1).collect();
    let script = match args.first() {
        Some(input) => fs::read_to_string(input)?.lines().nth(1).unwrap_or("").into(),
        None => read_line()?,
    };
    script.split(';').try_for_each(|step| perform(step.trim(), &args))
}
