//! Messages on standard input and output. `lsp_server`'s own reader gives up at the first malformed one.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

use super::uri;

/// The next request or notification, or `None` at the end of the input. Malformed ones are answered here.
pub(super) fn receive() -> io::Result<Option<Message>> {
    while let Some(body) = read_body(&mut io::stdin().lock())? {
        let mut value: Value = match serde_json::from_slice(&body) {
            Ok(value) => value,
            Err(cause) => {
                refuse(&Value::Null, ErrorCode::ParseError, &cause.to_string())?;
                continue;
            }
        };
        if let Some(Value::String(text)) = value.pointer_mut("/params/textDocument/uri") {
            *text = uri::escaped(text);
        }
        let id = value["id"].clone();
        let is_response = ["result", "error"].iter().any(|key| value.get(key).is_some());
        match serde_json::from_value(value) {
            Ok(message @ Message::Request(_)) => return Ok(Some(message)),
            Ok(message @ Message::Notification(_)) if id.is_null() => return Ok(Some(message)),
            _ if is_response => {}
            _ => refuse(&id, ErrorCode::InvalidRequest, "this is no request or notification")?,
        }
    }
    Ok(None)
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
