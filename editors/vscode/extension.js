// Starts `protowarden lsp` for schemas and Go files. The server does all the work.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const { path, against } = workspace.getConfiguration("protowarden");
  const server = { command: path, args: against ? ["lsp", `--against=${against}`] : ["lsp"] };
  // By pattern, as other extensions give these files other language ids.
  const documentSelector = [{ scheme: "file", pattern: "**/*.{proto,go}" }];
  client = new LanguageClient("protowarden", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
