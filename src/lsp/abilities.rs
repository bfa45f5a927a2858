//! What the editor says that it can do, and what we say in return.

use gen_lsp_types::{Registration, RegistrationParams};
use line_index::WideEncoding;
use serde_json::{Value, json};

/// The command behind a quick fix that runs the plugins, for editors that resolve no action.
pub const FIX_COMMAND: &str = "protowarden.fix";

/// The legend of the semantic tokens, which refer to it by index and by bit.
pub const TOKEN_TYPES: [&str; 13] = [
    "comment",
    "string",
    "number",
    "keyword",
    "namespace",
    "type",
    "struct",
    "enum",
    "enumMember",
    "property",
    "interface",
    "method",
    "decorator",
];
pub const TOKEN_MODIFIERS: [&str; 3] = ["declaration", "deprecated", "defaultLibrary"];

pub struct Abilities {
    /// What a column counts. `None` for bytes.
    pub encoding: Option<WideEncoding>,
    pub shows_progress: bool,
    pub shows_markdown: bool,
    pub shows_nested_symbols: bool,
    pub watches_files: bool,
    pub resolves_edits: bool,
    pub takes_versioned_edits: bool,
    pub creates_and_deletes: bool,
    registers_formatting: bool,
}

impl Abilities {
    /// Reads only the few that matter, so that an odd value elsewhere costs nothing.
    pub fn of(capabilities: &Value) -> Self {
        let is_set = |path: &str| capabilities.pointer(path).and_then(Value::as_bool) == Some(true);
        let list = |path: &str| capabilities.pointer(path).and_then(Value::as_array).into_iter().flatten();
        let lists = |path: &str, item: &str| list(path).any(|listed| listed == item);
        let encoding = list("/general/positionEncodings").find_map(|name| match name.as_str()? {
            "utf-8" => Some(None),
            "utf-16" => Some(Some(WideEncoding::Utf16)),
            "utf-32" => Some(Some(WideEncoding::Utf32)),
            _ => None,
        });
        let operations: &str = "/workspace/workspaceEdit/resourceOperations";
        Self {
            encoding: encoding.unwrap_or(Some(WideEncoding::Utf16)),
            shows_progress: is_set("/window/workDoneProgress"),
            shows_markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            shows_nested_symbols: is_set("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            watches_files: is_set("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            resolves_edits: lists("/textDocument/codeAction/resolveSupport/properties", "edit"),
            takes_versioned_edits: is_set("/workspace/workspaceEdit/documentChanges"),
            creates_and_deletes: lists(operations, "create") && lists(operations, "delete"),
            registers_formatting: is_set("/textDocument/formatting/dynamicRegistration"),
        }
    }

    /// The answer to `initialize`.
    pub fn introduction(&self) -> Value {
        let encoding: &str = match self.encoding {
            None => "utf-8",
            Some(WideEncoding::Utf32) => "utf-32",
            Some(_) => "utf-16",
        };
        let incremental: u8 = 2;
        json!({
            "serverInfo": { "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": encoding,
                "textDocumentSync": { "openClose": true, "change": incremental, "save": {} },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
                "definitionProvider": true,
                "implementationProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "hoverProvider": true,
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "foldingRangeProvider": true,
                "documentFormattingProvider": !self.registers_formatting,
                "completionProvider": { "triggerCharacters": [".", "(", "[", "\"", "/", "="] },
                "renameProvider": { "prepareProvider": true },
                "codeActionProvider": { "codeActionKinds": ["quickfix"], "resolveProvider": true },
                "executeCommandProvider": { "commands": [FIX_COMMAND] },
                "semanticTokensProvider": {
                    "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
                    "full": true,
                },
            },
        })
    }

    /// What holds only for some files. So an editor does not take us for a second formatter of Go.
    pub fn registrations(&self) -> RegistrationParams {
        let registration = |method: &str, options: Value| Registration {
            id: method.to_owned(),
            method: method.to_owned(),
            register_options: Some(options),
        };
        let mut registrations: Vec<Registration> = Vec::new();
        if self.registers_formatting {
            let options = json!({ "documentSelector": [{ "pattern": "**/*.proto" }] });
            registrations.push(registration("textDocument/formatting", options));
        }
        if self.watches_files {
            let options =
                json!({ "watchers": [{ "globPattern": "**/*.{proto,go,mod,work,toml,yaml,yml}" }] });
            registrations.push(registration("workspace/didChangeWatchedFiles", options));
        }
        RegistrationParams { registrations }
    }
}
