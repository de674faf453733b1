cmocka = dependency('cmocka', required: false, include_type: 'system')
python = find_program('../.build/venv/bin/python3', '/usr/bin/python3', 'python3', required: false)
if not cmocka.found() or not python.found()
  message('Leaving out the tests, which need cmocka and Python; tests/run installs them.')
  subdir_done()
endif

here = meson.current_source_dir()
test_env = {
  'GOALCTL_TEST_BUILD': meson.project_build_root(),
  'G_SLICE': 'always-malloc',
  'PYTHONDONTWRITEBYTECODE': '1',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}
# Nothing here is built unless a test or benchmark is asked for.
as_needed = { 'dependencies': [core, cmocka], 'build_by_default': false }

foreach module : ['base', 'claim', 'comparison', 'evidence', 'grading', 'judge', 'ledger', 'model', 'parsers', 'plan', 'promise', 'scan', 'scratch']
  sources = ['unit' / module + '.c', module == 'parsers' ? 'fuzz/targets.c' : []]
  test(module, executable('unit-' + module, sources, kwargs: as_needed), suite: 'unit', env: test_env, workdir: here, timeout: 300)
endforeach

helpers = [goalctl]
if host_machine.system() == 'linux'
  helpers += shared_module(
    'faults',
    'support/faults.c',
    dependencies: compiler.find_library('dl', required: false),
    override_options: ['b_sanitize=none', 'b_coverage=false'],
    build_by_default: false,
  )
endif
with_python = { 'depends': helpers, 'env': test_env, 'workdir': here, 'timeout': 0 }
test('e2e', python, args: ['-m', 'pytest', '-q', '-n', 'auto', 'e2e'], is_parallel: false, kwargs: with_python)
test('cheats', python, args: ['-m', 'cheats.measure'], is_parallel: false, kwargs: with_python)
benchmark('bench', python, args: ['-m', 'bench.measure'], kwargs: with_python)

executable('replay', 'bench/replay.c', kwargs: as_needed)
fuzzer_flags = compiler.get_id() == 'clang' ? ['-fsanitize=fuzzer'] : []
executable('fuzz', 'fuzz/libfuzzer.c', 'fuzz/targets.c', link_args: fuzzer_flags, kwargs: as_needed)
