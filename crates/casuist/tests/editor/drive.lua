-- Does what a user would in the law that is open, and writes what Neovim shows to seen.txt.

local seen = {}

local function note(...)
  table.insert(seen, string.format(...))
end

local function wait(what, is_there)
  assert(vim.wait(60000, is_there, 20), what .. " never came")
end

local function ask(method, params)
  params.textDocument = vim.lsp.util.make_text_document_params()
  local _, response = next(assert(vim.lsp.buf_request_sync(0, method, params, 60000)))
  return response.result
end

local function drive()
  wait("the conflict", function() return #vim.diagnostic.get(0) == 2 end)
  local last
  for _, it in ipairs(vim.diagnostic.get(0)) do
    local text = vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})[1]
    note("%s at `%s`: %s", it.code or it.user_data.lsp.code, text, it.message)
    last = { line = it.lnum, character = it.col }
  end
  note("lens: %s", ask("textDocument/codeLens", {})[1].command.title)
  note("hover: %s", ask("textDocument/hover", { position = last }).contents.value)

  local params = { range = { start = last, ["end"] = last }, context = { diagnostics = {} } }
  vim.lsp.util.apply_workspace_edit(ask("textDocument/codeAction", params)[1].edit, "utf-16")
  note("with a test: %d lenses", #ask("textDocument/codeLens", {}))

  vim.cmd([[%s/income >= \$10,000/income > $10,000/]])
  local title
  wait("the proof", function()
    title = ask("textDocument/codeLens", {})[1].command.title
    return not title:find("checking") and #vim.diagnostic.get(0) == 0
  end)
  note("mended: %d diagnostics, %s", #vim.diagnostic.get(0), title)
end

local is_done, why = pcall(drive)
vim.fn.writefile(vim.split(table.concat(seen, "\n"), "\n"), "seen.txt")
if not is_done then
  io.stderr:write(tostring(why))
end
vim.cmd(is_done and "qall!" or "cquit")
