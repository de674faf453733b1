#!/bin/sh
# usage: embed.sh ROOT FILE...
# Prints the C source of embedded_file(), which holds each FILE under its path below ROOT.
set -eu
root=$(cd "$1" && pwd -P)
shift

printf '#include "goalctl/base/text.h"\n\nconst char *embedded_file(const char *path)\n{\n'
for file; do
	full=$(cd "$(dirname "$file")" && pwd -P)/$(basename "$file")
	printf '    if (g_str_equal(path, "%s")) {\n' "${full#"$root"/}"
	printf '        static const unsigned char bytes[] = {\n'
	od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
	printf '        0 };\n        return (const char *)bytes;\n    }\n'
done
printf '    g_assert_not_reached();\n}\n'
