-- Deletes a copy, takes the quick fix, jumps from Go to the schema and formats that. It prints what it sees.

local function wait_for(what, is_done)
  assert(vim.wait(120000, is_done, 20), "waited in vain for " .. what)
end

local function say(text)
  io.stdout:write(text, "\n")
end

local function line_with(text)
  assert(vim.fn.search(text, "cw") > 0, "there is no " .. text)
  return vim.trim(vim.api.nvim_get_current_line())
end

local function wait_for_server(method)
  wait_for(method, function() return #vim.lsp.get_clients({ bufnr = 0, method = method }) == 1 end)
end

vim.cmd.edit("job.go")
wait_for_server("textDocument/codeAction")

line_with("GetOwner")
vim.cmd.delete()
wait_for("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
local diagnostic = vim.diagnostic.get(0)[1]
say(diagnostic.code .. ": " .. vim.split(diagnostic.message, "\n")[1])

vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait_for("the diagnostic to go", function() return #vim.diagnostic.get(0) == 0 end)
say(line_with("GetOwner"))

vim.lsp.buf.definition()
wait_for("the jump", function() return vim.bo.filetype == "proto" end)
say(vim.fn.expand("%:t") .. ": " .. vim.fn.expand("<cword>"))

wait_for_server("textDocument/formatting")
vim.api.nvim_set_current_line("string   owner=2;")
vim.lsp.buf.format({ timeout_ms = 120000 })
say(line_with("owner"))
