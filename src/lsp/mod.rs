//! The language server. Only this module knows the protocol.

mod complete;
mod describe;
mod diagnose;
mod lines;
mod restart;
mod transport;
mod uri;
mod workspace;

use std::io;
use std::path::Path;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument, Exit,
    LogMessage, Notification as _, PublishDiagnostics,
};
use lsp_types::request::{
    Completion, DocumentSymbolRequest, Formatting, GotoDefinition, HoverRequest, Initialize,
    Request as _, Shutdown,
};
use lsp_types::{
    CompletionOptions, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, InitializeResult, LogMessageParams, MessageType, OneOf, Position,
    PublishDiagnosticsParams, ServerCapabilities, ServerInfo, TextDocumentIdentifier,
    TextDocumentSyncKind, TextDocumentSyncOptions, TextEdit,
};
use serde_json::{Value, from_value, json};

use crate::Error;
use crate::library::error::Status;
use workspace::{Document, Workspace};

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Uninitialized,
    Running,
    ShutDown,
}

#[derive(Default)]
struct Server {
    state: State,
    workspace: Workspace,
}

type Refusal = (ErrorCode, String);

/// Answers the editor on standard input and output until it leaves.
pub(crate) fn serve(resumed: Option<&Path>) -> Result<Status, Error> {
    let mut server = match resumed.map(restart::resume).transpose() {
        Ok(Some(workspace)) => Server { state: State::Running, workspace },
        Ok(None) => Server::default(),
        Err(cause) => return Err(Error::new(format!("cannot resume: {cause}"))),
    };
    match (server.run(), server.state) {
        (Err(cause), _) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot serve: {cause}")))
        }
        (Ok(None), State::Uninitialized) => {
            Err(Error::new("cannot serve: the input ended before an `initialize` request"))
        }
        (_, State::ShutDown) => Ok(Status::Success),
        // The protocol wants status 1 of a server that is left without a `shutdown`.
        _ => Ok(Status::Finding),
    }
}

impl Server {
    /// Gives the `exit` notification, unless the input ends first.
    fn run(&mut self) -> io::Result<Option<Notification>> {
        let mut inbox = transport::Inbox::new();
        while let Some(body) = inbox.receive()? {
            match transport::decode(&body)? {
                Some(Message::Request(Request { id, method, params })) => {
                    self.check_stale()?;
                    transport::send(match self.answer(&method, params) {
                        Ok(result) => Response::new_ok(id, result),
                        Err((code, message)) => Response::new_err(id, code as i32, message),
                    })?
                }
                Some(Message::Notification(exit)) if exit.method == Exit::METHOD => {
                    return Ok(Some(exit));
                }
                Some(Message::Notification(Notification { method, params }))
                    if self.state == State::Running =>
                {
                    self.notify(&method, params)?
                }
                _ => {}
            }
            // Of a burst of edits, only the last is worth checking.
            if !inbox.has_more() {
                self.check_stale()?;
            }
            if inbox.is_empty() && self.state == State::Running {
                restart::if_due(&self.workspace);
            }
        }
        Ok(None)
    }

    fn check_stale(&mut self) -> io::Result<()> {
        self.workspace.check_stale().into_iter().try_for_each(publish)
    }

    fn notify(&mut self, method: &str, params: Value) -> io::Result<()> {
        match self.update(method, params) {
            Ok(withdrawn) => withdrawn.map_or(Ok(()), publish),
            Err(cause) => {
                let message = format!("`{method}` is malformed, and was ignored: {cause}");
                let params = LogMessageParams { typ: MessageType::ERROR, message };
                transport::send(Notification::new(LogMessage::METHOD.into(), params))
            }
        }
    }

    /// Gives diagnostics that have to be withdrawn.
    fn update(
        &mut self,
        method: &str,
        params: Value,
    ) -> serde_json::Result<Option<PublishDiagnosticsParams>> {
        match method {
            DidOpenTextDocument::METHOD => {
                let document = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.workspace.set(document.uri, &document.text, document.version);
            }
            DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, content_changes } =
                    from_value(params)?;
                if let Some(change) = content_changes.last() {
                    self.workspace.set(text_document.uri, &change.text, text_document.version);
                }
            }
            DidSaveTextDocument::METHOD => self.workspace.touch_all(),
            DidCloseTextDocument::METHOD => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.workspace.close(&uri);
                return Ok(Some(PublishDiagnosticsParams::new(uri, Vec::new(), None)));
            }
            _ => {}
        }
        Ok(None)
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let refuse = |code, why: &str| Err((code, why.to_owned()));
        match (self.state, method) {
            (State::Uninitialized, Initialize::METHOD) => {
                self.state = State::Running;
                Ok(json!(capabilities()))
            }
            (State::Uninitialized, _) => {
                refuse(ErrorCode::ServerNotInitialized, "`initialize` has to come first")
            }
            (State::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            (_, Initialize::METHOD) => {
                refuse(ErrorCode::InvalidRequest, "the server is initialized already")
            }
            (_, Shutdown::METHOD) => {
                self.state = State::ShutDown;
                Ok(Value::Null)
            }
            _ => query(&self.workspace, method, &params),
        }
    }
}

fn publish(params: PublishDiagnosticsParams) -> io::Result<()> {
    transport::send(Notification::new(PublishDiagnostics::METHOD.into(), params))
}

fn capabilities() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let trigger_characters = Some(vec![".".into(), "<".into()]);
    let capabilities = ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions { trigger_characters, ..Default::default() }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    };
    let version = Some(env!("CARGO_PKG_VERSION").into());
    InitializeResult {
        capabilities,
        server_info: Some(ServerInfo { name: "rewarp".into(), version }),
    }
}

/// Answers a request about one open document.
fn query(workspace: &Workspace, method: &str, params: &Value) -> Result<Value, Refusal> {
    let invalid = |cause: serde_json::Error| (ErrorCode::InvalidParams, cause.to_string());
    let document = || {
        let named: TextDocumentIdentifier =
            from_value(params["textDocument"].clone()).map_err(invalid)?;
        let closed = || (ErrorCode::InvalidParams, "the request names no open document".to_owned());
        workspace.get(&named.uri).ok_or_else(closed)
    };
    let offset = || {
        let position: Position = from_value(params["position"].clone()).map_err(invalid)?;
        document().map(|document| document.lines.offset(position))
    };
    Ok(match method {
        Completion::METHOD => json!(complete::completions(workspace, document()?, offset()?)),
        HoverRequest::METHOD => json!(describe::hover(document()?, offset()?)),
        GotoDefinition::METHOD => json!(describe::definition(workspace, document()?, offset()?)),
        DocumentSymbolRequest::METHOD => json!(describe::symbols(document()?)),
        Formatting::METHOD => json!(formatting(document()?)),
        _ => return Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
    })
}

/// Text with syntax errors is left alone; its diagnostics say why.
fn formatting(document: &Document) -> Option<Vec<TextEdit>> {
    let text = document.source.text();
    let formatted = rewarp_format::format(text).ok()?;
    let edit = TextEdit::new(document.lines.range(0..text.len()), formatted);
    Some((edit.new_text != text).then_some(edit).into_iter().collect())
}
