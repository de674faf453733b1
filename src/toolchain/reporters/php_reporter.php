<?php

// Reports each test of PHPUnit. recorder.c has the protocol. Every PHP of a check begins with this.
// It has PHPUnit write two logs, as each version can: JUnit has the outcomes, and TeamCity the
// number of tests that were to run.

namespace Goalctl;

const NESTED = 'GOALCTL_NESTED';
const MAX_ID = 2000;

/** The auto_prepend_file that this one has replaced, or "". */
function replacedFile(): string
{
    $found = '';
    foreach (explode(',', php_ini_loaded_file() . ',' . php_ini_scanned_files()) as $file) {
        if (trim($file) !== '' && basename(trim($file)) !== 'php_reporter.ini') {
            $found = (@parse_ini_file(trim($file)) ?: [])['auto_prepend_file'] ?? $found;
        }
    }
    return $found;
}

/**
 * PHPUnit writes one log of each kind, and the project's own comes first.
 * @param string[] $arguments
 */
function asksForLog(array $arguments): bool
{
    $files = glob('phpunit*.xml*') ?: [];
    foreach ($arguments as $word) {
        $path = preg_replace('/^(?:--configuration=|-c)/', '', $word);
        $files = array_merge($files, [$path], glob("$path/phpunit*.xml*") ?: []);
    }
    foreach (preg_grep('/\.xml(?:\.dist)?$|\.dist$/', $files) as $file) {
        if (is_file($file) && preg_match('/(?:<|type=.)(?:junit|teamcity)/', file_get_contents($file))) {
            return true;
        }
    }
    return (bool) preg_grep('/^--(?:log-[jt]|no-logging)/', $arguments);
}

/** @param array<string, string|bool|null> $fields */
function tell(array $fields): void
{
    $line = json_encode(['runner' => 'PHPUnit'] + $fields, JSON_INVALID_UTF8_SUBSTITUTE);
    @file_put_contents(__DIR__ . '/results', "$line\n", FILE_APPEND);
}

function outcomeOf(\DOMElement $case): string
{
    foreach ($case->getElementsByTagName('*') as $child) {
        $isRisky = preg_match('/^PHPUnit.*(?:Risky|Cover|OutputError)/', $child->getAttribute('type'));
        if (in_array($child->tagName, ['failure', 'error'], true) && !$isRisky) {
            return 'failed';
        }
    }
    $isStandIn = preg_match('/^(?:PHPUnit\\\\Framework\\\\\w+TestCase)?$/', $case->getAttribute('class'))
        && $case->getElementsByTagName('warning')->length;
    return $isStandIn || $case->getElementsByTagName('skipped')->length ? 'skipped' : 'passed';
}

function tellCase(\DOMElement $case): void
{
    $class = $case->getAttribute('class');
    $id = ($class === '' ? '' : "$class::") . $case->getAttribute('name');
    $holder = $case;
    // What stands in for a test whose data could not be made has the name of neither.
    if (preg_match('/^(?:PHPUnit\\\\Framework\\\\\w+TestCase::)?(?:Error|Warning)$/', $id)) {
        $id = $case->parentNode->getAttribute('name');
        $holder = $case->parentNode;
    }
    while (!$holder->hasAttribute('file') && $holder->parentNode instanceof \DOMElement) {
        $holder = $holder->parentNode;
    }
    $file = $holder->getAttribute('file') ?: null;
    tell(['id' => substr($id, 0, MAX_ID), 'file' => $file, 'outcome' => outcomeOf($case)]);
}

function report(string $logs): void
{
    $progress = is_file("$logs.txt") ? file_get_contents("$logs.txt") : '';
    if (!preg_match("/testCount count='(\d+)'/", $progress, $expected)) {
        return;
    }
    tell(['begin' => true]);
    $junit = new \DOMDocument();
    if (!is_file("$logs.xml") || !filesize("$logs.xml") || !@$junit->load("$logs.xml", LIBXML_PARSEHUGE)) {
        return;
    }
    $cases = (new \DOMXPath($junit))->query('//testcase');
    foreach ($cases as $case) {
        tellCase($case);
    }
    $why = 'PHPUnit stopped before its last test; leave out --stop-on-failure, or stopOnFailure in phpunit.xml';
    tell(['end' => true, 'stopped' => $cases->length < (int) $expected[1] ? $why : null]);
}

function start(): void
{
    $arguments = $_SERVER['argv'] ?? [''];
    if (
        PHP_VERSION_ID < 70200
        || !preg_match('/^phpunit(?:[-\d.]*\.phar)?$/', basename($arguments[0] ?? ''))
        || getenv(NESTED) !== false
    ) {
        return;
    }
    putenv(NESTED . '=1');
    $_SERVER[NESTED] = $_ENV[NESTED] = '1';
    if (asksForLog(array_slice($arguments, 1)) || !is_writable(__DIR__)) {
        return;
    }
    $logs = __DIR__ . '/' . uniqid('phpunit', true);
    array_splice($_SERVER['argv'], 1, 0, ["--log-junit=$logs.xml", "--log-teamcity=$logs.txt"]);
    $pid = getmypid();
    register_shutdown_function(static function () use ($logs, $pid): void {
        try {
            if (getmypid() === $pid) {
                report($logs);
            }
        } catch (\Throwable $error) {
            // The record has no end, which says that it is not whole.
        }
    });
}

start();
if (replacedFile() !== '') {
    require replacedFile();
}
