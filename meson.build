project(
  'goalctl',
  'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized'],
)

compiler = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_DARWIN_C_SOURCE',
  '-DGOALCTL_VERSION="@0@"'.format(meson.project_version()),
  compiler.get_supported_arguments(
    '-Wcast-qual',
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wno-overlength-strings',
    '-fstack-protector-strong',
  ),
  language: 'c',
)

# musl would give a thread only 128 KiB of stack.
if host_machine.system() == 'linux'
  add_project_link_arguments('-Wl,-z,stack-size=8388608', language: 'c')
endif

libraries = [
  dependency('glib-2.0', version: '>= 2.72', include_type: 'system'),
  dependency('sqlite3', version: '>= 3.35', include_type: 'system'),
  dependency('libcjson', version: '>= 1.7.13', include_type: 'system'),
  dependency('expat', include_type: 'system'),
  dependency('md4c', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
  dependency('ncursesw', include_type: 'system'),
  dependency('threads'),
]

# On Linux, a shared libgit2 is loaded only when it is needed: see src/git/libgit2.h.
libgit2 = dependency('libgit2', version: '>= 1.1', include_type: 'system')
libgit2_folder = libgit2.get_variable(pkgconfig: 'libdir', default_value: '')
libgit2_version = libgit2.version().split('.')
libgit2_name = 'libgit2.so.@0@.@1@'.format(libgit2_version[0], libgit2_version[1])
loads_libgit2 = host_machine.system() == 'linux' and import('fs').exists(libgit2_folder / libgit2_name)
skips_certificates = '-DSKIP_CERTIFICATES' in get_option('c_args')
if loads_libgit2
  libgit2 = declare_dependency(
    compile_args: [f'-DLIBGIT2_FOLDER="@libgit2_folder@"', f'-DLIBGIT2_NAME="@libgit2_name@"'],
    link_args: skips_certificates ? ['-Wl,--export-dynamic-symbol=mbedtls_x509_crt_parse_*'] : [],
    dependencies: [libgit2.partial_dependency(compile_args: true), compiler.find_library('dl', required: false)],
  )
endif
libraries += libgit2

include = include_directories('include')
embedded_files = files(
  'prompts/briefing.md',
  'prompts/commands.md',
  'prompts/continue.md',
  'prompts/feedback.md',
  'prompts/judge.md',
  'prompts/method.md',
  'prompts/plan.md',
  'prompts/question.md',
  'prompts/start.md',
  'prompts/terms.md',
  'skills/goal/SKILL.md',
)

subdir('src')
subdir('tests')

scdoc = find_program('scdoc', required: false)
if scdoc.found()
  custom_target(
    input: 'docs/goalctl.1.scd',
    output: 'goalctl.1',
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
