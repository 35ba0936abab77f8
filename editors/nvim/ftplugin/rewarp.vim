setlocal expandtab shiftwidth=2 textwidth=100 smartindent formatoptions=croql
setlocal comments=:///,://!,:// commentstring=//\ %s
let b:undo_ftplugin = 'setlocal et< sw< tw< si< fo< com< cms<'
