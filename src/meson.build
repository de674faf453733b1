# Lowest module first. docs/architecture.md says which may use which.
sources = []
foreach module : ['base', 'model', 'plan', 'git', 'snapshot', 'ledger', 'toolchain', 'scratch', 'evidence', 'agent', 'judge', 'goal', 'claim', 'verify', 'backlog', 'session', 'run', 'review', 'view', 'host', 'cli']
  subdir(module)
endforeach

embedded = custom_target(
  'embedded.c',
  input: embedded_files + files('cli/demo.sh', 'ledger/schema.sql', 'ledger/format2.sql', 'ledger/format3.sql', 'view/history.html'),
  output: 'embedded.c',
  command: [find_program('sh'), files('embed.sh'), meson.project_source_root(), '@INPUT@'],
  capture: true,
)

if loads_libgit2
  sources += custom_target(
    input: libgit2_folder / libgit2_name,
    output: 'libgit2_functions.h',
    command: ['sh', '-c', 'nm -DP "$0" | sed -n "/^git_.* T /{s/[@ ].*//;s/.*/#define & LOADED(&)/p;}"', '@INPUT@'],
    capture: true,
  )
endif

# Everything but main(), so that the tests can link against it.
core = declare_dependency(
  link_with: static_library('core', sources, embedded, include_directories: include, dependencies: libraries),
  include_directories: include,
  dependencies: libraries,
)

overrides = skips_certificates ? ['git/skip_certificates.c'] : []
goalctl = executable('goalctl', 'cli/main.c', overrides, dependencies: core, install: true)

datadir = get_option('datadir')
install_data('completions/goalctl.bash', rename: 'goalctl', install_dir: datadir / 'bash-completion/completions')
install_data('completions/goalctl.zsh', rename: '_goalctl', install_dir: datadir / 'zsh/site-functions')
install_data('completions/goalctl.fish', install_dir: datadir / 'fish/vendor_completions.d')
