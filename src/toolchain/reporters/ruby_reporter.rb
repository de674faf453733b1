# frozen_string_literal: true

# Reports each test of rspec, minitest and test-unit. recorder.c has the protocol. Every Ruby of a
# check loads this, so it requires nothing: a gem loaded here could clash with the project's own.

# Where one goalctl checks another, the inner one's folder comes last.
if defined?(GoalctlReporter)
  GoalctlReporter.folder = __dir__
  return
end

# What the runners' hooks share.
module GoalctlReporter
  NESTED = 'GOALCTL_NESTED'
  MAX_ID = 2000

  # One run of one runner, which keeps the suites that it starts out of the record.
  class Record
    attr_accessor :expected

    # @param runner [String]
    def initialize(runner)
      @runner = runner
      @pid = Process.pid
      @dir = Dir.pwd
      @results = File.open(File.join(GoalctlReporter.folder, 'results'), 'ab')
      @stopped = @expected = nil
      @finished = 0
      tell(begin: true)
      ENV[NESTED] = '1'
    end

    # @param id [String]
    # @param file [String, nil]
    # @param outcome [Symbol]
    def test(id, file, outcome)
      @finished += 1
      tell(id: id[0, MAX_ID], file: file && File.expand_path(file, @dir), outcome: outcome)
    end

    # A failure outside any test.
    # @param id [String]
    # @param file [String, nil] one that could not be loaded
    def fault(id, file = nil)
      tell(id: id, file: file && File.expand_path(file, @dir), outcome: :failed, unloaded: !file.nil?)
    end

    # @param why [String]
    def stop(why)
      @stopped = why if @stopped.nil?
    end

    def finish
      stop("#{@runner} stopped before its last test") if @expected && @finished < @expected
      ENV.delete(NESTED)
      tell(end: true, stopped: @stopped)
      @results.close
    end

    private

    # @param fields [Hash{Symbol => String, Symbol, Boolean, nil}]
    def tell(fields)
      pairs = fields.merge(runner: @runner).map { |key, value| "\"#{key}\":#{json(value)}" }
      @results.syswrite("{#{pairs.join(',')}}\n") if Process.pid == @pid
    end

    # @param value [String, Symbol, Boolean, nil]
    # @return [String]
    def json(value)
      return 'null' if value.nil?
      return value.to_s if [true, false].include?(value)

      text = value.to_s.dup.force_encoding('UTF-8').scrub
      "\"#{text.gsub(/["\\\x00-\x1f]/) { |char| format('\\u%04x', char.ord) }}\""
    end
  end

  class << self
    attr_accessor :folder

    # @return [Record, nil] unless no run is under way, or a test is running a suite of its own
    def record
      @record if @depth == 1
    end

    def guard
      yield
    rescue StandardError
      @record&.stop('not every test could be recorded')
      nil
    end

    # Calls `before` with the receiver and the arguments, and `after` with the receiver and any
    # exception. The wrapper bears the original's file name, so that backtraces hide it too.
    # @param owner [Module]
    # @param name [Symbol]
    # @param before [Proc, nil]
    # @param after [Proc, nil]
    def wrap(owner, name, before: nil, after: nil)
      original = owner.instance_method(name)
      visibility = owner.private_method_defined?(name) ? :private : :public
      wrapper = TOPLEVEL_BINDING.dup.eval(WRAPPER, *original.source_location)
      owner.send(:remove_method, name)
      owner.send(:define_method, name, &wrapper.call(original, before, after))
      owner.send(visibility, name)
    end

    # Makes that method the whole of a run. The block is given the receiver.
    # @param owner [Module]
    # @param runner [String]
    def wrap_run(owner, runner)
      before = proc do |receiver|
        @has_run = true
        @record = Record.new(runner) if (@depth += 1) == 1 && !ENV.key?(NESTED)
        yield receiver if record && block_given?
      end
      wrap(owner, :run, before: before, after: proc { |_, error| end_run(runner, error) })
    end

    # A file that raises ends Ruby before minitest or test-unit begins.
    # @param runner [String]
    def watch_loading(runner)
      return if @loading

      @loading = runner
      at_exit { guard { report_unloaded($!) unless @has_run || ENV.key?(NESTED) } }
    end

    def start
      @depth = 0
      @record = @loading = @has_run = nil
      waiting = HOOKS.dup
      name_of = Module.instance_method(:name)
      TracePoint.new(:end) do |point|
        name = name_of.bind(point.self).call
        waiting.delete(name) if waiting.key?(name) && guard { waiting[name].call(point.self) }
      end.enable
    end

    private

    # @param runner [String]
    # @param error [Exception, nil]
    def end_run(runner, error)
      return unless (@depth -= 1).zero? && @record

      @record.stop("#{runner} was interrupted") if error
      @record.finish
      @record = nil
    end

    # @param error [Exception, nil]
    def report_unloaded(error)
      return if error.nil? || error.is_a?(SystemExit)

      paths = error.backtrace.map { |line| line[/\A.*?\.rb(?=:\d)/] }
      file = paths.grep(%r{_(?:test|spec)\.rb\z|(?:\A|/)test_(?!helper)[^/]*\z}).first or return
      unloaded = Record.new(@loading)
      unloaded.fault(File.expand_path(file).sub("#{Dir.pwd}/", ''), file)
      unloaded.stop('a file of tests could not be loaded')
      unloaded.finish
    end
  end

  WRAPPER = <<-RUBY
    proc do |original, before, after|
      proc do |*args, &block|
        GoalctlReporter.guard { before.call(self, *args) } if before
        begin
          original.bind(self).call(*args, &block)
        rescue Exception => error
          raise
        ensure
          GoalctlReporter.guard { after.call(self, error) } if after
        end
      end
    end
  RUBY

  # Hears rspec's own reporter, and leaves out the files that are not wanted.
  module Rspec
    OUTCOMES = { example_passed: :passed, example_failed: :failed, example_pending: :skipped }.freeze

    class << self
      # @param reporter [Class]
      def attach_reporter(reporter)
        OUTCOMES.each do |name, outcome|
          listen(reporter, name) { |record, example| tell(record, example, outcome) }
        end
        listen(reporter, :start) { |record, count| record.expected = count }
        listen(reporter, :notify_non_example_exception) { |record, _, text| fault(record, text) }
        listen(reporter, :finish) do |record|
          record.stop('rspec stopped early; leave out --fail-fast') if ::RSpec.world.wants_to_quit
        end
      end

      # @param configuration [Class]
      def attach_configuration(configuration)
        listen(configuration, :load_spec_files) { select_files(::RSpec.configuration) }
      end

      private

      # @param owner [Class]
      # @param name [Symbol]
      def listen(owner, name)
        before = proc { |_, *args| yield GoalctlReporter.record, *args if GoalctlReporter.record }
        GoalctlReporter.wrap(owner, name, before: before)
      end

      # @param record [Record]
      # @param example [RSpec::Core::Example]
      # @param outcome [Symbol]
      def tell(record, example, outcome)
        id = example.full_description.sub(/(example at \S+):\d+\z/, '\1')
        file = example.metadata[:rerun_file_path] || example.file_path
        record.test(id, file, ::RSpec.configuration.dry_run? ? :skipped : outcome)
      end

      # @param record [Record]
      # @param text [String]
      def fault(record, text)
        file = text[/while loading (.*)\.$/, 1] || text[/\AWhile loading (.*?) an? `/, 1]
        record.stop('rspec could not load a file, and so ran no test') if file
        record.fault(file || text, file)
      end

      # @param configuration [RSpec::Core::Configuration]
      def select_files(configuration)
        only = File.join(GoalctlReporter.folder, 'only')
        return unless File.exist?(only)

        paths = File.read(only, encoding: 'UTF-8').split("\n")
        configuration.files_to_run.select! { |file| paths.any? { |path| File.identical?(path, file) } }
        configuration.fail_if_no_examples = false
      end
    end
  end

  # Hears the first reporter that minitest starts; a test may make others.
  module Mini
    class << self
      # @param minitest [Module]
      # @return [Boolean] whether it is defined yet
      def attach(minitest)
        return false unless minitest.respond_to?(:run) && minitest.const_defined?(:CompositeReporter)

        GoalctlReporter.watch_loading('minitest')
        GoalctlReporter.wrap_run(minitest.singleton_class, 'minitest') { @reporter = nil }
        GoalctlReporter.wrap(minitest::CompositeReporter, :start, before: method(:start))
        GoalctlReporter.wrap(minitest::CompositeReporter, :record, before: method(:tell))
        suites = minitest.respond_to?(:run_all_suites) ? :run_all_suites : :__run
        GoalctlReporter.wrap(minitest.singleton_class, suites, after: method(:end_suites))
        true
      end

      private

      # @param reporter [Minitest::CompositeReporter]
      def start(reporter)
        @reporter ||= reporter if GoalctlReporter.record
      end

      # @param error [Exception, nil]
      def end_suites(_, error)
        GoalctlReporter.record&.stop('minitest stopped early; leave out --fail-fast') if error
      end

      # @param reporter [Minitest::CompositeReporter]
      # @param result [Minitest::Result]
      def tell(reporter, result)
        return unless GoalctlReporter.record && reporter.equal?(@reporter)

        # A spec's number is its place in the file.
        id = "#{result.klass}##{result.name.sub(/\Atest_\d{4}_/, 'test_')}"
        outcome = result.passed? ? :passed : :failed
        file = result.source_location.first
        GoalctlReporter.record.test(id, (file unless file == 'unknown'),
                                    result.skipped? ? :skipped : outcome)
      end
    end
  end

  # Listens as test-unit's own console does.
  class Unit
    OUTCOMES = { 'Failure' => :failed, 'Error' => :failed,
                 'Pending' => :skipped, 'Omission' => :skipped }.freeze

    # @param mediator [Class]
    def self.attach(mediator)
      GoalctlReporter.wrap_run(mediator, 'test-unit') { |it| new(GoalctlReporter.record, it) }
    end

    # @param record [Record]
    # @param mediator [Test::Unit::UI::TestRunnerMediator]
    def initialize(record, mediator)
      @record = record
      @faults = {}
      { mediator.class::RESET => record.method(:expected=),
        ::Test::Unit::TestResult::FAULT => method(:note),
        ::Test::Unit::TestCase::FINISHED_OBJECT => method(:tell),
        mediator.class::FINISHED => method(:tell_rest) }.each do |channel, listener|
        mediator.add_listener(channel) { |value| GoalctlReporter.guard { listener.call(value) } }
      end
    end

    private

    # @param fault [#test_name, #label]
    def note(fault)
      outcome = OUTCOMES[fault.label]
      @faults[fault.test_name] = outcome if outcome && @faults[fault.test_name] != :failed
    end

    # @param test [Test::Unit::TestCase]
    def tell(test)
      name = test.method_name
      file, = test[:source_location] || test.class.instance_method(name).source_location
      @record.test("#{test.class.name}##{test.local_name}", file, @faults.delete(test.name) || :passed)
    end

    def tell_rest(_)
      @faults.each { |name, outcome| @record.fault(name) if outcome == :failed }
    end
  end

  # Each is called when its class or module has been read, until it gives true.
  HOOKS = {
    'RSpec::Core::Runner' => ->(runner) { wrap_run(runner, 'rspec') },
    'RSpec::Core::Reporter' => Rspec.method(:attach_reporter),
    'RSpec::Core::Configuration' => Rspec.method(:attach_configuration),
    'Minitest' => Mini.method(:attach),
    'Test::Unit::TestCase' => ->(_) { watch_loading('test-unit') || true },
    'Test::Unit::UI::TestRunnerMediator' => Unit.method(:attach)
  }.freeze

  self.folder = __dir__
  start if RUBY_ENGINE == 'ruby' # the others warn of tracing
end
