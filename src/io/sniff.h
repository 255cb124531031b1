/* Recognising the files that people pass for a model by mistake. */
#ifndef ORW_IO_SNIFF_H
#define ORW_IO_SNIFF_H

#include "base/diag.h"
#include "os/file.h"

/* If the file, which could not be read as a model, is of a kind that we know, reports that and returns true. */
bool orw_report_mistaken_file(orw_file *file, const char *path, orw_diags *diags);

#endif
