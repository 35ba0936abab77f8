//! The language server. Only this module knows the protocol, whose messages it handles as JSON.

mod complete;
mod describe;
mod diagnose;
mod lines;
mod uri;
mod workspace;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::Error;
use crate::library::error::Status;
use workspace::{Document, Workspace};

const SYNC_WHOLE_TEXT: u8 = 1;

/// Answers the editor on standard input and output until it leaves.
pub(crate) fn serve() -> Result<Status, Error> {
    let (connection, threads) = Connection::stdio();
    let ended = converse(connection);
    let broken = |cause: &dyn std::fmt::Display| Error::new(format!("cannot serve: {cause}"));
    // A reader that failed has ended the conversation, and knows why.
    if ended.as_ref().map_or_else(|error| error.channel_is_disconnected(), |_| true) {
        threads.join().map_err(|cause| broken(&cause))?;
    }
    ended.map_err(|cause| broken(&cause))
}

/// The protocol wants status 1 of a server that is left without a `shutdown`.
fn converse(connection: Connection) -> Result<Status, lsp_server::ProtocolError> {
    let (id, _) = connection.initialize_start()?;
    let server = json!({"name": "rewarp", "version": env!("CARGO_PKG_VERSION")});
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": SYNC_WHOLE_TEXT, "save": true},
        "completionProvider": {"triggerCharacters": [".", "<"]},
        "hoverProvider": true,
        "definitionProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
    });
    connection
        .initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": server}))?;

    // If the editor is gone, the next receive says so.
    let send = |message: Message| _ = connection.sender.send(message);
    let publish =
        |params| send(Notification::new("textDocument/publishDiagnostics".into(), params).into());
    let (mut workspace, mut status) = (Workspace::default(), Status::Finding);
    for message in &connection.receiver {
        match message {
            Message::Request(request) => {
                workspace.check_stale().into_iter().for_each(publish);
                status = if request.method == "shutdown" { Status::Success } else { status };
                send(answer(&workspace, request).into());
            }
            Message::Notification(Notification { method, .. }) if method == "exit" => break,
            Message::Notification(note) => {
                take_note(&mut workspace, &note).into_iter().for_each(publish)
            }
            Message::Response(_) => {}
        }
        // Of a burst of keystrokes, only the last is checked.
        if connection.receiver.is_empty() {
            workspace.check_stale().into_iter().for_each(publish);
        }
    }
    Ok(status)
}

/// Gives diagnostics that have to be withdrawn.
fn take_note(workspace: &mut Workspace, note: &Notification) -> Option<Value> {
    let document = &note.params["textDocument"];
    let uri = document["uri"].as_str()?;
    let last_change = note.params["contentChanges"].as_array().and_then(|changes| changes.last());
    match note.method.strip_prefix("textDocument/")? {
        "didOpen" => workspace.set(uri, document["text"].as_str()?, &document["version"]),
        "didChange" => workspace.set(uri, last_change?["text"].as_str()?, &document["version"]),
        "didSave" => workspace.touch_all(),
        "didClose" => {
            workspace.close(uri);
            return Some(json!({"uri": uri, "diagnostics": []}));
        }
        _ => {}
    }
    None
}

fn answer(workspace: &Workspace, Request { id, method, params }: Request) -> Response {
    type Handler = fn(&Workspace, &Document, usize) -> Option<Value>;
    let handler: Handler = match method.as_str() {
        "shutdown" => return Response::new_ok(id, Value::Null),
        "textDocument/completion" => complete::completions,
        "textDocument/hover" => |_, document, offset| describe::hover(document, offset),
        "textDocument/definition" => describe::definition,
        "textDocument/documentSymbol" => |_, document, _| Some(describe::symbols(document)),
        "textDocument/formatting" => |_, document, _| formatting(document),
        _ => {
            let message = format!("there is no method `{method}`");
            return Response::new_err(id, ErrorCode::MethodNotFound as i32, message);
        }
    };
    match params["textDocument"]["uri"].as_str().and_then(|uri| workspace.get(uri)) {
        Some(document) => {
            let offset = document.lines.offset(&params["position"]);
            Response::new_ok(id, handler(workspace, document, offset))
        }
        None => {
            let message = "the request names no open document".to_owned();
            Response::new_err(id, ErrorCode::InvalidParams as i32, message)
        }
    }
}

/// Text with syntax errors is left alone; its diagnostics say why.
fn formatting(document: &Document) -> Option<Value> {
    let text = document.source.text();
    let formatted = rewarp_format::format(text).ok()?;
    let edit = json!({"range": document.lines.range(0..text.len()), "newText": formatted});
    Some((formatted != text).then_some(edit).into_iter().collect())
}
