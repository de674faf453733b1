"""Plans, and judges that grade them."""

from support.world import Shell

ENDING = "VERDICT: achieved\nEVIDENCE: I read it.\nFEEDBACK: none\n"
ASKED = r"sed -n '/^BEGIN [^ ]* criteria$/,/^END /s/^- \([^ ]*\) .*/\1/p' \"$prompt\"".replace(
    r"\"", '"'
)


def checklist(count):
    return "# The shop\n\n" + "".join(
        f"- [ ] Thing number {n} works\n" for n in range(1, count + 1)
    )


def reply(*lines, verdict="achieved"):
    """Each line is "grade | words", and may go on with a SEE line."""
    return "".join(f"REQUIREMENT: {line}\n" for line in lines) + ENDING.replace("achieved", verdict)


def proves_what_is_asked(but="none", before=":"):
    """It grades the criterion `but` as missing."""
    lines = f"sed -e 's/^{but}$/REQUIREMENT: missing | &/;t' -e 's/^/REQUIREMENT: proven | /'"
    return Shell(f"{before}; {ASKED} | {lines}; printf '{ENDING}'")


def grades(world, n=1):
    return {criterion["id"]: criterion["grade"] for criterion in world.goal(n)["criteria"]}
