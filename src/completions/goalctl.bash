# shellcheck shell=bash
# goalctl itself lists the candidates. Where it has none, bash offers file names.
_goalctl() {
	local words word
	# Split again, since bash breaks g1:3 at its colon, and --judge=x at its equals sign.
	read -r -a words <<<"${COMP_LINE:0:COMP_POINT}"
	[[ ${COMP_LINE:COMP_POINT-1:1} == ' ' ]] && words+=('')
	COMPREPLY=()
	while IFS=$'\t' read -r word _; do
		[[ ${words[*]: -1} == *=* ]] && word=${word#*=}
		[[ ${words[*]: -1} == *:* ]] && word=${word#*:}
		COMPREPLY+=("$word")
	done < <("$1" complete -- "${words[@]:1}" 2>/dev/null)
	# A command follows cmd: with no space.
	[[ ${COMPREPLY[*]} == *: ]] && compopt -o nospace 2>/dev/null
	return 0
}
complete -o default -F _goalctl goalctl
