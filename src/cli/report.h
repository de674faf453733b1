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
/* Prints annotations for GitHub Actions, and appends the report to the file `summary`, if that is
 * not NULL. A failure is only a warning, so that the exit status stays the verdict's. */
void report_to_github(Workspace *workspace, const Goal *goal, const char *summary);
