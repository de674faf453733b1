/* libgit2, loaded when it is first needed. It brings TLS, SSH and Kerberos with it, and loading
 * them would be most of the cost of a hook that takes no snapshot.
 *
 * Callers write ordinary calls. Each function that they use has a line below, which looks it up in
 * the loaded library; the linker names any whose line is missing. */
#pragma once

#include "goalctl/base/common.h"

#include <git2.h>
#include <git2/sys/odb_backend.h>
#include <git2/sys/repository.h>
#if __has_include(<git2/sys/errors.h>) /* since libgit2 1.8 */
#include <git2/sys/errors.h>
#endif

/* Loads the library and sets it up, once. Any call of libgit2 does so too, but can only
 * abort if the library is missing. */
bool libgit2_start(GError **error);
/* Passes on a libgit2 status, with libgit2's message after `action`. */
bool libgit2_ok(int status, const char *action, GError **error);

#ifdef LIBGIT2_NAME /* otherwise meson.build has linked it in the usual way */

typedef void (*AnyFunction)(void);
AnyFunction libgit2_function(const char *name);

/* The function `name`, with the type that libgit2's header gives it. */
#define LOADED(name)                                                                               \
    (__extension__({                                                                               \
        static _Thread_local AnyFunction loaded_function;                                          \
        (__typeof__(&name))(loaded_function ? loaded_function                                      \
                                            : (loaded_function = libgit2_function(#name)));        \
    }))

#define git_attr_cache_flush LOADED(git_attr_cache_flush)
#define git_attr_get_many LOADED(git_attr_get_many)
#define git_attr_value LOADED(git_attr_value)
#define git_blob_filter LOADED(git_blob_filter)
#define git_blob_free LOADED(git_blob_free)
#define git_blob_is_binary LOADED(git_blob_is_binary)
#define git_blob_lookup LOADED(git_blob_lookup)
#define git_blob_rawcontent LOADED(git_blob_rawcontent)
#define git_blob_rawsize LOADED(git_blob_rawsize)
#define git_buf_dispose LOADED(git_buf_dispose)
#define git_commit_free LOADED(git_commit_free)
#define git_commit_lookup LOADED(git_commit_lookup)
#define git_commit_tree_id LOADED(git_commit_tree_id)
#define git_config_free LOADED(git_config_free)
#define git_config_get_bool LOADED(git_config_get_bool)
#define git_config_get_string_buf LOADED(git_config_get_string_buf)
#define git_diff_buffers LOADED(git_diff_buffers)
#define git_diff_find_similar LOADED(git_diff_find_similar)
#define git_diff_foreach LOADED(git_diff_foreach)
#define git_diff_free LOADED(git_diff_free)
#define git_diff_get_delta LOADED(git_diff_get_delta)
#define git_diff_num_deltas LOADED(git_diff_num_deltas)
#define git_diff_num_deltas_of_type LOADED(git_diff_num_deltas_of_type)
#define git_diff_tree_to_tree LOADED(git_diff_tree_to_tree)
#define git_error_last LOADED(git_error_last)
#define git_error_set_str LOADED(git_error_set_str)
#define git_filter_list_apply_to_buffer LOADED(git_filter_list_apply_to_buffer)
#define git_filter_list_free LOADED(git_filter_list_free)
#define git_filter_list_load LOADED(git_filter_list_load)
#define git_index_add LOADED(git_index_add)
#define git_index_clear LOADED(git_index_clear)
#define git_index_free LOADED(git_index_free)
#define git_index_new LOADED(git_index_new)
#define git_libgit2_init LOADED(git_libgit2_init)
#define git_libgit2_opts LOADED(git_libgit2_opts)
#define git_merge_file LOADED(git_merge_file)
#define git_merge_file_result_free LOADED(git_merge_file_result_free)
#define git_message_trailer_array_free LOADED(git_message_trailer_array_free)
#define git_message_trailers LOADED(git_message_trailers)
#define git_note_commit_create LOADED(git_note_commit_create)
#define git_note_commit_iterator_new LOADED(git_note_commit_iterator_new)
#define git_note_commit_read LOADED(git_note_commit_read)
#define git_note_commit_remove LOADED(git_note_commit_remove)
#define git_note_free LOADED(git_note_free)
#define git_note_iterator_free LOADED(git_note_iterator_free)
#define git_note_message LOADED(git_note_message)
#define git_note_next LOADED(git_note_next)
#define git_object_string2type LOADED(git_object_string2type)
#define git_object_typeisloose LOADED(git_object_typeisloose)
#define git_odb_add_backend LOADED(git_odb_add_backend)
#define git_odb_add_disk_alternate LOADED(git_odb_add_disk_alternate)
#define git_odb_backend_data_alloc LOADED(git_odb_backend_data_alloc)
#define git_odb_backend_data_free LOADED(git_odb_backend_data_free)
#define git_odb_exists LOADED(git_odb_exists)
#define git_odb_exists_ext LOADED(git_odb_exists_ext)
#define git_odb_free LOADED(git_odb_free)
#define git_odb_hash LOADED(git_odb_hash)
#define git_odb_new LOADED(git_odb_new)
#define git_odb_object_data LOADED(git_odb_object_data)
#define git_odb_object_free LOADED(git_odb_object_free)
#define git_odb_object_size LOADED(git_odb_object_size)
#define git_odb_open LOADED(git_odb_open)
#define git_odb_read LOADED(git_odb_read)
#define git_odb_read_header LOADED(git_odb_read_header)
#define git_odb_write LOADED(git_odb_write)
#define git_oid_fromraw LOADED(git_oid_fromraw)
#define git_oid_fromstr LOADED(git_oid_fromstr)
#define git_oid_fromstrn LOADED(git_oid_fromstrn)
#define git_oid_tostr LOADED(git_oid_tostr)
#define git_oid_tostr_s LOADED(git_oid_tostr_s)
#define git_patch_free LOADED(git_patch_free)
#define git_patch_from_buffers LOADED(git_patch_from_buffers)
#define git_patch_from_diff LOADED(git_patch_from_diff)
#define git_patch_line_stats LOADED(git_patch_line_stats)
#define git_patch_print LOADED(git_patch_print)
#define git_patch_to_buf LOADED(git_patch_to_buf)
#define git_pathspec_free LOADED(git_pathspec_free)
#define git_pathspec_matches_path LOADED(git_pathspec_matches_path)
#define git_pathspec_new LOADED(git_pathspec_new)
#define git_reference_name_to_id LOADED(git_reference_name_to_id)
#define git_repository_config LOADED(git_repository_config)
#define git_repository_free LOADED(git_repository_free)
#define git_repository_open_bare LOADED(git_repository_open_bare)
#define git_repository_open_ext LOADED(git_repository_open_ext)
#define git_repository_set_index LOADED(git_repository_set_index)
#define git_repository_set_odb LOADED(git_repository_set_odb)
#define git_repository_set_workdir LOADED(git_repository_set_workdir)
#define git_repository_workdir LOADED(git_repository_workdir)
#define git_signature_free LOADED(git_signature_free)
#define git_signature_from_buffer LOADED(git_signature_from_buffer)
#define git_signature_now LOADED(git_signature_now)
#define git_tree_entry_byindex LOADED(git_tree_entry_byindex)
#define git_tree_entry_byname LOADED(git_tree_entry_byname)
#define git_tree_entry_bypath LOADED(git_tree_entry_bypath)
#define git_tree_entry_cmp LOADED(git_tree_entry_cmp)
#define git_tree_entry_filemode LOADED(git_tree_entry_filemode)
#define git_tree_entry_free LOADED(git_tree_entry_free)
#define git_tree_entry_id LOADED(git_tree_entry_id)
#define git_tree_entry_name LOADED(git_tree_entry_name)
#define git_tree_entry_type LOADED(git_tree_entry_type)
#define git_tree_entrycount LOADED(git_tree_entrycount)
#define git_tree_free LOADED(git_tree_free)
#define git_tree_lookup LOADED(git_tree_lookup)
#define git_tree_walk LOADED(git_tree_walk)

#endif
