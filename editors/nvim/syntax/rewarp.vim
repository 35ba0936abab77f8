if exists('b:current_syntax') | finish | endif

" After a dot, as in `scf.for` or `value.type`, a word is no keyword.
syntax match rewarpKeyword /\v\.@1<!<(at|break|continue|do|else|erase|explore|fire|fn|for|from|if|in|is|let|match|minimize|not|pay|replace|require|return|rewrite|then|var|visit|where|while|with)>/
syntax match rewarpType /\<\u\w*/
syntax match rewarpKeyword /\v<(Constraint|Rewrite)>|^(Analysis|Attr|Dialect|Enum|Hint|Interface|Op|Option|Pass|Pattern|Property|Test|Type|extend|type)>/
syntax match rewarpKeyword /\v\.@1<!<(op|attr|type)\ze\</
syntax match rewarpOp /\v(<(op|Op|attr)\<|<is |\| |^(Op|Attr|Type|Enum) )@5<=\l\w*(\.\w+)+/
syntax match rewarpConstant /\v\.@1<!<(true|false|none)>|<(0x\x+|\d[0-9_]*(\.\d+([eE][+-]?\d+)?)?)>/
syntax match rewarpInclude /#include\|#edition/
syntax match rewarpComment ~//.*~ contains=@Spell
syntax region rewarpString start=/"/ skip=/\\./ end=/"/ oneline
syntax region rewarpFence matchgroup=Delimiter start=/\[{/ end=/}\]/ contains=rewarpBraces,rewarpString,rewarpComment
syntax region rewarpBraces start=/{/ end=/}/ contained transparent
syntax sync fromstart

highlight default link rewarpKeyword Keyword
highlight default link rewarpType Type
highlight default link rewarpOp Function
highlight default link rewarpConstant Constant
highlight default link rewarpInclude Include
highlight default link rewarpComment Comment
highlight default link rewarpString String
highlight default link rewarpFence Special

let b:current_syntax = 'rewarp'
