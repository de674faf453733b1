/* The report for a reviewer, in the form that the options ask for. */
#pragma once

#include "internal.h"

/* Fails if two forms would share stdout, or the page could not be written. Call it before any work
 * that takes long. */
bool check_report_options(const Call *call, GError **error);
/* Writes the page if --html asks for it, and prints the report as text or --markdown. It leaves
 * stdout to the caller under --json. */
bool print_report(const Call *call, Workspace *workspace, const Goal *goal, GError **error);
/* Only the page, and a line that says where it went. */
bool write_report_page(const Call *call, Workspace *workspace, const Goal *goal, GError **error);
