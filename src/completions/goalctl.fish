# goalctl itself lists the candidates. Where it has none, fish offers file names.
function __goalctl_candidates
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    $words[1] complete -- $words[2..] "$typed" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$typed"
end

complete -c goalctl -f -a '(__goalctl_candidates)'
