/* Opening, migrating and closing the ledger, and its transactions. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/mount.h>
#else
#include <sys/vfs.h>
#endif

#define BUSY_TIMEOUT (20 * SECOND)
#define MAX_IDLE_WAL (256 * KIB) /* whoever opens the ledger next has to read it all */

/* Entry i takes a ledger from format i to format i + 1. Only ever add to this list. */
static const char *const migrations[] = { "src/ledger/schema.sql", "src/ledger/format2.sql",
                                          "src/ledger/format3.sql" };
#define FORMAT ((int64_t)G_N_ELEMENTS(migrations))

static char *ledger_path(const Place *place, const char *suffix)
{
    return g_strconcat(place->state_dir, "/ledger.db", suffix, NULL);
}

/* Other machines may have the folder open as well. */
static bool is_on_network(const char *folder)
{
    struct statfs system;
    if (statfs(folder, &system) < 0)
        return false;
#ifdef __APPLE__
    return !(system.f_flags & MNT_LOCAL);
#else
    switch ((uint32_t)system.f_type) {
    case 0x00006969: /* NFS */
    case 0xff534d42: /* CIFS */
    case 0xfe534d42: /* SMB 2 */
    case 0x01021997: /* 9P, as in WSL */
    case 0x65735546: /* FUSE, as in sshfs and virtiofs */
    case 0x00c36400: /* Ceph */
    case 0x5346414f: /* OpenAFS */
    case 0x6b414653: /* kAFS */
    case 0x0bd00bd0: /* Lustre */
    case 0x47504653: /* GPFS */
    case 0x01161970: /* GFS2 */
    case 0x7461636f: /* OCFS2 */
        return true;
    default:
        return false;
    }
#endif
}

static void run_script(Ledger *ledger, const char *sql)
{
    if (!ledger->error && sqlite3_exec(ledger->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        ledger_fail(ledger, NULL);
}

void ledger_begin(Ledger *ledger)
{
    run_script(ledger, "BEGIN IMMEDIATE");
}

void ledger_begin_durable(Ledger *ledger)
{
    ledger->is_durable = true;
    run_script(ledger, "PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
}

bool ledger_commit(Ledger *ledger, GError **error)
{
    run_script(ledger, "COMMIT");
    if (!sqlite3_get_autocommit(ledger->db))
        sqlite3_exec(ledger->db, "ROLLBACK", NULL, NULL, NULL);
    if (ledger->is_durable)
        sqlite3_exec(ledger->db, "PRAGMA synchronous = NORMAL", NULL, NULL, NULL);
    ledger->is_durable = false;
    return ledger_ok(ledger, error);
}

void ledger_begin_reading(Ledger *ledger)
{
    run_script(ledger, "BEGIN DEFERRED");
}

void ledger_end_reading(Ledger *ledger)
{
    sqlite3_exec(ledger->db, "ROLLBACK", NULL, NULL, NULL); /* even after a failure */
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

static Ledger *connect_to(const Place *place, const char *suffix, int flags)
{
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){
        .place = place,
        .path = ledger_path(place, suffix),
        .statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize_statement),
    };
    if (sqlite3_open_v2(ledger->path, &ledger->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        ledger_fail(ledger, NULL);
    else
        sqlite3_busy_timeout(ledger->db, (int)BUSY_TIMEOUT);
    /* On macOS a plain fsync leaves the data in the drive's cache. Only durable transactions and
     * checkpoints wait for the disk, so the others pay nothing for this. */
    run_script(ledger, "PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON");
    return ledger;
}

static int64_t read_format(Ledger *ledger)
{
    return execute(ledger, "PRAGMA user_version", NULL);
}

static bool migrate(Ledger *ledger, GError **error)
{
    ledger_begin_durable(ledger);
    for (int64_t format = read_format(ledger); format < FORMAT; format++) {
        g_autofree char *stamp = g_strdup_printf("PRAGMA user_version = %d", (int)format + 1);
        run_script(ledger, embedded_file(migrations[format]));
        run_script(ledger, stamp);
    }
    return ledger_commit(ledger, error);
}

/* A reader who may not write gets a migrated copy, in memory. */
static bool migrate_copy(Ledger *ledger, GError **error)
{
    sqlite3 *file = ledger->db;
    g_hash_table_remove_all(ledger->statements);
    sqlite3_open(":memory:", &ledger->db);
    sqlite3_backup *copy = sqlite3_backup_init(ledger->db, "main", file, "main");
    if (copy)
        sqlite3_backup_step(copy, -1);
    if (!copy || sqlite3_backup_finish(copy) != SQLITE_OK)
        ledger_fail(ledger, NULL);
    sqlite3_close(file);
    return migrate(ledger, error);
}

static bool bring_up_to_date(Ledger *ledger, LedgerAccess access, GError **error)
{
    if (access == LEDGER_WRITE)
        return migrate(ledger, error);
    return migrate(ledger, NULL) || migrate_copy(ledger, error);
}

bool ledger_exists(const Place *place)
{
    g_autofree char *path = ledger_path(place, "");
    return file_exists(path);
}

bool ledger_create(const Place *place, GError **error)
{
    /* SQLite would replay a journal that an earlier ledger left behind. */
    for (const char *const *suffix = LIST(".new", ".new-journal", "-journal", "-wal", "-shm");
         *suffix; suffix++) {
        g_autofree char *leftover = ledger_path(place, *suffix);
        unlink(leftover);
    }
    Ledger *draft = connect_to(place, ".new", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    bool ok = migrate(draft, error);
    if (ok && !is_on_network(place->state_dir)) {
        run_script(draft, "PRAGMA journal_mode = WAL");
        ok = ledger_ok(draft, error);
    }
    ledger_close(draft);
    g_autofree char *from = ledger_path(place, ".new"), *to = ledger_path(place, "");
    return ok && (rename(from, to) == 0 || system_failure(error, "cannot create '%s'", to));
}

/* The users of a WAL share memory, which two machines cannot. A rollback journal needs only locks.
 * The change lasts, so it also binds a machine on which the folder is local. */
static void leave_wal(Ledger *ledger)
{
    if (ledger->error || sqlite3_db_readonly(ledger->db, "main"))
        return;
    int status = sqlite3_exec(ledger->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    if (status == SQLITE_BUSY)
        ledger_fail(ledger, "it is on a network file system, and another program has it open in a "
                            "way that is unsafe there; try again when that has ended");
    else if (status != SQLITE_OK)
        ledger_fail(ledger, NULL);
}

Ledger *ledger_open(const Place *place, LedgerAccess access, GError **error)
{
    /* Even a reader may have to migrate. SQLite opens read-only where it cannot write. */
    Ledger *ledger = connect_to(place, "", SQLITE_OPEN_READWRITE);
    if (is_on_network(place->state_dir)) {
        leave_wal(ledger);
    } else if (!ledger->error) {
        /* A reader in a sandbox cannot make the -wal and -shm files, so they stay. */
        int persists = 1;
        sqlite3_file_control(ledger->db, NULL, SQLITE_FCNTL_PERSIST_WAL, &persists);
        sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    }
    int64_t format = read_format(ledger);
    if (format > FORMAT)
        ledger_fail(ledger, "a newer goalctl wrote it; upgrade goalctl");
    if (format < 1)
        ledger_fail(ledger, "it is empty, or is no ledger");
    if (access == LEDGER_WRITE)
        run_script(ledger, "PRAGMA synchronous = NORMAL");
    if (!ledger_ok(ledger, error) ||
        (format < FORMAT && !bring_up_to_date(ledger, access, error))) {
        ledger_close(ledger);
        return NULL;
    }
    ledger->is_writable = access == LEDGER_WRITE;
    return ledger;
}

static void trim_wal(Ledger *ledger)
{
    g_autofree char *path = ledger_path(ledger->place, "-wal");
    struct stat status;
    if (stat(path, &status) < 0 || (size_t)status.st_size <= MAX_IDLE_WAL)
        return;
    sqlite3_busy_timeout(ledger->db, 0); /* if others are at work, the last of them does it */
    sqlite3_wal_checkpoint_v2(ledger->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
}

void ledger_close(Ledger *ledger)
{
    if (!ledger)
        return;
    g_hash_table_unref(ledger->statements);
    if (ledger->is_writable)
        trim_wal(ledger);
    sqlite3_close(ledger->db);
    g_clear_error(&ledger->error);
    g_free(ledger->path);
    g_free(ledger);
}

bool ledger_check_integrity(Ledger *ledger, GError **error)
{
    g_autoptr(GPtrArray) problems = take_all(rows_query(ledger, "PRAGMA integrity_check(1)", NULL));
    if (problems->len && !g_str_equal(problems->pdata[0], "ok"))
        ledger_fail(ledger, problems->pdata[0]);
    return ledger_ok(ledger, error);
}

void ledger_compact(Ledger *ledger)
{
    /* The file shrinks only when the log is written back. */
    run_script(ledger, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
}
