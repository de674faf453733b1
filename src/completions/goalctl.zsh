#compdef goalctl
# goalctl itself lists the candidates. Where it has none, zsh offers file names.
local -a candidates
candidates=(${(f)"$($words[1] complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
candidates=("${(@)candidates//:/\\:}")
candidates=("${(@)candidates/$'\t'/:}")
_describe goalctl candidates || _files
