//! A stand-in for Hugging Face on the loopback interface.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

pub enum Answer {
    /// Promises `of` bytes, and sends these.
    Part {
        bytes: Vec<u8>,
        of: usize,
    },
    NotFound,
}

pub struct Server {
    pub endpoint: String,
    /// The first byte that each request asked for.
    pub starts: Receiver<usize>,
}

/// `answer` gets the first byte that is asked for.
pub fn serve(answer: impl Fn(usize) -> Answer + Send + 'static) -> Server {
    let (listener, (sender, starts)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty());
            let range = |line: String| {
                line.to_lowercase()
                    .strip_prefix("range: bytes=")?
                    .trim_end_matches('-')
                    .parse()
                    .ok()
            };
            let start = lines.filter_map(range).last().unwrap_or(0);
            let _ = sender.send(start);
            let (status, bytes, length) = match answer(start) {
                Answer::Part { bytes, of } => ("206 Partial Content", bytes, of),
                Answer::NotFound => ("404 Not Found", Vec::new(), 0),
            };
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
            );
            let _ = stream.write_all(&bytes);
        }
    });
    Server { endpoint, starts }
}
