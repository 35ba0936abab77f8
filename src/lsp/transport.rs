//! Messages on standard input and output. `lsp_server`'s own reader gives up at the first malformed one.

use std::io::{self, BufRead, BufReader, Read, Stdin, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

use super::uri;

/// As much as a pipe holds, so that a burst of edits is seen at once.
const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Inbox(BufReader<Stdin>);

impl Inbox {
    pub fn new() -> Inbox {
        Inbox(BufReader::with_capacity(BUFFER_BYTES, io::stdin()))
    }

    /// Has another message begun to arrive?
    pub fn has_more(&self) -> bool {
        self.0.buffer().starts_with(b"Content-")
    }

    /// Has all been dealt with that was read? Reads this large bypass the buffer of standard input.
    pub fn is_empty(&self) -> bool {
        self.0.buffer().is_empty()
    }

    /// The next message's body, or `None` at the end of the input.
    pub fn receive(&mut self) -> io::Result<Option<Vec<u8>>> {
        read_body(&mut self.0)
    }
}

/// The request or notification in a body. A malformed one is answered here.
pub(super) fn decode(body: &[u8]) -> io::Result<Option<Message>> {
    let mut value: Value = match serde_json::from_slice(body) {
        Ok(value) => value,
        Err(cause) => {
            return refuse(&Value::Null, ErrorCode::ParseError, &cause.to_string()).map(|()| None);
        }
    };
    if let Some(Value::String(text)) = value.pointer_mut("/params/textDocument/uri") {
        *text = uri::escaped(text);
    }
    let id = value["id"].clone();
    let is_response = ["result", "error"].iter().any(|key| value.get(key).is_some());
    match serde_json::from_value(value) {
        Ok(message @ Message::Request(_)) => Ok(Some(message)),
        Ok(message @ Message::Notification(_)) if id.is_null() => Ok(Some(message)),
        _ if is_response => Ok(None),
        _ => refuse(&id, ErrorCode::InvalidRequest, "this is no request or notification")
            .map(|()| None),
    }
}

pub(super) fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// The `id` may be null, which a `Response` cannot say.
fn refuse(id: &Value, code: ErrorCode, message: &str) -> io::Result<()> {
    let error = json!({"code": code as i32, "message": message});
    let body = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
    let mut stdout = io::stdout().lock();
    write!(stdout, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| stdout.flush())
}

/// Skips whatever stands before a `Content-Length`, such as the end of a body whose length was wrong.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut length, mut bytes) = (None, Vec::new());
    while input.read_until(b'\n', &mut bytes)? > 0 {
        let line = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
        bytes.clear();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            return input.take(length).read_to_end(&mut bytes).map(|_| Some(bytes));
        }
    }
    Ok(None)
}
