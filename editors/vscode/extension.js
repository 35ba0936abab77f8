const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

exports.activate = async (context) => {
  const server = { command: workspace.getConfiguration("rewarp").get("path"), args: ["lsp"] };
  const client = new LanguageClient("rewarp", server, { documentSelector: [{ language: "rewarp" }] });
  context.subscriptions.push(client);
  await client.start();
};
