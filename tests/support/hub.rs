//! A stand-in for Hugging Face on the loopback interface.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

pub enum Answer {
    /// Promises `of` bytes, and sends these.
    Part { bytes: Vec<u8>, of: usize },
    /// Only a status, and that it may be asked again at once.
    Status(u16),
}

pub struct Server {
    pub endpoint: String,
    /// The first byte that each request asked for.
    pub starts: Receiver<usize>,
    /// The lines of each request, in lower case.
    pub requests: Receiver<Vec<String>>,
}

/// `answer` gets the first byte that is asked for.
pub fn serve(answer: impl Fn(usize) -> Answer + Send + 'static) -> Server {
    let (listener, (sender, starts)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let (request_sender, requests) = channel();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty());
            let lines = Vec::from_iter(lines.map(|line| line.to_lowercase()));
            let range = |line: &String| {
                line.strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok()
            };
            let start = lines.iter().find_map(range).unwrap_or(0);
            let _ = request_sender.send(lines);
            let _ = sender.send(start);
            let (status, bytes, length) = match answer(start) {
                Answer::Part { bytes, of } => (206, bytes, of),
                Answer::Status(status) => (status, Vec::new(), 0),
            };
            let _ = write!(
                stream,
                "HTTP/1.1 {status} Status\r\nRetry-After: 0\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
            );
            let _ = stream.write_all(&bytes);
        }
    });
    Server { endpoint, starts, requests }
}
