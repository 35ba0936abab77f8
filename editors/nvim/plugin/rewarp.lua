vim.filetype.add({ extension = { rw = "rewarp" } })
vim.lsp.config("rewarp", { cmd = { "rewarp", "lsp" }, filetypes = { "rewarp" } })
vim.lsp.enable("rewarp")
