//! An editor's end of the protocol, over the pipes of a real `rewarp lsp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request, RequestId};
use serde_json::{Value, json};

pub struct Client {
    pub server: Child,
    output: BufReader<ChildStdout>,
    /// Numbers both requests and versions of documents.
    counter: i32,
}

impl Client {
    pub fn start(program: &str) -> Client {
        let mut command = Command::new(program);
        command.arg("lsp").env_remove("REWARP_RULES").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut client = Client { server, output, counter: 0 };
        let greeting = client.request("initialize", json!({"capabilities": {}}));
        assert_eq!(greeting["result"]["serverInfo"]["name"], "rewarp");
        client.notify("initialized", json!({}));
        client
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        let id = self.counter;
        self.send(Request::new(RequestId::from(id), method.to_owned(), params).into());
        self.receive(|message| message["id"] == id)
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    /// Gives the document's diagnostics.
    pub fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        let document = json!({"uri": uri, "languageId": "rewarp", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.diagnostics(uri, 0)
    }

    /// Gives the document's diagnostics.
    pub fn change(&mut self, uri: &str, text: &str) -> Vec<Value> {
        self.counter += 1;
        let document = json!({"uri": uri, "version": self.counter});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", params);
        self.diagnostics(uri, self.counter)
    }

    /// The next ones that are published for this version of a document.
    pub fn diagnostics(&mut self, uri: &str, version: i32) -> Vec<Value> {
        let note = self
            .receive(|note| note["params"]["uri"] == uri && note["params"]["version"] == version);
        note["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// Gives the exit status.
    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    /// Sends any bytes, and gives the next error that the server answers with.
    pub fn refusal_of(&mut self, bytes: &[u8]) -> Value {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
        self.receive(|message| message["error"].is_object())
    }

    fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let next = || {
            let mut header = String::new();
            (0..2).for_each(|_| _ = self.output.read_line(&mut header));
            let length = header.strip_prefix("Content-Length: ").expect("the server is running");
            let body = self.output.by_ref().take(length.trim().parse().unwrap());
            serde_json::from_reader(body).unwrap()
        };
        std::iter::repeat_with(next).find(is_wanted).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.server.wait();
    }
}
