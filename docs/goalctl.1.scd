goalctl(1)

# NAME

goalctl - keep a coding agent working until a judge, given real evidence, agrees that it is done

# SYNOPSIS

*goalctl* [*-C* _PATH_] _COMMAND_ [_OPTIONS_] [_ARGUMENTS_]

# DESCRIPTION

After *goalctl install*, type */goalctl* _objective_ in Devin or Claude Code, or *$goal* _objective_ in
Codex. Hooks then keep the agent from stopping until a separate, read-only judge agrees that the
objective is achieved. The judge reads what goalctl recorded itself: a snapshot of the work tree at every
stop, and the output of the checks.

A _GOAL_ is an id such as g1; without one, a command means the only live goal, or else the newest.
An _ITER_ is g1:3, or 3 for that goal's. Iteration 0 is the baseline. A _TIME_ is written as 90s, 10m
or 1h30m. A _GLOB_ is a git pathspec.

# COMMANDS

*install* [*--host* _HOST_] [*--project*] [*--stop-timeout* _TIME_]
	Add the hooks, the skills and the agent's verbs to the settings of devin, claude or codex: by default
	the first of them that you have. A claim's checks and judge must fit in the Stop hook's time-out, 20m by default.

*uninstall* [*--host* _HOST_] [*--project*]
	Take them out again. The history of goals stays.

*doctor* [*--host* _HOST_] [*--judge*]
	Examine the hosts that have goalctl's hooks, and the judge, checks, sandbox and ledger. Name the cure
	for each fault, and exit 1 if there is one. With *--judge*, also make one small call to the judge.

*demo* [*--keep*]
	Play a sample goal in a temporary repository, with a scripted agent and no model.

*start* [_GOAL OPTIONS_] _OBJECTIVE_
	Start a goal that the next session in this folder takes. With - the objective is read from stdin.

*plan* [*--output* _FILE_] [*--judge* _JUDGE_] [*--judge-model* _MODEL_] [*--judge-timeout* _TIME_] _OBJECTIVE_
	Have the judge's program read the project and draft a plan for you to edit: criteria, what is out of
	scope, and open questions. It goes to stdout, or to _FILE_, which must be new. With - the objective is
	read from stdin.

*plan* *--read* _PATH_ [*--only* _GLOB_]...
	Show the criteria that a goal would take from a plan: a checklist, an issue, Ralph's prd.json, or a
	file or folder of spec-kit, Kiro or OpenSpec. With - it is read from stdin. *--only* picks ids.

*run* *--agent* _AGENT_ [_GOAL OPTIONS_] {_OBJECTIVE_ | *--goal* _GOAL_ | *--queue*}
	Drive an agent, with no hooks, until the goal ends; with *--goal*, go on with that one. _AGENT_ is
	devin, claude, codex, acp:_COMMAND_ or cmd:_COMMAND_. *--agent-arg* _ARG_, which may be repeated,
	goes to its program. *--fresh* starts a new session at each turn. *--approve-all* grants what an
	ACP agent asks for. A turn may take *--turn-timeout* _TIME_, 2h by default, and be silent for
	*--idle-timeout* _TIME_: 30m by default, but no limit for devin and cmd:. An agent that fails is
	tried three times more, or for *--retry-for* _TIME_. *--verbose* shows its messages and commands.
	*--worktree* gives the goal the branch goalctl/_GOAL_ and a work tree of its own, and commits finished
	work there. *--queue* does so for each queued goal in turn, from the last one that completed.

*queue* [_GOAL OPTIONS_] _OBJECTIVE_
	Keep a goal for *run --queue*. No session takes it; *amend* and *clear* work on it.

*amend* [_GOAL_] [_GOAL OPTIONS_] [_TEXT_]
	Add _TEXT_ to the objective, add checks and other items of lists, and replace any other option.
	The baseline, the folder and the plan stay, and a claim under way is void.

*status* [_GOAL_] [*--all*]
	Show how far the goal has got, what changed, what it cost, whether the agent is still alive, and
	what to type next. *--all* covers every goal of every work tree.

*pause* [_GOAL_], *resume* [_GOAL_], *clear* [_GOAL_]
	Let the agent stop; go on with fresh counters; drop the goal and keep its history.

*done* _EVIDENCE_, *progress* [*--done* _ID_]... _WHAT_, *blocked* _WHY_, *wait* {*--for* _TIME_ | *--pid* _N_} _WHY_
	The agent's verbs, which take effect at its next stop. *--goal* _GOAL_ names the goal, and - reads
	the text from stdin. *progress* claims nothing, and runs no check or judge; *--done* reports a
	criterion as done, which proves nothing.

*history* [_GOAL_] [*--all*] [*-i*, *--interactive* | *--report* | *--markdown* | *--html* _FILE_]
	List the iterations, or browse them in the terminal. The last three options give the report for a
	reviewer: in the terminal, as Markdown, or as one page.

*show* [_ITER_] [*--prompt* | *--reply* | *--report* | *--hidden* | *--tests* _N_ | *--output* _N_]
	Show one iteration, or one part of it exactly as it was stored. *--report* is the agent's own. The
	source of hidden tests (*--hidden*) and their output are refused in an agent's shell.

*diff* [_ITER_ [_ITER_]] [*--stat*] [*--* _PATH_...]
	Print a patch that *git apply* takes. With one _ITER_ it starts from the baseline.

*log* [_GOAL_]
	Show the judge's replies and failures, and every verdict.

*restore* _ITER_ [*-n*, *--dry-run*] [*--* _PATH_...]
	Put that iteration's files back, and print the command that undoes it.

*rejudge* _ITER_ [*--judge* _JUDGE_] [*--judge-model* _MODEL_] [*--judge-timeout* _TIME_]
	Give a claim's stored evidence to a judge again. It changes no state.

*review* [*--goal* _GOAL_] [*--sign* _KEY_] [*--markdown* | *--github*] [*--html* _FILE_] [_GOAL OPTIONS_] [_OBJECTIVE_]
	Examine and judge the work tree against its merge base with *--base* _REV_, by default the remote's
	default branch, else main or master. The objective is the one given, or that goal's, or else the
	commit messages. With no judge set, it takes the first of devin, claude and codex that is installed.
	It prints a report, writes the note if HEAD has that tree, and exits 0 only for achieved.
	*--goal* brings that goal's settings too. *--sign* signs the verdict with an SSH key, which must lie
	outside the work tree, and refuses uncommitted changes. It needs bubblewrap to hide the key, or else
	*--no-sandbox*. *--html* also writes the report as a page. *--github* also prints annotations for
	GitHub Actions, and appends the report to the job's summary.

*notes* *export* [_GOAL_] [*--commit* _REV_] [*--sign* _KEY_], *notes* *push* [_REMOTE_] [*--sign* _KEY_], *notes* *fetch* [_REMOTE_]
	Write verdicts under refs/notes/goal on the commits that have the judged tree, and share them.
	*--sign* signs them with an SSH key.

*verify* [*--base* _BASE_] [_REV_ | _BASE_.._REV_] [*--require-model*] [*--signers* _FILE_] [*--markdown*]
	Exit 0 only if the newest verdict in the notes for exactly that commit's tree is achieved. With a
	_BASE_, achieved verdicts must form a chain from the merge base's tree to that one.
	*--require-model* counts only what a model judged achieved. With *--signers*, only verdicts signed
	by a key in that allowed-signers file count, for or against.

*gc* [*--older-than* _TIME_] [*-n*, *--dry-run*]
	Free the snapshots, output and refs of finished goals that have been idle for 14 days.

*pack*
	Compress the snapshots now. goalctl does that unasked, in the background, during and after a goal.

*snapshot*
	Take a snapshot, and print its tree id.

*hook* [*--host* _HOST_] [*--scope* _SCOPE_] [*--stop-timeout* _TIME_], *stop*
	Act on one event from a host, read from stdin. *stop* is the Stop hook's old name.

*acp-oneshot* [*--judge-model* _MODEL_] [*--judge-timeout* _TIME_]
	Send stdin to *devin acp* in its read-only mode, and print the answer.

*complete* *--* _WORD_...
	List what the last word may become, for a shell's completion.

*help* [_COMMAND_]
	List the everyday commands, or one command's options, as *--help* does.

Commands that read take *--json*. Those that print pages take *--color*[=_WHEN_], *--no-color* and
*--no-pager*. *-C* _PATH_, or *--dir* _PATH_, acts as if run in that folder.

# GOAL OPTIONS

These go before the objective, after */goalctl*, *start*, *run*, *queue* or *review*. Once the goal has started, only
*amend* changes them.

*--check* _CMD_
	A command that must pass at each claim. It may be repeated. With none, the project's usual test
	command is run as evidence, unless *--no-checks* is given.

*--check-timeout* _TIME_
	How long each check may take; 10m by default.

*--prove*
	A claim is not achieved unless some test fails without the change and passes with it.

*--hidden* _DIR_
	Tests that the agent never sees. At each claim the files of _DIR_, as they were at the start, are
	laid over a scratch copy of the work, and the checks must pass there.

*--plan* _PATH_, *--only* _GLOB_, *--drop* _ID_
	Take the criteria from a file, a folder or, with *-*, stdin; the objective may then be left out. *--only*
	picks criteria by id, and *--drop* removes one, also in *amend*. Both repeat.

*--base* _REV_
	Take the merge base with _REV_ as the baseline, so that the whole branch is judged. The project's
	.devin/goal.json is then read from _REV_, and not from the work tree.

*--allow-known-failures*, *--allow-changed* _TEST_
	Excuse the tests that failed at the baseline; let an old test be changed or removed. _TEST_
	is a name, a file or a glob, and may be repeated.

*--protect* _GLOB_, *--exclude* _GLOB_, *--junit* _GLOB_, *--allow-failing* _TEST_
	Paths that must not change; paths not to snapshot; reports that the checks write; a test that a
	check may fail. Each may be repeated.

*--judge* _JUDGE_
	devin, claude, codex, acp:_COMMAND_, cmd:_COMMAND_ or checks. The default is the host's own.

*--also-judge* _JUDGE_
	A further judge, asked once the first says achieved. All must agree. It may be repeated.

*--judge-model* _MODEL_, *--judge-timeout* _TIME_, *--prompt-kib* _N_
	The judge's model; its time, 300s by default; the size of its prompt, 128 by default.

*--trust-tests*
	Let the checks judge allow changed tests.

*--wait-for* _CMD_
	A command that returns when the outside event that the judge is waiting for has happened.

*--max-iterations* _N_, *--max-time* _TIME_, *--max-claims* _N_, *--max-tokens* _N_
	Pause on reaching one. 0 is no cap; only claims have one by default, of 25.

*--stall-idle* _N_, *--stall-no-progress* _N_
	Pause after so many stops in a row with no activity (3), or with no progress (10).

*--notify* _CMD_
	Runs whenever the goal stops being active.

*--no-sandbox*
	Run the checks and the judge unconfined, as a check that uses sudo needs. Experiments stay confined.

*--scratch* _MEANS_
	How an experiment gets its throw-away tree: *overlay*, *copy*, or *none*
	for no experiments. The default, *auto*, takes the first that works.

*--reach* _ADDRESS_
	Let experiments, which run old code, use a service: _HOST_:_PORT_, a socket's path, or *any*. It may
	be repeated. By default an experiment reaches only what it started itself.

*--dir* _PATH_
	The goal's folder.

# EXIT STATUS

0 for success, 1 for failure and 2 for misuse. *hook* and *stop* always exit 0. *run* exits 0 if
the goal is complete, 3 if it is blocked, 4 if paused, 5 if waiting and 6 if the judge kept failing.

# ENVIRONMENT

*GOALCTL_JUDGE*, and likewise each other goal option, gives a default. *NO_COLOR* turns colour off.
The pager is git's.

# FILES

_.git/goal/_
	The ledger and the snapshots. Outside git they are under _~/.local/state/goalctl/_.

_.devin/goal/_
	The agent's report and claims. It ignores itself.

_.devin/goal.json_, _~/.config/goalctl/config.json_
	The project's settings and the user's.

# SEE ALSO

*git-notes*(1), *ssh-keygen*(1), *bwrap*(1), and the manual in the docs folder of the source.
